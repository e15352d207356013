#include "optim/newton.h"

#include "base/threads.h"
#include "optim/kinks.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

constexpr int kIdleStepsWhenFlat = 8;

// The point that a full Newton step has just left.
struct Previous {
  Matrix hessian;
  double decrement;
};

bool lost_in_rounding(const LocalModel& model, const Vector& point, const Vector& step) {
  for (Index i = 0; i < step.size(); ++i) {
    if (abs(step[i]) > 2 * kEpsilon * abs(point[model.free[i]])) return false;
  }
  return true;
}

// Near a true peak the information stops changing. Along an asymptote it never does, however small
// the score becomes, so this cannot mistake one for the other.
bool has_converged(const LocalModel& model, const Evaluation& here,
                   const std::optional<Previous>& previous, double tolerance) {
  if (!model.whitener) return false;
  if (lost_in_rounding(model, here.point, model.newton_step)) return true;
  if (!previous) return false;
  const Matrix change = model.restrict(Matrix(here.hessian - previous->hessian));
  const double drift = congruent(change, *model.whitener).norm();
  const double contraction = model.decrement / previous->decrement;
  const bool small_step = model.decrement < 1e-3 || model.decrement * model.decrement < here.noise;
  // With so little drift, only rounding in the score can have kept the step from shrinking.
  if (contraction > 0.25) return drift < 0.02 && small_step;
  return drift * contraction < tolerance && model.decrement < 1e-3;
}

Evaluation finish(Evaluation here, const LocalModel& model, const Box& box) {
  const Vector point = box.clamp(model.moved(here.point, model.newton_step));
  const Vector step = point - here.point;
  here.value += here.gradient.dot(step) + quadratic_form(here.hessian, step) / 2;
  here.gradient += times(here.hessian, step);
  here.point = point;
  return here;
}

// Down the side of an exponential wall each Newton step gains a quarter more than it predicts and
// is as long as the last, so doubling it saves hundreds of them.
bool stretch(const Objective& objective, const Evaluation& from, Evaluation& best) {
  bool stretched = false;
  for (int doubling = 0; doubling < 6; ++doubling) {
    Evaluation further = objective.at(objective.box().clamp(2 * best.point - from.point));
    if (!further.finite() || !(rise(best, further) > best.noise) ||
        further.gradient.dot(further.point - best.point) < 0) {
      break;
    }
    best = std::move(further);
    stretched = true;
  }
  return stretched;
}

Solution climb(const Objective& objective, const Vector& start, const Effort& effort) {
  const Box& box = objective.box();
  Evaluation here = objective.at(box.clamp(start));
  if (!here.finite()) return {here, Stop::infeasible};

  LocalModel model(here, box);
  TrustRegion region(effort.first_step);
  region.recentre(here, model);
  std::optional<Previous> previous;
  int idle_steps = 0;
  for (int step_count = 0; step_count < effort.most_steps; ++step_count) {
    if (has_converged(model, here, previous, effort.tolerance)) {
      return {finish(std::move(here), model, box), Stop::converged};
    }
    if (idle_steps >= kIdleStepsWhenFlat) return {here, Stop::flat};
    check_interrupt();

    const TrustRegion::Proposal proposal = region.propose(model);
    if (!proposal.step.allFinite() || lost_in_rounding(model, here.point, proposal.step)) {
      return {here, idle_steps > 0 || model.gradient.isZero(0) ? Stop::flat : Stop::stalled};
    }
    const Vector aim = model.moved(here.point, proposal.step);
    bool full_newton = proposal.is_newton && box.contains(aim);
    Evaluation trial = objective.at(box.clamp(aim));
    const Vector step = model.restrict(Vector(trial.point - here.point));
    const double predicted = model.predicted_rise(step);
    const double actual = trial.finite() ? rise(here, trial) : -kInfinity;
    const bool too_small_to_judge = abs(predicted) < here.noise && abs(actual) < here.noise;
    double quality = predicted > 0 ? actual / predicted : -1;
    if (too_small_to_judge && (full_newton || predicted > 0)) quality = 1;
    // A gain within the rounding of a much noisier place is no gain.
    if (trial.noise > 100 * here.noise && actual < trial.noise) quality = -1;
    region.update(model, proposal.step, quality);
    if (!(quality > 1e-4)) continue;

    if (quality > 1.2 && full_newton && stretch(objective, here, trial)) full_newton = false;
    idle_steps = too_small_to_judge ? idle_steps + 1 : 0;
    LocalModel next(trial, box);
    previous.reset();
    if (full_newton && next.free == model.free)
      previous = {std::move(here.hessian), model.decrement};
    here = std::move(trial);
    model = std::move(next);
    region.recentre(here, model);
  }
  return {here, Stop::out_of_steps};
}

}  // namespace

Solution maximise(const Objective& objective, const Vector& start, const Effort& effort) {
  if (objective.creased()) return maximise_along_creases(objective, start, effort);
  const Box& box = objective.box();
  for (Index i = 0; i < start.size(); ++i) {
    if (objective.kinked(i) && box.lower[i] < box.upper[i])
      return maximise_across_kinks(objective, start, i, effort);
  }
  return climb(objective, start, effort);
}

}  // namespace fisherlik

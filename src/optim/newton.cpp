#include "optim/newton.h"

#include "base/threads.h"
#include "optim/kinks.h"
#include "optim/trust_region.h"
#include "optim/walls.h"

namespace fisherlik {
namespace {

// Newton's method needs fewer steps than this to finish, once its gains are below the noise.
constexpr int kIdleStepsWhenFlat = 8;
// A step of less than this many standard errors is the last that could matter.
constexpr double kSmallStep = 1e-3;
// Steps that shrink less than this are no longer Newton's, and information that drifts less than
// this is steady.
constexpr double kSlowContraction = 0.25;
constexpr double kSteadyDrift = 0.02;
// A step is taken if it gains this share of what it predicted, and stretched if it gains this much.
constexpr double kLeastQuality = 1e-4;
constexpr double kStretchQuality = 1.2;
constexpr int kMostDoublings = 6;
constexpr double kMuchNoisier = 100;
// From a bound where the objective curves upward, a step of this many standard errors is tried.
constexpr double kOffSaddle = 0.03;
// A slope that would gain less than this, before it bends or over its coordinate's own size, is
// none.
constexpr double kNoGainLeft = 1e-8;
// A climb may leave a wall and meet it again, but hardly more often than this.
constexpr int kMostWalls = 3;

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

// On a plateau, errors in the slope that are above its rounding can leave no step that helps.
bool has_no_slope(const LocalModel& model, const Vector& point) {
  for (Index i = 0; i < model.gradient.size(); ++i) {
    const double slope = abs(model.gradient[i]);
    const double reach = larger(abs(point[model.free[i]]), 1);
    if (slope * smaller(slope / abs(model.information(i, i)), reach) > kNoGainLeft) return false;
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
  const bool small_step =
      model.decrement < kSmallStep || model.decrement * model.decrement < here.noise;
  // With so little drift, only rounding in the score can have kept the step from shrinking.
  if (contraction > kSlowContraction) return drift < kSteadyDrift && small_step;
  return drift * contraction < tolerance && model.decrement < kSmallStep;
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
  for (int doubling = 0; doubling < kMostDoublings; ++doubling) {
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

// By symmetry the slope on a bound can be 0 whatever lies inside, as it is for a spread that is
// squared. The bound is then no peak if the objective curves upward from it.
std::optional<Evaluation> off_saddle(const Objective& objective, const Evaluation& here) {
  const Box& box = objective.box();
  for (Index i = 0; i < here.point.size(); ++i) {
    const double curvature = here.hessian(i, i);
    if (!box.touches(here.point, i) || box.lower[i] == box.upper[i] || !(curvature > 0)) continue;
    double step = smaller(kOffSaddle / sqrt(curvature), kOffSaddle * larger(abs(here.point[i]), 1));
    for (; step * curvature > 4 * abs(here.gradient[i]) && step * step * curvature > 4 * here.noise;
         step /= 4) {
      Vector point = here.point;
      point[i] += point[i] <= box.lower[i] ? step : -step;
      Evaluation inside = objective.at(box.clamp(point));
      if (inside.finite() && inside.value > here.value + here.noise) return inside;
    }
  }
  return std::nullopt;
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
      const std::optional<Evaluation> inside = off_saddle(objective, here);
      if (!inside) return {finish(std::move(here), model, box), Stop::converged};
      return climb(objective, inside->point,
                   {effort.tolerance, effort.most_steps - step_count - 1});
    }
    if (idle_steps >= kIdleStepsWhenFlat) return {here, Stop::flat};
    check_interrupt();

    const TrustRegion::Proposal proposal = region.propose(model);
    if (!proposal.step.allFinite() || lost_in_rounding(model, here.point, proposal.step)) {
      return {here, idle_steps > 0 || has_no_slope(model, here.point) ? Stop::flat : Stop::stalled};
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
    if (trial.noise > kMuchNoisier * here.noise && actual < trial.noise) quality = -1;
    region.update(model, proposal.step, quality);
    if (!(quality > kLeastQuality)) continue;

    if (quality > kStretchQuality && full_newton && stretch(objective, here, trial))
      full_newton = false;
    idle_steps = too_small_to_judge ? idle_steps + 1 : 0;
    LocalModel next(trial, box);
    previous.reset();
    if (full_newton && next.free == model.free)
      previous = {std::move(here.hessian), model.decrement};
    here = std::move(trial);
    model = std::move(next);
    region.recentre(here, model);
  }
  return {here,
          !model.whitener && has_no_slope(model, here.point) ? Stop::flat : Stop::out_of_steps};
}

}  // namespace

Solution maximise(const Objective& objective, const Vector& start, const Effort& effort) {
  if (objective.creased()) return maximise_along_creases(objective, start, effort);
  const Box& box = objective.box();
  for (Index i = 0; i < start.size(); ++i) {
    if (objective.kinked(i) && box.lower[i] < box.upper[i])
      return maximise_across_kinks(objective, start, i, effort);
  }
  Solution found = climb(objective, start, effort);
  for (int round = 0; round < kMostWalls && objective.has_walls(); ++round) {
    if (found.stop == Stop::converged || found.stop == Stop::infeasible) break;
    const double height = found.at.value + found.at.noise;
    Solution along = maximise_along_wall(objective, found, effort);
    if (along.stop == Stop::on_wall) return along;
    if (!(along.at.value > height)) break;
    found = climb(objective, along.at.point, effort);
  }
  return found;
}

}  // namespace fisherlik

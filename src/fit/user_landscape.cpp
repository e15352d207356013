#include "fit/user_landscape.h"

#include "base/refusal.h"
#include "fit/user_edges.h"
#include "optim/curvature.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// The hardest of NIST's regressions take over a thousand steps. Differences hold fewer digits than
// a tape, and cost the square of the number of parameters.
constexpr Effort kOnSmallTape{1e-12, 2000};
constexpr Effort kOnLargeTape{1e-8, 500};
constexpr Effort kByDifferences{1e-8, 150};
// Gauss-Newton steps only have to reach the peak's slopes, and are short, so they may be many.
constexpr double kCautiousTolerance = 1e-3;
constexpr double kCautiousFirstStep = 0.01;
constexpr int kCautiousStepsEach = 10;
// In a log or a logit, from where an end first costs something.
constexpr double kFurtherInward = 2;
constexpr Effort kForMinimum{1e-6, 100};
// From where a rough climb has ended, a peak is a step or two away.
constexpr int kStepsAfterApproach = 12;
// A climb has run away if it is this far out, in a plain coordinate or a log, and still gains this
// much as that grows by a factor of e. So has one that is this high.
constexpr double kFarPlain = 1e12;
constexpr double kFarInLogs = 25;
constexpr double kStillGaining = 0.1;
constexpr double kAbsurdHeight = 1e100;
// Where the slope on a bound is 0, the solver ends this many standard errors from it, or fewer.
constexpr double kOnFlatBound = 1e-5;
// At one of these distances, in standard errors, a peak falls as its curvature says, to this
// factor.
constexpr std::array kProbes{1e-1, 1e-2, 1e-3, 1e-4};
constexpr double kShortProbe = 0.01;
constexpr double kFallFactor = 3;
constexpr double kFallOverNoise = 30;
// Below these eigenvalues of a unit-diagonal information, a peak may be a place beside a curved
// ridge: by differences, and by tape.
constexpr double kRidgeLike = 1e-4;
constexpr double kMayBeRidge = 1e-10;

class Negated : public Objective {
 public:
  explicit Negated(const Objective& objective) : objective_(objective) {}
  const Box& box() const override { return objective_.box(); }
  Evaluation at(const Vector& point) const override {
    const Evaluation at = objective_.at(point);
    return {point, -at.value, -at.gradient, -at.hessian, at.noise};
  }

 private:
  const Objective& objective_;
};

class GaussNewton : public Objective {
 public:
  explicit GaussNewton(const WrittenModel& model) : model_(model) {}
  const Box& box() const override { return model_.box(); }
  Evaluation at(const Vector& point) const override {
    Evaluation result = model_.gauss_newton(point);
    result.noise = 0;  // its curvature is not the value's, and must not be used to refine one
    return result;
  }

 private:
  const WrittenModel& model_;
};

// On a plateau, differences that reach its edge show a curvature that is not there.
bool has_its_curvature(const WrittenModel& model, const Evaluation& peak) {
  const LocalModel local(peak, model.box());
  const bool collinear = Curvature(peak, model.box()).least() < kRidgeLike;
  for (Index k = 0; local.whitener && k < local.whitener->cols(); ++k) {
    // A standard error along this axis, as a share of the coordinates' sizes.
    const double reach =
        (local.whitener->col(k).array() / local.restrict(peak.point).array().abs().max(1))
            .abs()
            .maxCoeff();
    // A wall may end every probe, if even the last is a short way.
    const bool is_beside = kProbes.back() * reach < kShortProbe;
    const auto fall = [&](double errors) {
      const Vector beside = local.moved(peak.point, local.whitener->col(k) * errors);
      return model.box().contains(beside) ? peak.value - model.value_at(beside) : kNaN;
    };
    const auto agrees = [&](double errors) {
      if (errors * errors < kFallOverNoise * peak.noise && errors != kProbes.front()) return false;
      const double ratio = (fall(errors) + fall(-errors)) / (errors * errors);
      return std::isnan(ratio) ? errors == kProbes.back() && is_beside
                               : ratio > 1 / kFallFactor && ratio < kFallFactor;
    };
    const auto* first = std::find_if(kProbes.begin(), kProbes.end(), agrees);
    if (first == kProbes.end()) return false;
    // Along a curved ridge it falls as the fourth power, which may agree at one distance.
    if ((collinear || reach > 1) &&
        (first + 1 == kProbes.end() ? !agrees(*first * 4) : !agrees(*first / 4)))
      return false;
  }
  return true;
}

Solution onto_bounds(const WrittenModel& model, Solution found, const Effort& effort) {
  if (found.stop != Stop::converged) return found;
  Boxed held(model);
  for (Index j = 0; j < model.size(); ++j) {
    for (const double bound : {model.box().lower[j], model.box().upper[j]}) {
      if (abs(found.at.point[j] - bound) * sqrt(abs(found.at.hessian(j, j))) < kOnFlatBound)
        held.confine(j, bound, bound);
    }
  }
  if (held.box().contains(found.at.point)) return found;
  Solution there = maximise(held, found.at.point, effort);
  return there.stop == Stop::converged &&
                 rise(there.at, found.at) < kOnFlatBound * kOnFlatBound + found.at.noise
             ? there
             : found;
}

}  // namespace

Effort UserLandscape::effort() const {
  return model_.cheap() ? kOnSmallTape : model_.traced() ? kOnLargeTape : kByDifferences;
}

std::vector<Start> UserLandscape::starts() const {
  std::vector<Start> starts;
  for (const Vector& peak : model_.known_peaks()) starts.push_back({peak});
  if (starts.empty()) starts.push_back({model_.start()});
  return starts;
}

std::vector<Start> UserLandscape::starts_off_ends() const {
  std::vector<Start> starts;
  const Vector& fitted = model_.fitted_point();
  for (Index j = 0; !model_.known_peaks().empty() && j < fitted.size(); ++j) {
    if (std::isfinite(model_.known_peaks().front()[j])) continue;
    Vector inner = inward_from(model_, {fitted, model_.value_at(fitted)}, j).point;
    starts.push_back({inner});
    inner[j] -= std::copysign(kFurtherInward, fitted[j]);
    starts.push_back({inner});
  }
  return starts;
}

// Steps for differences suit the place where they were chosen, so they are chosen again at the end.
Solution UserLandscape::by_newton(const Vector& start, const Effort& effort) const {
  if (const std::optional<Vector> near = model_.approach(start)) {
    Solution quick = onto_bounds(
        model_, maximise(model_, *near, {effort.tolerance, kStepsAfterApproach}), effort);
    if (is_regular(quick)) return quick;
  }
  model_.forget_steps(nullptr);
  Solution found = maximise(model_, start, effort);
  if (found.stop == Stop::infeasible) return found;
  if (model_.traced() || corner_at(found.at)) return onto_bounds(model_, std::move(found), effort);
  model_.forget_steps(&found.at.hessian);
  const Solution again = maximise(model_, found.at.point, effort);
  return again.stop == Stop::infeasible ? found : onto_bounds(model_, again, effort);
}

// Where the likelihood is far from quadratic, Gauss-Newton steps and bold Newton steps lead to
// different places. Either may be the better, so both are tried.
std::vector<Solution> UserLandscape::climb(const Vector& start, const Effort& effort) const {
  if (!model_.has_tape()) return {by_newton(start, effort)};
  const Evaluation first = model_.at(start);
  if (!first.finite()) return {{first, Stop::infeasible}};
  const bool has_losses = model_.has_losses();
  const bool rough = !LocalModel(first, model_.box()).whitener;
  std::vector<Solution> ends{by_newton(start, effort)};
  const bool cheap = model_.cheap();
  if (has_losses && (!is_regular(ends.front()) || (rough && cheap))) {
    const Effort cautious{kCautiousTolerance, effort.most_steps * (cheap ? kCautiousStepsEach : 1),
                          kCautiousFirstStep};
    ends.push_back(by_newton(maximise(GaussNewton(model_), start, cautious).at.point, effort));
  }
  return ends;
}

bool UserLandscape::is_regular(const Solution& solution) const {
  const double least =
      solution.stop == Stop::converged ? Curvature(solution.at, model_.box()).least() : 0;
  if (!(least > model_.curvature_error())) return false;
  if ((model_.traced() && least > kMayBeRidge) || (probed_ && *probed_ == solution.at.point))
    return true;
  if (!has_its_curvature(model_, solution.at)) return false;
  probed_ = solution.at.point;
  return true;
}

std::optional<Diagnosis> UserLandscape::corner_at(const Evaluation& at) const {
  Diagnosis away{Cause::unbounded, {}, at};
  bool gaining = at.value > kAbsurdHeight;
  for (Index j = 0; j < model_.size(); ++j) {
    const Link link = model_.link(j);
    const bool plain = link.shape == Link::Shape::identity;
    if (abs(at.point[j]) <= (plain ? kFarPlain : kFarInLogs)) continue;
    gaining = gaining || at.gradient[j] * (plain ? at.point[j] : std::copysign(1, at.point[j])) >
                             kStillGaining;
    away.trends.push_back({model_.name(j), link.to_user(at.point[j] * kInfinity)});
  }
  return gaining ? std::optional(away) : std::nullopt;
}

bool UserLandscape::may_have_ridges() const { return model_.size() <= model_.most_for_ridges(); }

bool UserLandscape::has_minimum() const {
  const Solution lowest = maximise(Negated(model_), model_.start(), kForMinimum);
  const auto point = lowest.at.point.array();
  return lowest.stop == Stop::converged &&
         (point > model_.box().lower.array() && point < model_.box().upper.array()).any();
}

std::string UserLandscape::remedy(const Diagnosis& diagnosis) const {
  const auto has_value = [](const Trend& trend) { return std::isfinite(trend.toward); };
  switch (diagnosis.cause) {
    case Cause::infeasible:
      return "Start further inside the parameters' range.";
    case Cause::unbounded:
      if (has_minimum())
        return "It has a minimum, so it looks like a negative log-likelihood: drop the minus sign.";
      if (std::any_of(diagnosis.trends.begin(), diagnosis.trends.end(), has_value))
        return "That is a spike on a few values. Keep away from it with `lower` and `upper`, or "
               "with `fixed`.";
      return "Check its formula, and that it is not a negative log-likelihood.";
    case Cause::rising:
      return "Give `lower` and `upper`, give one of those in `fixed`, or simplify the model.";
    case Cause::level:
      return "Give one of those in `fixed`, simplify the model, or try a `start` at which each has "
             "an effect.";
    case Cause::stalled:
      return "That is a kink, a jump, or the edge of where the function is finite. Give such an "
             "edge in `lower` or `upper`, or smooth the kink.";
    default:
      return "Try another `start`, or several with `starts`. A kink or a jump can also cause this.";
  }
}

Vector UserLandscape::scattered(int k) const {
  Vector point = model_.start();
  const Vector shifts = evenly_scattered(k, point.size()) * std::ldexp(1.0, k % 4 - 2);
  for (Index j = 0; j < point.size(); ++j)
    point[j] +=
        shifts[j] * (model_.link(j).shape == Link::Shape::identity ? larger(abs(point[j]), 1) : 2);
  return model_.box().clamp(point);
}

}  // namespace fisherlik

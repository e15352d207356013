#include "infer/statistics.h"

#include "base/refusal.h"
#include "family/definition.h"
#include "fit/errors.h"
#include "infer/branches.h"
#include "optim/curvature.h"

namespace fisherlik {
namespace {

// Nearer the maximum than this root, r* is zero over zero, and is taken from either side.
constexpr double kNearMaximum = 0.05;
// Between these roots, r* is trusted while it is between these multiples of the root.
constexpr Interval kJudgedRoots{0.5, 3};
constexpr Interval kTrustedRatios{0.15, 4};
// An eigenvalue of a unit-diagonal information below this is lost in the error of its integrals.
constexpr double kNoInformation = 1e-8;
// Below this log, and with less than this slope and curvature, a parameter has nothing left to
// gain.
constexpr double kLogOfNearlyZero = -24;
constexpr double kNoSlopeLeft = 1e-4;

Refusal breakdown(const std::string& cause) {
  return no_convergence("r* breaks down here: " + cause + ".\nUse the profile likelihood.");
}

Refusal overadjusted() {
  return breakdown("its adjustment is as large as the statistic that it adjusts");
}

void check_adjustment(double root, double size) {
  if (root > kJudgedRoots.lower && root < kJudgedRoots.upper &&
      !(size > kTrustedRatios.lower * root && size < kTrustedRatios.upper * root))
    throw overadjusted();
}

}  // namespace

bool stands_for_zero(const Model& model, const Evaluation& at, Index parameter) {
  return model.link(parameter).shape == Link::Shape::log &&
         at.point[parameter] < kLogOfNearlyZero &&
         abs(at.gradient[parameter]) + abs(at.hessian(parameter, parameter)) < kNoSlopeLeft;
}

double score_size(const Model& model, const Evaluation& at, bool expected) {
  Evaluation weighed = at;
  if (expected) {
    weighed.hessian = -model.expected_information(at.point);
  } else {
    const Contributions each = model.contributions(at.point);
    weighed.hessian =
        -each.scores.transpose().lazyProduct(Matrix(each.weights.asDiagonal() * each.scores));
  }
  if (!weighed.finite()) return kNaN;
  // Another parameter may have run to a limit, where it has neither score nor information.
  Box box = model.box();
  for (Index j = 0; j < model.size(); ++j) {
    if (!(weighed.hessian(j, j) < 0) || has_no_effect(weighed, j) || stands_for_zero(model, at, j))
      box.lower[j] = box.upper[j] = at.point[j];
  }
  const LocalModel local(weighed, box);
  if (local.free.empty()) return 0;
  const Vector scale = local.information.diagonal().cwiseSqrt().cwiseInverse();
  const Spectrum axes = spectrum(scale.asDiagonal() * local.information * scale.asDiagonal());
  const Eigen::ArrayXd scores = transpose_times(axes.vectors, local.gradient.cwiseProduct(scale));
  const bool at_limit = !LocalModel(at, box).whitener || !local.whitener;
  return sqrt((axes.values.array() > (at_limit ? kNoInformation : 0))
                  .select(scores.square() / axes.values.array(), 0)
                  .sum());
}

double design_effect(const Model& model, const Evaluation& maximum, const Smooth& target) {
  if (!model.sampling_variance()) return 1;
  const Evaluation centre = target.at(maximum.point);
  return centre.finite() ? Errors(model, maximum).design_effect(centre.gradient) : 1;
}

Inversion::Inversion(const Model& model, const Vector& maximum, TestKind kind)
    : model_(model), kind_(kind), profile_(model, maximum, surroundings_of(model)) {
  if (kind == TestKind::rstar) modified_.emplace(model, profile_.maximum());
}

double Inversion::statistic_at_maximum(const Smooth& target) {
  if (!modified_) return 0;
  const Evaluation centre = target.at(profile_.maximum().point);
  const double width = profile_.width_of(centre);
  const auto best_at = [&](double widths) {
    return profile_.best_at({&target}, Vector::Constant(1, centre.value + widths * width),
                            profile_.maximum());
  };
  double mean = 0;
  for (const double direction : {-1.0, 1.0}) {
    const auto at = best_at(2 * kNearMaximum * direction);
    // A bound may be nearer than that.
    if (!at) return 2 * mean;
    mean += direction * modified_->adjustment(target, *at, profile_.root_at(*at)) / 2;
  }
  // A large adjustment may send both limits one way, so the other way is checked here.
  if (const auto at = abs(mean) > 1 ? best_at(std::copysign(1.5, mean)) : std::nullopt)
    check_adjustment(profile_.root_at(*at), size_at(target, *at, std::copysign(1, mean), mean));
  return mean;
}

// How far the statistic has moved from its value at the maximum, `centre`.
double Inversion::size_at(const Smooth& target, const Evaluation& at, double direction,
                          double centre) const {
  if (kind_ == TestKind::score) return score_size(model_, at, true);
  const double root = profile_.root_at(at);
  if (!modified_ || root < kNearMaximum) return root;
  return larger(0, root + modified_->adjustment(target, at, root) - direction * centre);
}

double Inversion::statistic(const Smooth& target, const Evaluation& at) {
  const double centre = statistic_at_maximum(target);
  const double direction =
      target.at(at.point).value < target.at(profile_.maximum().point).value ? -1 : 1;
  const double size = size_at(target, at, direction, centre);
  if (modified_) check_adjustment(profile_.root_at(at), size);
  return centre + direction * size;
}

// With many other parameters both limits of r* can lie on one side of the estimate.
double Inversion::limit(const Smooth& target, double goal, const std::array<double, 2>& far) {
  const double centre = statistic_at_maximum(target);
  const double direction = goal < centre ? -1 : 1;
  if (kind_ == TestKind::ratio)
    return profile_.ratio_limit(target, direction,
                                abs(goal) * sqrt(design_effect(model_, profile_.maximum(), target)),
                                far[direction < 0 ? 0 : 1]);
  if (modified_ && profile_.has_rival(abs(goal)))
    throw breakdown("the likelihood has a second peak");
  const double size = abs(goal - centre);
  const auto statistic = [&](const Evaluation& at) {
    const double found = size_at(target, at, direction, centre);
    if (modified_ && found < size &&
        profile_.root_at(at) > larger(size, kJudgedRoots.upper) / kTrustedRatios.lower)
      throw overadjusted();
    return found;
  };
  return profile_.limit(target, direction, size, statistic, far[direction < 0 ? 0 : 1]);
}

}  // namespace fisherlik

#include "infer/intervals.h"

#include <deque>

#include "base/threads.h"
#include "math/rmath.h"
#include "math/standard_laws.h"

namespace fisherlik {
namespace {

// Two searches that end on one branch agree better than this.
constexpr double kSameDrop = 1e-6;

// A likelihood that levels off has no slope left at the end of a log scale.
constexpr double kStillFalling = 1e-6;

bool has_stand_in(const Vector& coordinates) {
  return (coordinates.array().abs() == kEndOfLogScale).any();
}

// At a stand-in for an infinite coordinate, a likelihood that is still falling ends at zero.
double drop_to(const Evaluation& maximum, const Evaluation& at, const Vector& coordinates) {
  if (std::isnan(at.value) || (has_stand_in(coordinates) && at.gradient.norm() > kStillFalling))
    return -kInfinity;
  return at.finite() ? rise(maximum, at) : at.value - maximum.value;
}

// Some of a model's parameters, as targets for the profiler.
struct Pinned {
  const Model& model;
  std::vector<Index> parameters;
  std::vector<Link> links;
  std::deque<LinkCoordinate> coordinates;
  std::vector<const Smooth*> targets;

  Pinned(const Model& whole, const std::vector<Index>& chosen) : model(whole), parameters(chosen) {
    for (const Index parameter : parameters) {
      links.push_back(model.link(parameter));
      targets.push_back(&coordinates.emplace_back(model, parameter));
    }
  }

  // The link coordinates of a row, with stand-ins for infinite ones. None if it is out of range.
  std::optional<Vector> coordinates_of(const Matrix& values, Index row,
                                       const Evaluation& maximum) const {
    Vector wanted(values.cols());
    for (Index k = 0; k < values.cols(); ++k) {
      const double coordinate = links[k].from_user(values(row, k));
      if (!links[k].allows(coordinate)) return std::nullopt;
      wanted[k] = std::isinf(coordinate) ? std::copysign(kEndOfLogScale, coordinate) : coordinate;
      // Past the estimate's own stand-in, only overflow is left to change the likelihood.
      if (stands_for_zero(model, maximum, parameters[k]))
        wanted[k] = larger(wanted[k], targets[k]->value_at(maximum.point));
    }
    return wanted;
  }

  // For several parameters the deviance is no longer chi-squared, and is left as it is.
  double design_effect(const Profile& profile) const {
    return targets.size() == 1 ? fisherlik::design_effect(model, profile.maximum(), *targets[0])
                               : 1;
  }

  Evaluation with_all_pinned(const Vector& wanted) const {
    Vector ordered(model.size());
    for (Index k = 0; k < model.size(); ++k) ordered[parameters[k]] = wanted[k];
    return model.at(model.point_at(ordered));
  }

  // On whichever branch is highest there.
  std::optional<Evaluation> highest_at(Profile& profile, const Vector& wanted,
                                       const Evaluation& near) const {
    std::optional<Evaluation> best = best_at(profile, wanted, near);
    if (wanted.size() == model.size() || has_stand_in(wanted)) return best;
    const std::optional<Evaluation> higher =
        profile.higher_at(targets, wanted, best ? best->value : -kInfinity);
    return higher ? higher : best;
  }

  // Looks from `near`, then from the maximum, and then walks there in steps.
  std::optional<Evaluation> best_at(Profile& profile, const Vector& wanted,
                                    const Evaluation& near) const {
    if (wanted.size() == model.size()) return with_all_pinned(wanted);
    std::optional<Evaluation> best = profile.best_at(targets, wanted, near);
    return best || has_stand_in(wanted) ? best : profile.by_steps(targets, wanted);
  }
};

Vector evaluated_drops(const Pinned& pinned, const Evaluation& maximum, const Matrix& values) {
  constexpr Index block_rows = 64;
  Vector drops = Vector::Constant(values.rows(), -kInfinity);
  const auto fill = [&](std::size_t block) {
    const Index first = static_cast<Index>(block) * block_rows;
    for (Index row = first; row < std::min(values.rows(), first + block_rows); ++row) {
      const std::optional<Vector> wanted = pinned.coordinates_of(values, row, maximum);
      if (wanted) drops[row] = drop_to(maximum, pinned.with_all_pinned(*wanted), *wanted);
    }
  };
  const std::size_t blocks = block_count(values.rows(), block_rows);
  for_each_block(blocks, pinned.model.thread_safe() ? 16 : blocks + 1, fill);
  return drops;
}

// Each point is looked for from the one before. A fresh search at every few of them finds any
// higher branch, which is then followed back for as long as it stays the higher.
Vector profiled_drops(const Pinned& pinned, Profile& profile, const Matrix& values) {
  constexpr Index most_searches = 12;
  const Index stride = (values.rows() + most_searches - 1) / most_searches;
  Progress progress("Profiling", values.rows());
  Evaluation last = profile.maximum();
  Vector drops = Vector::Constant(values.rows(), -kInfinity);
  const auto follow_back = [&](Index row, Evaluation from) {
    while (--row >= 0) {
      const std::optional<Vector> wanted = pinned.coordinates_of(values, row, profile.maximum());
      if (!wanted || has_stand_in(*wanted)) return;
      std::optional<Evaluation> there = profile.best_at(pinned.targets, *wanted, from);
      const double drop = there ? drop_to(profile.maximum(), *there, *wanted) : kNaN;
      if (!there || !(drop < 0) || drop <= drops[row] + kSameDrop * (1 - drop)) return;
      drops[row] = drop;
      from = std::move(*there);
    }
  };
  for (Index row = 0; row < values.rows(); ++row) {
    progress.reach(row);
    const std::optional<Vector> wanted = pinned.coordinates_of(values, row, profile.maximum());
    if (!wanted) continue;
    const bool afresh = row % stride == 0 || row + 1 == values.rows();
    const std::optional<Evaluation> best =
        afresh ? pinned.highest_at(profile, *wanted, last) : pinned.best_at(profile, *wanted, last);
    if (best) drops[row] = drop_to(profile.maximum(), *best, *wanted);
    if (has_stand_in(*wanted)) continue;
    if (best) {
      last = *best;
      if (afresh) follow_back(row, last);
    } else {
      drops[row] = kNaN;
    }
  }
  return drops;
}

}  // namespace

std::array<double, 2> parameter_limits(Inversion& inversion, Index parameter, double estimate,
                                       double goal) {
  const Model& model = inversion.model();
  const Link link = model.link(parameter);
  const std::vector<Index> voiding = model.voided_by(parameter);
  const auto may_vanish = [&](Index other) {
    return test_statistic(inversion, {other}, Vector::Zero(1), false) < goal;
  };
  if (!voiding.empty() &&
      (std::isnan(estimate) || std::any_of(voiding.begin(), voiding.end(), may_vanish)))
    return {link.lowest, link.highest};
  if (std::isnan(estimate)) return {-kInfinity, kInfinity};
  const LinkCoordinate target(model, parameter);
  const double centre = target.at(inversion.profile().maximum().point).value;
  const bool logged = link.shape == Link::Shape::log || link.shape == Link::Shape::logit;
  const auto room = [&](double bound) {
    return smaller(abs(bound - centre), logged ? kEndOfLogScale : kEndOfPlainScale);
  };
  const std::array far{room(larger(model.box().lower[parameter], link.lowest)),
                       room(smaller(model.box().upper[parameter], link.highest))};
  // Where the data limit a parameter, its deviance has two degrees of freedom.
  if (link.limited_by_data)
    goal = sqrt(-2 * (kLogTwo + StandardNormal::log_survival(Jet<double, 1>(goal)).value));
  std::array<double, 2> limits{};
  for (const double direction : {-1.0, 1.0}) {
    const bool at_end = estimate == link.to_user(direction < 0 ? link.lowest : link.highest);
    const double found =
        at_end ? direction * kInfinity : inversion.limit(target, direction * goal, far);
    limits[(direction < 0) == link.increasing() ? 0 : 1] =
        link.to_user(std::isinf(found) ? (found < 0 ? link.lowest : link.highest) : found);
  }
  if (inversion.kind() == TestKind::rstar) return limits;
  // The estimate may be a closed form, which the link would round differently.
  return {smaller(estimate, limits[0]), larger(estimate, limits[1])};
}

double test_statistic(Inversion& inversion, const std::vector<Index>& parameters,
                      const Vector& values, bool expected_information) {
  const Model& model = inversion.model();
  Profile& profile = inversion.profile();
  const Pinned pinned(model, parameters);
  const std::optional<Vector> wanted =
      pinned.coordinates_of(values.transpose(), 0, profile.maximum());
  if (!wanted) return kInfinity;
  const std::optional<Evaluation> best =
      inversion.kind() == TestKind::ratio ? pinned.highest_at(profile, *wanted, profile.maximum())
                                          : pinned.best_at(profile, *wanted, profile.maximum());
  const bool above = (pinned.targets[0]->at(profile.maximum().point).value > (*wanted)[0]) ==
                     pinned.links[0].increasing();
  const double sign = above || parameters.size() > 1 ? 1 : -1;
  if (!best) return has_stand_in(*wanted) ? sign * kInfinity : kNaN;
  if (drop_to(profile.maximum(), *best, *wanted) == -kInfinity) return sign * kInfinity;
  model.confirm(best->point, has_stand_in(*wanted));
  if (inversion.kind() == TestKind::score)
    return sign * score_size(model, *best, expected_information);
  if (parameters.size() == 1 && pinned.links[0].limited_by_data)
    return sign * normal_quantile_of_log(rise(profile.maximum(), *best) - kLogTwo, Tail::upper);
  if (inversion.kind() == TestKind::ratio)
    return sign * profile.root_at(*best) / sqrt(pinned.design_effect(profile));
  return (pinned.links[0].increasing() ? -1 : 1) * inversion.statistic(*pinned.targets[0], *best);
}

Vector relative_log_likelihoods(const Model& model, Profile& profile,
                                const std::vector<Index>& parameters, const Matrix& values) {
  const Pinned pinned(model, parameters);
  const Vector drops = values.cols() == model.size()
                           ? evaluated_drops(pinned, profile.maximum(), values)
                           : profiled_drops(pinned, profile, values);
  return drops / pinned.design_effect(profile);
}

}  // namespace fisherlik

#include "fit/user_edges.h"

#include "fit/diagnosis.h"
#include "optim/rays.h"
#include "optim/walls.h"

namespace fisherlik {
namespace {

// A log or logit this far out, whose slope is within this many times the noise, is at its bound.
// Going this much further leaves no trace of it in the other estimates.
constexpr double kNearOpenBound = 10;
constexpr double kFaded = 1e4;
constexpr double kFurther = 8;
// Where rounding grows toward the bound, as it does under a latent variable's spread, the bound is
// stood in for where the slope and the rounding are least. That may be only this far out.
constexpr double kNoisyNearBound = 2;
constexpr double kNoisy = 1e-9;
constexpr double kStepBack = 0.5;
// The way back inward begins no further out than this, and ends at a clear drop or none.
constexpr double kDeepestInward = 30;
constexpr int kMostStepsInward = 120;
constexpr double kClearDrop = 0.02;
constexpr double kNoDrop = 1e-7;
// A kink is looked for in each parameter in turn, at the cost of a fit for each.
constexpr Index kMostForKinks = 10;
constexpr Effort kOntoKink{1e-12, 30};
// This share of a coordinate away, a kink's slope is this many times that of a bend or of noise.
constexpr double kBesideKink = 1e-7;
constexpr double kKinkOverBend = 100;
constexpr double kKinkOverNoise = 1e6;
// The wall is searched within this drop, from a point at half of it.
constexpr double kDropAroundWall = 2;
// The place along a wall has half the digits of the place across it.
constexpr double kAcrossWall = 4 * kEpsilon;
// This share of the way further, the function must have ended.
constexpr double kPastWall = 1e-9;

double stand_in_for_bound(const WrittenModel& model, Evaluation at, Index j) {
  const Vector outward = std::copysign(1, at.point[j]) * Vector::Unit(model.size(), j);
  const auto doubt = [j](const Evaluation& there) {
    return there.finite() ? abs(there.gradient[j]) + there.noise : kInfinity;
  };
  const Evaluation further = model.at(at.point + kFurther * outward);
  if (further.finite() && further.noise < 2 * at.noise) return further.point[j];
  for (Evaluation back; doubt(back = model.at(at.point - kStepBack * outward)) < doubt(at);)
    at = back;
  return at.point[j];
}

// A level ridge may end at the bound. Further in, the other parameters then make up all that is
// lost.
void check_not_level(const UserLandscape& landscape, Boxed held, const Evaluation& top,
                     const Vector& inner, Index j) {
  const Solution there = maximise(held.confine(j, inner[j], inner[j]), inner, landscape.effort());
  if (there.at.finite() &&
      abs(top.value - there.at.value) < kNoDrop + 10 * (top.noise + there.at.noise))
    throw refusal_for(landscape,
                      {Cause::level, loose_parameters(landscape.model(), there.at), there.at});
}

}  // namespace

Evaluation inward_from(const WrittenModel& model, const Evaluation& top, Index j) {
  Evaluation inner{top.point, top.value};
  Evaluation highest{top.point, top.value + kNoDrop + 10 * top.noise};
  inner.point[j] = std::clamp(top.point[j], -kDeepestInward, kDeepestInward);
  for (int step = 0; step < kMostStepsInward && inner.value > top.value - kClearDrop; ++step) {
    inner.point[j] -= std::copysign(kStepBack, top.point[j]);
    inner.value = model.value_at(inner.point);
    if (inner.value > highest.value) highest = inner;
  }
  return highest.point != top.point ? highest : inner;
}

std::optional<Fit> fit_on_open_bounds(const WrittenModel& model, const Solution& failure) {
  const bool noisy = !model.traced() && failure.at.noise > kNoisy;
  if (failure.stop != Stop::flat && !(noisy && failure.stop == Stop::stalled)) return std::nullopt;
  Boxed held(model);
  std::vector<Index> ends;
  const Evaluation& at = failure.at;
  for (Index j = 0; j < model.size(); ++j) {
    const Link link = model.link(j);
    const bool faded = abs(at.gradient[j]) + abs(at.hessian(j, j)) < kFaded * at.noise;
    if (!faded || abs(at.point[j]) < (noisy ? kNoisyNearBound : kNearOpenBound) ||
        !std::isfinite(link.to_user(at.point[j] * kInfinity)))
      continue;
    ends.push_back(j);
    const double stand_in = stand_in_for_bound(model, at, j);
    held.confine(j, stand_in, stand_in);
  }
  if (ends.empty()) return std::nullopt;
  const UserLandscape landscape(model);
  const Solution rest = maximise(held, at.point, landscape.effort());
  if (rest.stop != Stop::converged) return std::nullopt;
  for (const Index j : ends) {
    const Evaluation inner = inward_from(model, rest.at, j);
    if (inner.value <= rest.at.value - kClearDrop)
      check_not_level(landscape, held, rest.at, inner.point, j);
    if (!(inner.value > rest.at.value + kNoDrop)) continue;
    // The climb was drawn to the bound while the other parameters were still far off.
    const Solution again = landscape.climb(inner.point, landscape.effort()).back();
    if (landscape.is_regular(again)) return describe_maximum(model, model.steadied(again.at));
    return again.at.value > inner.value ? fit_on_open_bounds(model, again) : std::nullopt;
  }
  Fit fit = describe_maximum(model, rest.at, held.box());
  for (const Index j : ends) fit.mark_limit(model, j, at.point[j]);
  return fit;
}

std::optional<Fit> fit_on_kink(WrittenModel& model, const Solution& failure) {
  if (!model.traced() || failure.stop == Stop::on_wall || model.size() > kMostForKinks)
    return std::nullopt;
  for (Index j = 0; j < model.size(); ++j) {
    model.set_kink(j);
    const Solution found = maximise(model, failure.at.point, kOntoKink);
    if (found.stop != Stop::converged || found.at.value < failure.at.value - 10 * failure.at.noise)
      continue;
    const double step = kBesideKink * larger(abs(found.at.point[j]), 1);
    const auto falls = [&](double side) {
      const Evaluation beside =
          model.at(found.at.point + side * step * Vector::Unit(model.size(), j));
      const double smooth_slope =
          kKinkOverBend * step * abs(found.at.hessian(j, j)) + kKinkOverNoise * found.at.noise;
      return beside.finite() && side * beside.gradient[j] < -smooth_slope;
    };
    if (!falls(-1) || !falls(1)) continue;
    Fit fit = describe_maximum(model, found.at);
    fit.mark_nonregular();
    return fit;
  }
  model.set_kink(-1);
  return std::nullopt;
}

std::optional<Fit> fit_on_wall(const WrittenModel& model, const Solution& failure) {
  const auto fit_at = [&](const Evaluation& top) {
    Fit fit = describe_maximum(model, top);
    fit.mark_nonregular();
    return fit;
  };
  if (failure.stop == Stop::on_wall) return fit_at(failure.at);
  // The solver cannot settle where two walls meet at an angle.
  if (model.size() > kMostForRays) return std::nullopt;
  const double floor = failure.at.value - kDropAroundWall;
  const auto height = [&](const Vector& point) { return model.value_at(point); };
  const auto margin = [&](const Vector& point) { return height(point) - floor; };
  Vector back = model.start() - failure.at.point;
  while (!(margin(failure.at.point + back) > kDropAroundWall / 2) && back.norm() > kEpsilon)
    back /= 2;
  const Evaluation inside = model.at(failure.at.point + back);
  if (!inside.finite()) return std::nullopt;
  const Reach best =
      greatest_in({model.box(), margin, axes_around(inside, model.box()), kAcrossWall}, height,
                  inside.point, kInfinity);
  const Vector past = (best.point - inside.point) * kPastWall;
  const bool on_wall =
      !(height(model.box().clamp(best.point + past)) > cliff_below(best.value)) &&
      height(best.point - past / sqrt(kPastWall)) < best.value - kFaded * failure.at.noise;
  if (!best.settled || best.endless || !on_wall || best.value < failure.at.value - failure.at.noise)
    return std::nullopt;
  const Evaluation top = model.at(best.point);
  return top.finite() ? std::optional(fit_at(top)) : std::nullopt;
}

}  // namespace fisherlik

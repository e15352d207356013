#include "fit/fit_user.h"

#include "fit/search.h"
#include "fit/user_diagnosis.h"
#include "fit/user_landscape.h"

namespace fisherlik {
namespace {

// Scattered starts, tried if the user's leads nowhere. Each costs as much as a fit.
constexpr int kRescueStarts = 6;
// A step off a level place, as a share of the point's size, and how often it is tried.
constexpr double kNudge = 0.3;
constexpr int kNudges = 3;
// A kink is looked for in each parameter in turn, at the cost of a fit for each.
constexpr Index kMostForKinks = 10;

// A level place may be a saddle or an inflection, which a step along it would leave.
void nudge(const UserLandscape& landscape, Findings& found) {
  for (int round = 0; round < kNudges && found.peaks.empty(); ++round) {
    if (!found.failure || found.failure->stop != Stop::flat) return;
    const Evaluation stuck = found.failure->at;
    const Vector level = level_direction(landscape.model(), stuck);
    for (const double sign : {1.0, -1.0})
      search_from(landscape, {stuck.point + sign * kNudge * level}, landscape.effort(), found);
    if (found.failure->at.point == stuck.point) return;
  }
}

// The likelihood may level off toward a bound at which it cannot itself be computed, as 0 * log(0)
// cannot. The maximum is then on that bound.
std::optional<Fit> fit_on_open_bounds(const UserModel& model, const Solution& failure) {
  if (failure.stop != Stop::flat) return std::nullopt;
  Boxed held(model);
  std::vector<Index> ends;
  const Evaluation& at = failure.at;
  for (Index j = 0; j < model.size(); ++j) {
    const Link link = model.link(j);
    const bool faded = abs(at.gradient[j]) + abs(at.hessian(j, j)) < 1e4 * at.noise;
    if (!faded || abs(at.point[j]) < 10 || !std::isfinite(link.to_user(at.point[j] * kInfinity)))
      continue;
    ends.push_back(j);
    const Vector further = at.point + std::copysign(8, at.point[j]) * Vector::Unit(model.size(), j);
    const double stand_in = model.at(further).finite() ? further[j] : at.point[j];
    held.confine(j, stand_in, stand_in);
  }
  if (ends.empty()) return std::nullopt;
  const Solution rest = maximise(held, at.point, UserLandscape(model).effort());
  if (rest.stop != Stop::converged) return std::nullopt;
  Fit fit = describe_maximum(model, rest.at, held.box());
  fit.status = Status::boundary;
  for (const Index j : ends) {
    fit.estimate[j] = model.link(j).to_user(at.point[j] * kInfinity);
    fit.withdraw_std_error(j);
  }
  return fit;
}

// The peak may be a kink in one parameter, as a median or a change point is. The function must fall
// steeply but finitely on both sides: at the edge of its domain a profile's usual cut-off is wrong.
std::optional<Fit> fit_on_kink(UserModel& model, const Solution& failure) {
  if (!model.traced() || has_run_away(model, failure.at) || model.size() > kMostForKinks)
    return std::nullopt;
  for (Index j = 0; j < model.size(); ++j) {
    model.set_kink(j);
    const Solution found = maximise(model, failure.at.point, {1e-12, 30});
    if (found.stop != Stop::converged || found.at.value < failure.at.value - 10 * failure.at.noise)
      continue;
    const double step = 1e-7 * larger(abs(found.at.point[j]), 1);
    const auto falls = [&](double side) {
      const Evaluation beside =
          model.at(found.at.point + side * step * Vector::Unit(model.size(), j));
      const double smooth_slope = 100 * step * abs(found.at.hessian(j, j)) + 1e6 * found.at.noise;
      return beside.finite() && side * beside.gradient[j] < -smooth_slope;
    };
    if (!falls(-1) || !falls(1)) continue;
    Fit fit = describe_maximum(model, found.at);
    fit.status = Status::nonregular;
    for (Index k = 0; k < model.size(); ++k) fit.withdraw_std_error(k);
    return fit;
  }
  model.set_kink(-1);
  return std::nullopt;
}

}  // namespace

std::vector<Fit> fit_user(UserModel& model, int starts) {
  const Vector& start = model.start();
  if (!model.at(start).finite() && model.traced())
    throw TapeMismatch("its exact derivatives are not finite at `start`");
  const UserLandscape landscape(model);
  const Effort effort = landscape.effort();
  Findings found = search(landscape, effort);
  nudge(landscape, found);
  const std::optional<Solution> first_failure = found.failure;
  const std::vector<Evaluation>& peaks = found.peaks;
  if (peaks.empty() && first_failure && starts == 1) {
    if (const auto fit = fit_on_open_bounds(model, *first_failure)) return {*fit};
  }
  for (int k = 1; k < starts || (peaks.empty() && k <= kRescueStarts); ++k)
    search_from(landscape, {landscape.scattered(k)}, effort, found);

  // A peak that only a rescue found must not be lower than where the user's own start led, unless
  // that was a spike of unbounded height.
  const bool outdone =
      !peaks.empty() && first_failure && !has_run_away(model, first_failure->at) &&
      first_failure->at.value > peaks.front().value + 1e-6 + 10 * peaks.front().noise;
  if (peaks.empty() || outdone) {
    if (!found.failure) throw not_differentiable(model, start);
    if (const auto fit = fit_on_open_bounds(model, *found.failure)) return {*fit};
    if (const auto fit = fit_on_kink(model, *found.failure)) return {*fit};
    const Solution& failure = first_failure ? *first_failure : *found.failure;
    model.confirm(failure.at.point, true);
    throw diagnose(model, start, failure);
  }
  std::vector<Fit> fits;
  fits.reserve(peaks.size());
  for (const Evaluation& peak : peaks)
    fits.push_back(describe_maximum(model, model.steadied(peak)));
  return fits;
}

}  // namespace fisherlik

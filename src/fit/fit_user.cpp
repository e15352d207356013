#include "fit/fit_user.h"

#include "fit/diagnosis.h"
#include "fit/user_edges.h"
#include "optim/curvature.h"
#include "optim/differences.h"

namespace fisherlik {
namespace {

// Scattered starts, tried if the user's leads nowhere. Each costs as much as a fit.
constexpr int kRescueStarts = 6;
// A step off a level place, as a share of the point's size, and how often it is tried.
constexpr double kNudge = 0.3;
constexpr int kNudges = 3;
// A climb that ends this much above a peak has found something better.
constexpr double kClearlyAbove = 1e-6;
// A row bears on a parameter if it has this share of the largest score.
constexpr double kBears = 1e-2;
constexpr Index kHandful = 5;

// Such a peak, beside a spike, is a spike that rounding or a few close values have blunted.
bool rests_on_handful(const WrittenModel& model, const Evaluation& peak) {
  if (model.terms(peak.point).size() <= 2 * kHandful) return false;
  const Eigen::ArrayXXd sizes = model.contributions(peak.point).scores.array().abs();
  for (Index j = 0; j < sizes.cols(); ++j) {
    if ((sizes.col(j) >= kBears * sizes.col(j).maxCoeff()).count() <= kHandful) return true;
  }
  return false;
}

// A level place may be a saddle or an inflection, which a step along it would leave.
void nudge(const UserLandscape& landscape, Findings& found) {
  for (int round = 0; round < kNudges && found.peaks.empty(); ++round) {
    if (!found.failure || found.failure->stop != Stop::flat) return;
    const Evaluation stuck = found.failure->at;
    Vector level = Curvature(stuck, landscape.model().box()).direction(0);
    level /= relative_length(level, stuck.point);
    for (const double sign : {1.0, -1.0})
      search_from(landscape, {stuck.point + sign * kNudge * level}, landscape.effort(), found);
    if (found.failure->at.point == stuck.point) return;
  }
}

}  // namespace

std::vector<Fit> fit_user(WrittenModel& model, int starts) {
  if (model.traced() && !model.at(model.start()).finite() && model.traced())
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
  const bool spiked = peaks.empty() && first_failure && unbounded_at(landscape, first_failure->at);
  for (int k = 1; k < starts || (peaks.empty() && k <= kRescueStarts); ++k) {
    search_from(landscape, {landscape.scattered(k)}, effort, found);
    const auto blunted = [&](const Evaluation& peak) {
      return spiked && rests_on_handful(model, peak);
    };
    found.peaks.erase(std::remove_if(found.peaks.begin(), found.peaks.end(), blunted),
                      found.peaks.end());
  }

  // A peak that only a rescue found must not be lower than where the user's own start led, unless
  // that was a spike of unbounded height.
  const bool outdone =
      !peaks.empty() && first_failure &&
      first_failure->at.value > peaks.front().value + kClearlyAbove + 10 * peaks.front().noise &&
      !unbounded_at(landscape, first_failure->at);
  if (peaks.empty() || outdone) {
    if (found.failure && !spiked && !unbounded_at(landscape, found.failure->at)) {
      if (const auto fit = fit_on_open_bounds(model, *found.failure)) return {*fit};
      if (const auto fit = fit_on_kink(model, *found.failure)) return {*fit};
      if (const auto fit = fit_on_wall(model, *found.failure)) return {*fit};
    }
    if (first_failure) found.first = first_failure;
    const Diagnosis diagnosis = diagnose(landscape, found);
    if (found.failure) model.confirm(diagnosis.at.point, true);
    if (diagnosis.cause != Cause::none ||
        diagnosis.at.value < found.first->at.value - kClearlyAbove)
      throw refusal_for(landscape, diagnosis);
    found.peaks = {diagnosis.at};
  }
  std::vector<Fit> fits;
  fits.reserve(peaks.size());
  for (const Evaluation& peak : peaks)
    fits.push_back(describe_maximum(model, model.steadied(peak)));
  return fits;
}

}  // namespace fisherlik

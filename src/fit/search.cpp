#include "fit/search.h"

namespace fisherlik {
namespace {

// Peaks this near, in squared standard errors, are one: a thirtieth of a standard error.
constexpr double kSamePeak = 1e-3;
// Mirror images differ in height by rounding alone, and the first that was found stays first.
constexpr double kSameHeight = 1e-9;
// In units of an evaluation's noise. Away from a peak, rounding has more to work on.
constexpr double kNoiseInGap = 10;
constexpr double kNoiseOffPeak = 100;
// A peak on a few rows is a start for the rest, so it needs no digits.
constexpr Effort kOnFewRows{1e-2, kThorough.most_steps};
// From there each step doubles the digits. A source is not asked for one more pass to be sure.
constexpr Effort kFinishInMemory{1e-7, 100};
constexpr Effort kFinishOnSource{1e-9, 100};

void add_peak(Evaluation peak, std::vector<Evaluation>& peaks) {
  const auto same = [&](const Evaluation& other) {
    const Vector gap = other.point - peak.point;
    return abs(quadratic_form(other.hessian, gap)) + abs(other.gradient.dot(gap)) <
           kSamePeak + kNoiseInGap * other.noise;
  };
  if (std::any_of(peaks.begin(), peaks.end(), same)) return;
  const auto lower = std::find_if(peaks.begin(), peaks.end(), [&](const Evaluation& other) {
    return peak.value > other.value + kSameHeight + peak.noise;
  });
  peaks.insert(lower, std::move(peak));
}

void add(const Landscape& landscape, Solution solution, Findings& found) {
  if (!found.first) found.first = solution;
  if (solution.stop == Stop::infeasible) return;
  if (landscape.is_regular(solution)) return add_peak(std::move(solution.at), found.peaks);
  if (solution.stop == Stop::converged) solution.stop = Stop::flat;
  if (!found.failure ||
      solution.at.value > found.failure->at.value + kNoiseOffPeak * solution.at.noise)
    found.failure = std::move(solution);
}

}  // namespace

void search_from(const Landscape& landscape, const Start& start, const Effort& effort,
                 Findings& found) {
  const Effort allowed{effort.tolerance, std::min(effort.most_steps, start.most_steps),
                       start.first_step};
  for (Solution& solution : landscape.climb(start.point, allowed))
    add(landscape, std::move(solution), found);
}

Findings search(const Landscape& landscape, const Effort& effort) {
  Findings found;
  for (const Start& start : landscape.starts()) search_from(landscape, start, effort, found);
  if (const std::optional<LadderPlan> plan = landscape.ladder()) {
    found.ladder = climb_ladder(landscape.model(), *plan);
    for (const Evaluation& rough : found.ladder.peaks) {
      Solution finished = maximise(landscape.model(), rough.point, effort);
      if (!landscape.is_regular(finished)) finished = {rough, Stop::converged};
      add(landscape, std::move(finished), found);
    }
  }
  return found;
}

std::optional<Evaluation> peak_from_few(const Landscape& landscape) {
  const std::unique_ptr<Landscape> few = landscape.thinned();
  if (!few) return std::nullopt;
  const Effort& effort = landscape.in_memory() ? kFinishInMemory : kFinishOnSource;
  std::optional<Evaluation> best;
  for (const Evaluation& peak : search(*few, kOnFewRows).peaks) {
    Solution solution = maximise(landscape.model(), peak.point, effort);
    if (solution.stop == Stop::infeasible) solution = landscape.climb(peak.point, effort).front();
    if (!landscape.is_regular(solution)) return std::nullopt;
    if (!best || rise(*best, solution.at) > 0) best = std::move(solution.at);
  }
  return best;
}

}  // namespace fisherlik

#include "fit/search.h"

#include "base/refusal.h"
#include "fit/combs.h"
#include "optim/lattice.h"

namespace fisherlik {
namespace {

// Peaks this near, in squared standard errors, are one: a thirtieth of a standard error.
constexpr double kSamePeak = 1e-3;
// Mirror images differ in height by rounding alone, and the first that was found stays first.
constexpr double kSameHeight = 1e-9;
// In units of an evaluation's noise. Away from a peak, rounding has more to work on.
constexpr double kNoiseInGap = 10;
constexpr double kNoiseOffPeak = 100;
// A limit that is higher by less than this changes no digit of a test.
constexpr double kAboveEveryPeak = 1e-6;
// Less than this changes no digit of an interval that is printed.
constexpr double kAboveTheFit = 1e-3;
// A peak on a few rows that is this far below the best, for each row, cannot catch up on the rest.
constexpr double kHopelessEachRow = 0.01;
// A higher peak has its own starts beside it. This many in a row have been enough.
constexpr int kMostRoundsBeside = 5;
// A lattice's highest vertex may be a spike, so a few are climbed, in steps that keep its creases.
constexpr std::size_t kVerticesClimbed = 8;
constexpr double kCautiousStep = 0.5;
// A ridge that is lower than the peak by more than this is in no interval of the usual levels.
constexpr double kRivalRidge = 4;
constexpr int kStepsAlongRidge = 80;
// A peak on a few rows is a start for the rest, so it needs no digits.
constexpr Effort kOnFewRows{1e-2, kThorough.most_steps};
// From there each step doubles the digits. A source is not asked for one more pass to be sure.
constexpr Effort kFinishInMemory{1e-7, 100};
constexpr Effort kFinishOnSource{1e-9, 100};

void add_peak(Evaluation peak, std::vector<Evaluation>& peaks) {
  const auto same = [&](const Evaluation& other) {
    const Vector gap = other.point - peak.point;
    // A plateau has no curvature, so only the heights tell it from a peak beside it.
    return larger(abs(quadratic_form(other.hessian, gap)) + abs(other.gradient.dot(gap)),
                  rise(other, peak)) < kSamePeak + kNoiseInGap * other.noise;
  };
  if (std::any_of(peaks.begin(), peaks.end(), same)) return;
  const auto lower = std::find_if(peaks.begin(), peaks.end(), [&](const Evaluation& other) {
    return peak.value > other.value + kSameHeight + peak.noise;
  });
  peaks.insert(lower, std::move(peak));
}

// Components that differ in what is fixed, or in their terms, cannot change places.
void put_in_order(const Landscape& landscape, Evaluation& at) {
  const Vector sorted = landscape.in_order(at.point);
  if (sorted == at.point) return;
  Evaluation there = landscape.model().at(sorted);
  if (abs(there.value - at.value) < kAboveEveryPeak + kNoiseOffPeak * at.noise)
    at = std::move(there);
}

bool beats_every_peak(const Evaluation& at, const Findings& found) {
  return found.peaks.empty() ||
         rise(found.peaks.front(), at) > kAboveEveryPeak + kNoiseOffPeak * at.noise;
}

void add(const Landscape& landscape, Solution solution, Findings& found) {
  if (solution.stop != Stop::infeasible) put_in_order(landscape, solution.at);
  if (!found.first) found.first = solution;
  if (solution.stop == Stop::infeasible) return;
  if (landscape.is_regular(solution)) return add_peak(std::move(solution.at), found.peaks);
  if (solution.stop == Stop::converged) solution.stop = Stop::flat;
  if (solution.stop == Stop::flat && landscape.limits_compete() &&
      (!found.limit || solution.at.value > found.limit->at.value)) {
    const std::optional<Diagnosis> corner = landscape.corner_at(solution.at);
    if (!corner || corner->cause == Cause::level) found.limit = solution;
  }
  if (!found.failure ||
      solution.at.value > found.failure->at.value + kNoiseOffPeak * solution.at.noise)
    found.failure = std::move(solution);
}

// A rung above every peak is on the way to a peak that was missed, or to a limit.
void weigh_ends(const Landscape& landscape, const LadderPlan& plan, const Effort& effort,
                Findings& found) {
  const Evaluation* best = nullptr;
  int way = 0;
  for (const Evaluation& rung : found.ladder.rungs) {
    const int side = rung.point[plan.coordinate] < plan.middle ? -1 : 1;
    const bool competes = plan.ends_compete[side < 0 ? 0 : 1];
    if (!competes || (best != nullptr && rung.value <= best->value)) continue;
    best = &rung;
    way = side;
  }
  if (best == nullptr || !beats_every_peak(*best, found)) return;
  const Solution climbed = maximise(landscape.model(), best->point, effort);
  add(landscape, climbed, found);
  if (!beats_every_peak(*best, found)) return;
  if ((climbed.at.point[plan.coordinate] - best->point[plan.coordinate]) * way <
      -abs(best->point[plan.coordinate]) / 2)
    return;
  found.peaks.clear();
  found.ladder.rising_toward = way;
}

// A climb from far out ends on a peak, or else on a ridge that competes with the peaks.
void climb_ridges(const Landscape& landscape, Lattice& lattice, double height, const Effort& effort,
                  Findings& found) {
  for (const Evaluation& spot : lattice.far_spots()) {
    if (spot.value < height - kRivalRidge - Lattice::kBelowRidge) continue;
    Solution top = maximise(landscape.model(), spot.point,
                            {effort.tolerance, kStepsAlongRidge, kCautiousStep});
    if (top.stop == Stop::out_of_steps && top.at.value > height)
      top = maximise(landscape.model(), top.at.point, effort);
    if (!top.at.finite()) continue;
    if (landscape.is_regular(top)) {
      add(landscape, top, found);
    } else if (!landscape.corner_at(top.at) &&
               !(landscape.has_corners() && top.stop == Stop::out_of_steps)) {
      found.ridges.push_back(top.at);
    }
  }
  landscape.drop_spikes(found.peaks);
}

void search_lattice(const Landscape& landscape, const Effort& effort, Findings& found) {
  const Evaluation best = found.peaks.empty() ? Evaluation{} : found.peaks.front();
  std::optional<Creases> creases = landscape.lattice(best);
  if (!creases) return;
  const Model& model = landscape.model();
  const bool are_sharp = creases->are_sharp;
  Lattice lattice(model, std::move(*creases), best.finite() ? best.point : landscape.usual_start());
  if (!are_sharp) return climb_ridges(landscape, lattice, best.value, effort, found);
  for (const Vector& vertex : lattice.highest_vertices(kVerticesClimbed)) {
    // A climb rounds the creases, which can tip it off a vertex that is a faint peak.
    const Solution there{model.at(vertex), Stop::converged};
    const Solution top =
        maximise(model, vertex, {effort.tolerance, effort.most_steps, kCautiousStep});
    const double gain = top.at.value - there.at.value;
    add(landscape, gain > kAboveEveryPeak + kNoiseOffPeak * top.at.noise ? top : there, found);
  }
  landscape.drop_spikes(found.peaks);
}

// Highest first. The few rows may have fewer of their own.
std::vector<Evaluation> peaks_from_few(const Landscape& landscape, const Effort& effort) {
  const std::unique_ptr<Landscape> few = landscape.thinned();
  if (!few) return {};
  std::vector<Evaluation> rough = peaks_from_few(*few, kOnFewRows);
  if (rough.empty()) rough = search(*few, kOnFewRows).peaks;
  std::vector<Evaluation> peaks;
  for (const Evaluation& peak : rough) {
    if (rise(peak, rough.front()) > kHopelessEachRow * landscape.rows()) break;
    Solution solution = landscape.finish(peak.point, effort);
    if (solution.stop == Stop::infeasible) solution = landscape.climb(peak.point, effort).front();
    if (landscape.is_regular(solution)) {
      add_peak(std::move(solution.at), peaks);
    } else if (peaks.empty() || rise(peaks.front(), solution.at) > 0) {
      return {};
    }
  }
  return peaks;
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
  landscape.drop_spikes(found.peaks);
  for (int round = 0; round < kMostRoundsBeside; ++round) {
    const Evaluation best = found.peaks.empty() ? Evaluation{} : found.peaks.front();
    for (const Start& start : landscape.starts_beside(best))
      search_from(landscape, start, effort, found);
    landscape.drop_spikes(found.peaks);
    if (found.peaks.empty() || abs(found.peaks.front().value - best.value) <= kAboveEveryPeak)
      break;
  }
  search_lattice(landscape, effort, found);
  if (const std::optional<Comb> comb = landscape.comb(); comb && found.first) {
    const bool is_peak = !found.peaks.empty();
    const Evaluation best = is_peak ? found.peaks.front() : found.failure.value_or(*found.first).at;
    for (const Start& start : starts_on_comb(landscape, *comb, best, is_peak))
      search_from(landscape, start, effort, found);
  }
  if (const std::optional<LadderPlan> plan = landscape.ladder()) {
    found.ladder = climb_ladder(landscape.model(), *plan);
    for (const Evaluation& rough : found.ladder.peaks) {
      Solution finished = maximise(landscape.model(), rough.point, effort);
      if (!landscape.is_regular(finished)) finished = {rough, Stop::converged};
      add(landscape, std::move(finished), found);
    }
    weigh_ends(landscape, *plan, effort, found);
    landscape.drop_spikes(found.peaks);
  }
  const auto end = std::stable_partition(
      found.peaks.begin(), found.peaks.end(),
      [&](const Evaluation& peak) { return landscape.is_in_order(peak.point); });
  if (end != found.peaks.begin()) found.peaks.erase(end, found.peaks.end());
  if (found.limit && !found.peaks.empty() && beats_every_peak(found.limit->at, found)) {
    found.peaks.clear();
    found.first = found.limit;
  }
  for (const Evaluation& ridge : found.ridges) {
    if (found.peaks.empty() || !beats_every_peak(ridge, found)) continue;
    found.peaks.clear();
    found.first = found.failure = Solution{ridge, Stop::flat};
    found.is_on_ridge = true;
  }
  return found;
}

std::optional<Evaluation> peak_from_few(const Landscape& landscape) {
  std::vector<Evaluation> peaks =
      peaks_from_few(landscape, landscape.in_memory() ? kFinishInMemory : kFinishOnSource);
  if (peaks.empty()) return std::nullopt;
  put_in_order(landscape, peaks.front());
  return std::move(peaks.front());
}

void check_no_higher_peak(const Landscape& landscape, const Evaluation& maximum,
                          const Evaluation& higher) {
  const Solution top = landscape.climb(higher.point, landscape.effort()).front();
  if (!landscape.is_regular(top) || rise(maximum, top.at) < kAboveTheFit) return;
  throw no_convergence("the profile found a higher maximum than the fit's, by " +
                       shown(rise(maximum, top.at), 3) +
                       " in log-likelihood.\nThe data support several explanations, so use fewer "
                       "terms, or for a smooth a smaller `k`.");
}

}  // namespace fisherlik

// Where the search for a mixture's highest peak begins: from many ways to share out the data.
#include <algorithm>
#include <numeric>

#include "built/mixture.h"

namespace fisherlik {
namespace {

using Stretches = std::vector<Interval>;

// Every component has this share of the other rows, so that tied values give it some spread.
constexpr double kLeak = 1e-5;
constexpr int kScatteredCutsEach = 4;
constexpr int kLloydRounds = 20;
// In rows, the least that a gap may cut off.
constexpr double kLeastCluster = 2.5;
// Where a narrow component is tried on top of a wide one.
constexpr std::array kNarrowStretches{Interval{0.25, 0.75}, Interval{0.05, 0.3},
                                      Interval{0.7, 0.95}};
// It is also tried on a run of about each of these hundredths of the rows, if that has this many
// and is this many times as dense as the runs beside it.
constexpr std::array kCrowdedRuns{3, 8, 20};
constexpr double kLeastCrowd = 10;
constexpr double kCrowding = 2.5;

Stretches between(Values cuts) {
  std::sort(cuts.begin(), cuts.end());
  cuts.push_back(1);
  Stretches stretches;
  for (const double cut : cuts)
    stretches.push_back({stretches.empty() ? 0 : stretches.back().upper, cut});
  return stretches;
}

Values even_cuts(int count) {
  Values cuts;
  for (int k = 1; k < count; ++k) cuts.push_back(static_cast<double>(k) / count);
  return cuts;
}

Pilot within(const Pilot& data, const Interval& stretch, double leak) {
  std::vector<Pilot::Row> rows;
  double below = 0;
  for (const Pilot::Row& row : data.rows()) {
    const double share = row.weight / data.size();
    const double inside =
        larger(smaller(below + share, stretch.upper) - larger(below, stretch.lower), 0);
    if (inside + leak > 0) rows.push_back({row.x, inside + leak * share});
    below += share;
  }
  return rows.empty() ? data : Pilot(std::move(rows));
}

// Lloyd's algorithm for k means, from centres that are evenly spaced over the range.
Values cuts_by_means(const Pilot& places, int count) {
  Values edges = even_cuts(count);
  for (double& edge : edges) edge = places.min() + edge * (places.max() - places.min());
  Values cuts(edges.size());
  for (int round = 0; round < kLloydRounds; ++round) {
    for (std::size_t k = 0; k < cuts.size(); ++k)
      cuts[k] = places.mean_of([&](double y) { return y <= edges[k] ? 1 : 0; });
    const Stretches stretches = between(cuts);
    for (std::size_t k = 0; k < cuts.size(); ++k)
      edges[k] = within(places, stretches[k], 0).mean() / 2 +
                 within(places, stretches[k + 1], 0).mean() / 2;
  }
  return cuts;
}

// The shares at which the gaps are, widest first.
Values widest_gaps(const Pilot& places) {
  const auto& rows = places.rows();
  const double least = kLeastCluster / larger(places.size(), static_cast<double>(rows.size()));
  std::vector<std::pair<double, double>> gaps;
  double below = 0;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    below += rows[i].weight / places.size();
    if (below > least && below < 1 - least) gaps.emplace_back(rows[i].x - rows[i + 1].x, below);
  }
  std::sort(gaps.begin(), gaps.end());
  Values cuts;
  for (const auto& gap : gaps) {
    const auto near = [&](double cut) { return abs(cut - gap.second) < least; };
    if (cuts.size() < 32 && std::none_of(cuts.begin(), cuts.end(), near))
      cuts.push_back(gap.second);
  }
  return cuts;
}

// For each length of run, the one that is densest beside its neighbours.
Stretches crowded_runs(const Pilot& places) {
  std::array<double, 101> centiles{};
  for (int k = 0; k <= 100; ++k) centiles[k] = places.quantile(k / 100.0);
  Stretches runs;
  for (const int length : kCrowdedRuns) {
    if (places.size() * length / 100 < kLeastCrowd) continue;
    double most = kCrowding;
    std::optional<Interval> best;
    for (int first = 0; first + length <= 100; ++first) {
      const int before = std::max(first - 2 * length, 0);
      const int after = std::min(first + 3 * length, 100);
      const double width = centiles[first + length] - centiles[first];
      const double crowding =
          (centiles[after] - centiles[before]) / (after - before) * length / width;
      if (!(width > 0 && crowding > most)) continue;
      most = crowding;
      best = Interval{first / 100.0, (first + length) / 100.0};
    }
    if (best) runs.push_back(*best);
  }
  return runs;
}

std::vector<Stretches> ways_to_share(const Pilot& places, int count) {
  std::vector<Stretches> ways{between(even_cuts(count)), between(cuts_by_means(places, count))};
  const Values gaps = widest_gaps(places);
  for (int used = 1; used < count && used <= static_cast<int>(gaps.size()); ++used) {
    Values cuts(gaps.begin(), gaps.begin() + used);
    while (static_cast<int>(cuts.size()) + 1 < count) {
      const Stretches so_far = between(cuts);
      const Interval longest =
          *std::max_element(so_far.begin(), so_far.end(), [](const Interval& a, const Interval& b) {
            return a.upper - a.lower < b.upper - b.lower;
          });
      cuts.push_back(longest.lower / 2 + longest.upper / 2);
    }
    ways.push_back(between(cuts));
  }
  for (int trial = 1; trial <= kScatteredCutsEach * (count - 1); ++trial) {
    Values cuts;
    for (int k = 1; k < count; ++k)
      cuts.push_back(0.02 + 0.96 * std::fmod(trial * sqrt(2.0 + 3 * k * (k - 1)), 1));
    ways.push_back(between(cuts));
  }
  for (const Interval& narrow : kNarrowStretches) {
    ways.push_back(count == 2 ? Stretches{narrow} : between(even_cuts(count - 1)));
    ways.back().push_back(count == 2 || narrow.lower == kNarrowStretches[0].lower ? Interval{0, 1}
                                                                                  : narrow);
  }
  for (const Interval& run : crowded_runs(places)) {
    ways.push_back(between(even_cuts(count - 1)));
    ways.back().push_back(run);
  }
  return ways;
}

}  // namespace

Values Mixture::start_from(const Pilot& data, const Known& known,
                           const Stretches& stretches) const {
  Values values;
  Values weights;
  double free_weight = 0;
  double room = 1;
  for (int k = 0; k < components; ++k) {
    const Slot& slot = slots_[k];
    Pilot own = within(data, stretches[k], 0);
    if (own.min() == own.max() || !slot.allows(own.min()))
      own = within(data, stretches[k], kLeak / static_cast<double>(components));
    if (!slot.allows(own.min())) own = own.above(larger(slot.family->ends.lower, 0));
    for (const double value : start_of(*slot.family, own, slot.of(known))) values.push_back(value);
    weights.push_back(larger(stretches[k].upper - stretches[k].lower, 1e-3));
    const bool fixed = k + 1 < components && known.is_fixed(first_weight_ + k);
    (fixed ? room : free_weight) += fixed ? -known[first_weight_ + k] : weights[k];
  }
  for (int k = 0; k + 1 < components; ++k) values.push_back(weights[k] * room / free_weight);
  return values;
}

Values Mixture::start(const Pilot& data, const Known& known) const {
  return start_from(data, known, between(even_cuts(components)));
}

std::vector<Values> Mixture::more_starts(const Pilot& data, const Known& known) const {
  const Frame frame = frame_near(data, kNaN, known.trials);
  const Pilot places = data.transformed(
      [&](double x) { return axis() == Axis::count ? sqrt(x) : standardise(frame, x); });
  // Components that differ in their family, or in what is fixed, are tried in each other's places.
  const bool alike =
      std::all_of(slots_.begin(), slots_.end(),
                  [&](const Slot& slot) { return slot.family == slots_[0].family; }) &&
      std::all_of(known.fixed.begin(), known.fixed.end(), [](double x) { return std::isnan(x); });
  std::vector<Values> starts;
  for (Stretches& stretches : ways_to_share(places, components)) {
    for (int turn = 0; turn < (alike ? 1 : components == 2 ? 2 : 2 * components); ++turn) {
      starts.push_back(start_from(data, known, stretches));
      std::rotate(stretches.begin(), stretches.begin() + 1, stretches.end());
      if (turn + 1 == components) std::reverse(stretches.begin(), stretches.end());
    }
  }
  starts.erase(starts.begin());
  return starts;
}

}  // namespace fisherlik

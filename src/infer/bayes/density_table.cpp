#include "infer/bayes/density_table.h"

#include <map>

#include "base/threads.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

using Survey = std::map<double, double>;

constexpr double kUnderflow = -745;
constexpr std::size_t kMostPeaks = 12;
// Up to this many widths from a landmark, the survey is fine enough to see another peak.
constexpr double kFinelySurveyed = 1e6;
// A density this far below its peak, in the log, has ended.
constexpr double kEndedDrop = 1e8;
// A tail that falls at a lower rate than this, which rounding could give, has infinite mass.
constexpr double kLeastTailRate = 1e-7;
// A mean is infinite if a function still grows in a tail that holds this share of its size.
constexpr double kTailThatCounts = 1e-6;

// Looks ever more coarsely with distance from each landmark, and evenly where logs and logits lie.
Survey survey(const LogDensity& log_density, const Territory& territory) {
  Survey heights;
  const auto look = [&](double at) {
    if (at >= territory.lower && at <= territory.upper) heights[at] = log_density(at);
  };
  look(territory.lower);
  look(territory.upper);
  for (const double landmark : territory.landmarks) {
    look(landmark);
    double distance = territory.width / 8;
    while (distance < territory.upper - territory.lower) {
      look(landmark - distance);
      look(landmark + distance);
      distance *= distance < kFinelySurveyed * larger(territory.width, 1) ? 1.1 : 4;
    }
  }
  for (const double probe : territory.probes) look(probe);
  for (int k = -500; k <= 500 && !territory.power_tails; ++k) look(k * 0.02);
  return heights;
}

// Golden-section search, which needs neither smoothness nor finite neighbours.
double climb(const LogDensity& log_density, double low, double best, double high) {
  double at_best = log_density(best);
  for (int i = 0; i < 100; ++i) {
    const double trial = best + 0.382 * (high - best > best - low ? high - best : low - best);
    const double at_trial = log_density(trial);
    if (at_trial > at_best) {
      (trial > best ? low : high) = best;
      best = trial;
      at_best = at_trial;
    } else {
      (trial > best ? high : low) = trial;
    }
  }
  return best;
}

// The highest local maxima, as (height, place), highest first.
std::vector<std::pair<double, double>> find_peaks(const LogDensity& log_density,
                                                  const Survey& heights) {
  std::vector<std::array<double, 4>> rough;
  for (auto here = heights.begin(); here != heights.end(); ++here) {
    const auto left = here == heights.begin() ? here : std::prev(here);
    const auto right = std::next(here) == heights.end() ? here : std::next(here);
    if (here->second == -kInfinity || here->second < right->second) continue;
    if (left == here || here->second > left->second) {
      rough.push_back({here->second, left->first, here->first, right->first});
    }
  }
  std::sort(rough.rbegin(), rough.rend());
  rough.resize(std::min(rough.size(), kMostPeaks));
  std::vector<std::pair<double, double>> peaks;
  for (const auto& [height, low, middle, high] : rough) {
    const double place = climb(log_density, low, middle, high);
    peaks.emplace_back(log_density(place), place);
  }
  std::sort(peaks.rbegin(), peaks.rend());
  return peaks;
}

// Panels that widen away from a peak, starting at the peak's own width.
void add_ladder(std::vector<double>& breaks, const LogDensity& log_density, double peak, double top,
                const Territory& territory) {
  breaks.push_back(peak);
  for (const double end : {territory.lower, territory.upper}) {
    double step = std::copysign(smaller(territory.width, abs(end - peak)), end - peak);
    const double height = log_density(peak);
    for (int i = 0; i < 60 && log_density(peak + step) < height - 2; ++i) step /= 2;
    for (; step != 0 && abs(step) < abs(end - peak); step *= 3) {
      breaks.push_back(peak + step);
      if (log_density(peak + step) - top < kUnderflow) break;
    }
  }
}

// The mass past an open end, relative to exp(top), if the density goes on as it arrived.
double mass_beyond(const LogDensity& log_density, double end, double peak, double top, bool power) {
  const double height = log_density(end);
  // A tail that does not fall has infinite mass, however low it is.
  if (height - top < -kEndedDrop) return 0;
  const double distance = abs(end - peak);
  const double inward = power ? (peak - end) / 2 : std::copysign(4, -end);
  const double fall = log_density(end + inward) - height;
  const double rate = power ? (fall / kLogTwo - 1) / distance : fall / abs(inward);
  if (!((power ? rate * distance : rate) > kLeastTailRate)) return kInfinity;
  return exp(height - top) / rate;
}

}  // namespace

DensityTable tabulate_density(const LogDensity& log_density, const Territory& territory) {
  DensityTable table;
  const auto peaks = find_peaks(log_density, survey(log_density, territory));
  table.log_mass = peaks.empty() ? -kInfinity : peaks.front().first;
  if (!std::isfinite(table.log_mass)) return table;
  const double top = peaks.front().first;

  for (std::size_t side = 0; side < 2; ++side) {
    if (!territory.open[side]) continue;
    const double end = side == 0 ? territory.lower : territory.upper;
    table.beyond[side] =
        mass_beyond(log_density, end, territory.landmarks.front(), top, territory.power_tails);
  }
  std::vector<double> breaks{territory.lower, territory.upper};
  for (const auto& [height, place] : peaks) {
    if (height - top > kUnderflow) add_ladder(breaks, log_density, place, top, territory);
  }
  return table_over(breaks, table.beyond, log_density, top, {1e-12, 300, 1e-4});
}

DensityTable table_over(std::vector<double> breaks, const std::array<double, 2>& beyond,
                        const LogDensity& log_density, double top, const Refinement& refinement) {
  DensityTable table;
  double mass = table.log_mass = beyond[0] + beyond[1];
  if (mass == kInfinity) return table;
  std::sort(breaks.begin(), breaks.end());
  breaks.erase(std::unique(breaks.begin(), breaks.end()), breaks.end());

  Survey seen;
  const auto height_at = [&](double at) {
    check_interrupt();
    const auto [entry, fresh] = seen.try_emplace(at, 0);
    if (fresh) entry->second = log_density(std::clamp(at, breaks.front(), breaks.back())) - top;
    return entry->second;
  };
  auto panels = adaptive_panels([&](double at) { return exp(height_at(at)); }, breaks,
                                refinement.tolerance, refinement.most_splits);
  std::sort(panels.begin(), panels.end(),
            [](const auto& a, const auto& b) { return a.lower < b.lower; });
  double unresolved = 0;
  for (const auto& panel : panels) {
    mass += panel.integral;
    const bool hairline = panel.upper - panel.lower < 64 * kEpsilon * abs(panel.lower);
    unresolved += hairline ? panel.integral : panel.error;
  }
  table.log_mass = mass == kInfinity ? kInfinity : kNaN;
  if (!(unresolved < refinement.most_error * mass) || mass == kInfinity) return table;

  for (const auto& panel : panels) {
    table.breaks.push_back(panel.lower);
    for (const double node : quadrature_rule().nodes) {
      table.log_heights.push_back(height_at(panel.lower + (panel.upper - panel.lower) * node) -
                                  log(mass));
    }
  }
  table.breaks.push_back(breaks.back());
  table.beyond = {beyond[0] / mass, beyond[1] / mass};
  table.log_mass = top + log(mass);
  return table;
}

double DensityTable::log_density(double at) const {
  if (!(at >= breaks.front() && at <= breaks.back())) return -kInfinity;
  const auto panel = std::upper_bound(breaks.begin(), breaks.end() - 1, at) - breaks.begin() - 1;
  const double* heights = log_heights.data() + panel * kPanelNodes;
  const double fraction = (at - breaks[panel]) / (breaks[panel + 1] - breaks[panel]);
  const auto& nodes = quadrature_rule().nodes;
  const auto after = std::upper_bound(nodes.begin(), nodes.end() - 1, fraction) - nodes.begin();
  const double low = smaller(heights[after - 1], heights[after]);
  const double high = larger(heights[after - 1], heights[after]);
  // Panels of no weight are left unresolved, and a polynomial could swing wildly across those.
  const double smooth = interpolate_panel(heights, fraction);
  return smooth >= low - 0.1 && smooth <= high + 0.1 ? smooth : low;
}

double DensityTable::probability(double from, double to) const {
  if (!(to > from)) return 0;
  double total = (from == -kInfinity ? beyond[0] : 0) + (to == kInfinity ? beyond[1] : 0);
  std::vector<double> within(breaks.size());
  std::transform(breaks.begin(), breaks.end(), within.begin(),
                 [&](double at) { return std::clamp(at, from, to); });
  within.erase(std::unique(within.begin(), within.end()), within.end());
  const auto density = [this](double at) { return exp(log_density(at)); };
  for (const auto& panel : adaptive_panels(density, within, 1e-11, 20)) total += panel.integral;
  return smaller(total, 1);
}

std::vector<double> DensityTable::quantiles(const std::vector<double>& probabilities) const {
  // Each panel's mass is found once, and is added up from the nearer end so that tails keep their
  // digits.
  const std::size_t panels = breaks.size() - 1;
  std::vector<double> below(panels + 1, beyond[0]);
  std::vector<double> above(panels + 1, -beyond[1]);
  std::vector<double> masses(panels);
  for (std::size_t k = 0; k < panels; ++k)
    below[k + 1] = below[k] + (masses[k] = probability(breaks[k], breaks[k + 1]));
  for (std::size_t k = panels; k > 0; --k) above[k - 1] = above[k] - masses[k - 1];
  const auto quantile_at = [&](double share) {
    check_interrupt();
    const std::vector<double>& sums = share < 0.5 ? below : above;
    const double wanted = share < 0.5 ? share : share - 1;
    const auto k = std::lower_bound(sums.begin(), sums.end(), wanted) - sums.begin();
    if (k == 0) return beyond[0] > 0 ? -kInfinity : breaks.front();
    if (k > static_cast<std::ptrdiff_t>(panels)) return beyond[1] > 0 ? kInfinity : breaks.back();
    const auto excess = [&](double at) {
      return share < 0.5 ? sums[k - 1] + probability(breaks[k - 1], at) - wanted
                         : sums[k] - probability(at, breaks[k]) - wanted;
    };
    return narrow_root(excess, breaks[k - 1], sums[k - 1] - wanted, breaks[k], sums[k] - wanted,
                       1e-13 * (breaks[k] - breaks[k - 1]));
  };
  std::vector<double> places(probabilities.size());
  std::transform(probabilities.begin(), probabilities.end(), places.begin(), quantile_at);
  return places;
}

double DensityTable::expectation(const std::function<double(double)>& function) const {
  double total = 0;
  double magnitude = 0;
  for (std::size_t panel = 0; panel + 1 < breaks.size(); ++panel) {
    const double width = breaks[panel + 1] - breaks[panel];
    for (int k = 0; k < kPanelNodes; ++k) {
      const double weight =
          width * quadrature_rule().weights[k] * exp(log_heights[panel * kPanelNodes + k]);
      const double term =
          weight > 0 ? weight * function(breaks[panel] + width * quadrature_rule().nodes[k]) : 0;
      total += term;
      magnitude += abs(term);
    }
  }
  for (std::size_t side = 0; side < 2; ++side) {
    if (beyond[side] == 0) continue;
    const double at_end = function(side == 0 ? breaks.front() : breaks.back());
    const double inside = function(side == 0 ? breaks[1] : breaks[breaks.size() - 2]);
    const double tail = beyond[side] * at_end;
    const bool growing = !(abs(at_end) < 1.001 * abs(inside));
    total += growing && abs(tail) > kTailThatCounts * magnitude ? tail * kInfinity : tail;
  }
  return total;
}

}  // namespace fisherlik

#include "built/mode_search.h"

#include <algorithm>

namespace fisherlik {
namespace {

constexpr int kFirstPlaces = 96;
constexpr int kCloserPlaces = 17;
// Each closer look narrows the bracket eightfold, so this many reach the rounding of a double.
constexpr int kMostLooks = 18;
// A peak is resolved when its neighbours are within the first, and ends where it has fallen by the
// second.
constexpr double kResolved = 0.05;
constexpr double kFallOfWidth = 0.5;
// A mass function may take a time that grows with the count, so no count is tried long before it is
// needed: the first places go to a thousand, and the width doubles few times at once.
constexpr std::size_t kFirstCounts = 43;
constexpr int kCountDoublings = 3;
constexpr int kOtherDoublings = 24;

}  // namespace

Bulk bulk_by_search(const std::function<Values(const Values&)>& heights, Axis axis,
                    const Interval& ends) {
  const bool counts = axis == Axis::count;
  const auto allowed = [&](double y) {
    return std::clamp(counts ? std::round(y) : y, ends.lower, ends.upper);
  };
  const auto heights_at = [&](const Values& places) {
    Values found = heights(places);
    std::replace_if(
        found.begin(), found.end(), [](double x) { return !std::isfinite(x); }, -kInfinity);
    return found;
  };
  // As the inverse hyperbolic sine of the furthest place.
  const double reach = axis == Axis::log ? 7 : axis == Axis::logit ? 4.2 : 36;
  Values places;
  for (int k = 0; k < kFirstPlaces; ++k) {
    const double share = k / (kFirstPlaces - 1.0);
    places.push_back(allowed(counts ? ends.lower + expm1(reach * share * share)
                                    : std::sinh(reach * (2 * share - 1) * abs(2 * share - 1))));
  }
  for (std::size_t size = kFirstCounts; counts && size < places.size(); size += 4) {
    const Values found = heights_at({places.begin(), places.begin() + static_cast<long>(size)});
    const double highest = *std::max_element(found.begin(), found.end());
    if (highest > -kInfinity && found[size - 1] <= found[size - 2] && found[size - 1] < highest)
      places.resize(size);
  }
  double centre = 0;
  double top = -kInfinity;
  double gap = 1;
  for (int look = 0; look < kMostLooks; ++look) {
    places.erase(std::unique(places.begin(), places.end()), places.end());
    const Values found = heights_at(places);
    const std::size_t best = std::max_element(found.begin(), found.end()) - found.begin();
    const std::size_t low = best > 0 ? best - 1 : 0;
    const std::size_t high = std::min(best + 1, places.size() - 1);
    centre = places[best];
    top = found[best];
    const double from = places[low];
    gap = places[high] - from;
    if (top == -kInfinity || smaller(found[low], found[high]) > top - kResolved ||
        gap <= (counts ? 2 : 0))
      break;
    places.assign(1, centre);
    for (int k = 0; k < kCloserPlaces; ++k)
      places.push_back(allowed(from + gap * k / (kCloserPlaces - 1)));
    std::sort(places.begin(), places.end());
  }
  // The wider side counts, because the other may be cut off.
  const int doublings = counts ? kCountDoublings : kOtherDoublings;
  double width = larger(gap / 4, counts ? 1 : kSmallestNormal);
  for (int doubled = doublings; doubled == doublings && top > -kInfinity && width < 1e100;) {
    places.clear();
    for (int k = 0; k < 2 * doublings; ++k)
      places.push_back(allowed(centre + std::ldexp(k % 2 == 0 ? width : -width, k / 2)));
    const Values found = heights_at(places);
    const auto is_high = [&](int k) {
      return found[k] > top - kFallOfWidth && places[k] > ends.lower && places[k] < ends.upper;
    };
    for (doubled = 0; doubled < doublings && (is_high(2 * doubled) || is_high(2 * doubled + 1));)
      ++doubled;
    width = std::ldexp(width, doubled);
  }
  return {centre, width, ends.lower, ends.upper};
}

}  // namespace fisherlik

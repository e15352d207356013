#include "fit/shapes.h"

#include <algorithm>

#include "base/refusal.h"

namespace fisherlik {
namespace {

// A component needs this many rows for its centre and spread, and this many for each slope.
constexpr double kLeastComponentRows = 2.5;
constexpr double kRowsForEachSlope = 1.5;
// On fewer rows than this, a component is a chance cluster if it is this much narrower than the
// widest: the first within the others' bulk, and the second apart from them.
constexpr double kFewComponentRows = 10;
constexpr double kNarrowWithin = 0.3;
constexpr double kNarrowApart = 0.02;
// A climb that ends with a component this narrow was on its way to a spike on tied values.
constexpr double kCollapsedWidth = 1e-6;
// In rows, and in widths: a component that is empty, and two that are one.
constexpr double kEmptyComponent = 0.01;
constexpr double kSameComponent = 3e-3;
// Smith (1985): the theory needs a density that vanishes faster than the distance to its end.
constexpr double kNearEnd = 1e-7;

bool has_ranges(Role role) {
  return std::isfinite(ranges_of(role).of_peaks.upper) ||
         std::isfinite(ranges_of(role).of_peaks.lower);
}

}  // namespace

std::optional<Diagnosis> shape_corner(const Family& family, const Known& known,
                                      const CoordinateRange& range, const Frame& frame,
                                      const Evaluation& at) {
  for (int j = 0; j < family.size(); ++j) {
    const Role role = family.parameters[j].role;
    if (!has_ranges(role) || known.is_fixed(j)) continue;
    const Interval seen = range(j);
    const Interval of_peaks = ranges_of(role).of_peaks;
    if (seen.lower >= of_peaks.lower && seen.upper <= of_peaks.upper) continue;
    if (role == Role::threshold)
      return Diagnosis{Cause::unbounded, {{family.coordinate_name(j), frame.origin}}, at};
    if (role == Role::power)
      return Diagnosis{Cause::degenerate,
                       {{family.coordinate_name(j), 1}},
                       at,
                       "the values lie on a lattice, so "};
    const Interval searched = ranges_of(role).searched;
    return Diagnosis{Cause::degenerate,
                     {{family.coordinate_name(j),
                       std::round(seen.lower < of_peaks.lower ? searched.lower : searched.upper)}},
                     at};
  }
  return std::nullopt;
}

bool is_at_end_of_search(const Family& family, const Known& known, const CoordinateRange& range) {
  for (int j = 0; j < family.size(); ++j) {
    const Role role = family.parameters[j].role;
    if (!has_ranges(role) || known.is_fixed(j)) continue;
    const Interval seen = range(j);
    if (seen.lower <= ranges_of(role).searched.lower ||
        seen.upper >= ranges_of(role).searched.upper)
      return true;
  }
  return false;
}

bool ends_abruptly(const Family& family, const Known& known, const CoordinateRange& range,
                   const std::function<std::unique_ptr<Distribution>()>& law) {
  for (int j = 0; j < family.size(); ++j) {
    const Interval regular = ranges_of(family.parameters[j].role).regular;
    if (std::isinf(regular.lower)) continue;
    const Interval seen = range(j);
    if (seen.lower <= regular.lower || seen.upper >= regular.upper) return true;
  }
  if (family.threshold() < 0 || known.is_fixed(family.threshold())) return false;
  const auto member = law();
  const Bulk bulk = member->bulk();
  const double step = kNearEnd * bulk.width;
  return member->log_density(bulk.lowest + 2 * step).value -
             member->log_density(bulk.lowest + step).value <=
         kLogTwo;
}

std::optional<Diagnosis> component_corner(const Family& family, const Known& known,
                                          const std::vector<Component>& components, double rows,
                                          Index coefficients, bool failed, const Evaluation& at) {
  double widest = 0;
  for (const Component& one : components) widest = larger(widest, one.bulk.width);
  const double more_rows = kRowsForEachSlope * static_cast<double>(coefficients - 1);
  const Diagnosis redundant{Cause::level, {{"weight1"}}, at, "fewer components fit as well, so "};
  for (const Component& one : components) {
    const double own = one.weight * rows;
    if (one.spread < 0 || known.is_fixed(one.spread)) continue;
    const bool narrow = one.bulk.width < (one.isolated ? kNarrowApart : kNarrowWithin) * widest;
    if (own < kEmptyComponent && !narrow) return redundant;
    if (own < kLeastComponentRows + more_rows || (narrow && own < kFewComponentRows + more_rows) ||
        (failed && one.bulk.width < kCollapsedWidth * larger(widest, 1))) {
      return Diagnosis{Cause::unbounded,
                       {},
                       at,
                       "a component's " + quoted(family.coordinate_name(one.spread)) +
                           " lets it shrink to a spike on a handful of values, where "};
    }
  }
  for (std::size_t k = 0; failed && k < components.size(); ++k) {
    const Bulk& own = components[k].bulk;
    const auto is_same = [&](const Component& other) {
      return abs(other.bulk.centre - own.centre) + abs(other.bulk.width - own.width) <
             kSameComponent * own.width;
    };
    if (components[k].weight * rows < kEmptyComponent ||
        std::any_of(components.begin(), components.begin() + static_cast<Index>(k), is_same))
      return redundant;
  }
  return std::nullopt;
}

LadderPlan with_ends(LadderPlan plan, const Family& family) {
  plan.middle = family.first_rung;
  plan.ends_compete = {family.ladder_ends.low != nullptr, family.ladder_ends.high != nullptr};
  return plan;
}

std::string family_remedy(const Family& family, const Diagnosis& diagnosis) {
  if (diagnosis.cause == Cause::rising && diagnosis.ladder_end != 0) {
    return std::string("That limit is ") +
           (diagnosis.ladder_end < 0 ? family.ladder_ends.low : family.ladder_ends.high) +
           ". Use another family, or give " + quoted(family.coordinate_name(family.ladder_on)) +
           " in `fixed`.";
  }
  if (family.threshold() >= 0 &&
      (diagnosis.cause == Cause::unbounded || diagnosis.cause == Cause::degenerate))
    return "That is a spike on the least value. Collect more data, use the family with no "
           "threshold, or give a lower `threshold` in `fixed`.";
  const bool of_model = diagnosis.cause == Cause::unbounded || diagnosis.cause == Cause::rising ||
                        diagnosis.cause == Cause::level;
  if (family.components > 1 && of_model)
    return family.components > 2 ? "Use fewer components." : "Use one component by itself.";
  const auto to_gamma = [&](const Trend& trend) {
    return trend.name.rfind("power", 0) == 0 && trend.toward >= 2;
  };
  if (family.find(Role::power) >= 0 &&
      std::any_of(diagnosis.trends.begin(), diagnosis.trends.end(), to_gamma))
    return "That limit is the gamma family. Use it, or give `power` in `fixed`.";
  return "";
}

}  // namespace fisherlik

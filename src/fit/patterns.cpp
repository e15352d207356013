#include "fit/patterns.h"

#include <set>

namespace fisherlik {
namespace {

std::string any_free(const Family& family, const Known& known) {
  std::string names;
  for (int j = 0; j < family.size(); ++j) {
    if (!known.is_fixed(j)) append(names, " or ", quoted(family.parameters[j].name));
  }
  return names;
}

// Whether the free parameters can move all the mass to any one point.
bool can_collapse(const Family& family, const Known& known) {
  return family.spread >= 0 && !known.is_fixed(family.main) && !known.is_fixed(family.spread);
}

// Whether they can move all of it past any point.
bool can_escape(const Family& family, const Known& known) {
  return family.find(Role::lower_end) >= 0 ? can_collapse(family, known)
                                           : !known.is_fixed(family.main) && family.escapes[1];
}

std::size_t free_count(const Family& family, const Known& known) {
  std::size_t count = 0;
  for (int j = 0; j < family.size(); ++j) count += known.is_fixed(j) ? 0 : 1;
  return count;
}

// How many different ends these ranges have, counted no further than `most`.
std::size_t cut_points(const Ranges& ranges, std::size_t most) {
  std::set<double> ends;
  const auto note = [&](double end) {
    if (ends.size() < most) ends.insert(end);
  };
  std::for_each(ranges.above.x.begin(), ranges.above.x.end(), note);
  std::for_each(ranges.up_to.x.begin(), ranges.up_to.x.end(), note);
  for (const Bracket& bracket : ranges.between) {
    note(bracket.lower);
    note(bracket.upper);
  }
  return ends.size();
}

}  // namespace

std::string by_fixing(const Family& family, const Known& known) {
  return "give " + any_free(family, known) + " in `fixed`.";
}

Refusal no_spread(const Family& family, double value) {
  return no_maximum("every value of `x` is " + shown(value) +
                    ", so the likelihood grows without limit as the distribution narrows to that "
                    "point.\nCollect values that differ, or " +
                    by_fixing(family, {}));
}

void check_ends(const Family& family, const Known& known, const Interval& extremes) {
  Interval support{-kInfinity, kInfinity};
  if (const int j = family.find(Role::lower_end); j >= 0)
    support = {known[j], known[family.find(Role::upper_end)]};
  if (const int j = family.find(Role::tail_index); j >= 0 && known[j] != 0 && !family.is_built) {
    const double end = (family.axis() == Axis::linear ? known[family.main] : 0) -
                       known[family.find(Role::scale)] / known[j];
    (known[j] > 0 ? support.lower : support.upper) = end;
  }
  if (const int j = family.threshold(); j >= 0)
    support.lower = j == family.find(Role::onset) ? known[j] : std::nextafter(known[j], kInfinity);
  const bool below = extremes.lower < support.lower;
  if (!below && !(extremes.upper > support.upper)) return;
  throw bad_input("`fixed` ends the distribution at " +
                  shown(below ? support.lower : support.upper) + ", but `x` holds " +
                  shown(below ? extremes.lower : extremes.upper) +
                  ".\nFix values that cover the data, or leave them free.");
}

void check_pattern(const Family& family, const Known& known, const Sample& sample) {
  const Interval& extremes = sample.extremes;
  const bool counts = family.axis() == Axis::count;
  if (const auto& window = sample.window;
      counts && window && window->upper - larger(window->lower, -1) <= 1) {
    throw no_single_maximum(
        "`truncation` lets only one value be seen, so the data say nothing.\nWiden it.");
  }
  const bool all_right =
      extremes.lower == kInfinity && (!counts || family.support == Support::counts);
  const bool all_left = extremes.upper == -kInfinity && !counts;
  const bool uninformative = sample.exact_n == 0 && sample.censored.size() == 0;
  // With one free parameter the limit is a fit, and has a one-sided interval.
  const bool several = free_count(family, known) > 1;
  if (uninformative || ((all_right || all_left) && several && can_escape(family, known))) {
    throw no_maximum(
        std::string("every value of `x` is censored on the ") + (all_right ? "right" : "left") +
        ", so the likelihood keeps rising as the distribution moves past them all.\n"
        "Collect a value that is exact or bounded on its other side" +
        (uninformative ? "."
                       : ", or for a one-sided interval give every parameter but " +
                             quoted(family.parameters[family.main].name) + " in `fixed`."));
  }
  if (can_collapse(family, known) && extremes.upper <= extremes.lower &&
      !(family.has_atom && extremes.upper <= 0)) {
    if (sample.exact_n == sample.n) throw no_spread(family, extremes.lower);
    throw no_maximum("the one value " + shown(extremes.lower) +
                     " agrees with every observation, so the likelihood is highest as the "
                     "distribution narrows to "
                     "that point.\nCollect more exact values, or " +
                     by_fixing(family, known));
  }
  if (sample.exact_n == 0 &&
      cut_points(sample.censored, family.size()) < free_count(family, known)) {
    throw no_maximum(
        "the censoring splits `x` into too few classes, so the parameters cannot be "
        "identified.\nCollect finer data, or " +
        by_fixing(family, known));
  }
  if (const int j = family.find(Role::share); j >= 0 && !known.is_fixed(j) &&
                                              sample.least_entry >= 0 &&
                                              family.share_of != ShareOf::cured) {
    throw no_single_maximum(
        "no zero could have been seen, so " + quoted(family.parameters[j].name) +
        " cannot be identified.\nUse the family without it, and the same `truncation`.");
  }
  if ((counts || family.has_atom) && several && extremes.upper <= 0 &&
      sample.censored.above.x.empty() && sample.censored.between.empty()) {
    throw no_maximum("no value of `x` is known to be above 0, so " +
                     quoted(family.parameters[0].name) + " and " +
                     quoted(family.parameters[1].name) + " cannot be identified.\n" +
                     (family.support == Support::counts ? "Use the pois family, or "
                                                        : "Collect more data, or ") +
                     by_fixing(family, known));
  }
}

}  // namespace fisherlik

#include "fit/family_diagnosis.h"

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

std::string by_fixing(const Family& family, const Known& known) {
  return "give " + any_free(family, known) + " in `fixed`.";
}

// Whether the free parameters can move all the mass to any one point.
bool can_collapse(const Family& family, const Known& known) {
  return family.spread >= 0 && !known.is_fixed(family.main) && !known.is_fixed(family.spread);
}

// Whether they can move all of it past any point.
bool can_escape(const Family& family, const Known& known) {
  return family.find(Role::lower_end) >= 0 ? can_collapse(family, known)
                                           : !known.is_fixed(family.main);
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

Refusal too_extreme() {
  return bad_input(
      "the estimate or its likelihood is beyond the range of a double.\n"
      "Rescale `x`, or give `fixed` values that suit the data.");
}

Refusal not_settled(const Family& family) {
  return no_convergence("the search for the maximum did not settle.\nCheck that the " +
                        std::string(family.name) +
                        " family suits the data, or give `start` or `fixed` values.");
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
  if (const int j = family.find(Role::tail_index); j >= 0 && known[j] != 0) {
    const double end = (family.axis() == Axis::linear ? known[family.main] : 0) -
                       known[family.find(Role::scale)] / known[j];
    (known[j] > 0 ? support.lower : support.upper) = end;
  }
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
  const bool all_right =
      extremes.lower == kInfinity && (!counts || family.support == Support::counts);
  const bool all_left = extremes.upper == -kInfinity && !counts;
  const bool uninformative = sample.exact_n == 0 && sample.censored.size() == 0;
  if (uninformative || ((all_right || all_left) && can_escape(family, known))) {
    throw no_maximum(std::string("every value of `x` is censored on the ") +
                     (all_right ? "right" : "left") +
                     ", so the likelihood keeps rising as the distribution moves past them all.\n"
                     "A fit needs at least one value that is exact, or bounded on its other side.");
  }
  if (can_collapse(family, known) && extremes.upper <= extremes.lower) {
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
  if (const int j = family.find(Role::share);
      j >= 0 && !known.is_fixed(j) && sample.least_entry >= 0) {
    throw no_single_maximum(
        "no zero could have been seen, so " + quoted(family.parameters[j].name) +
        " cannot be identified.\nUse the pois family with the same `truncation`.");
  }
  if (counts && free_count(family, known) > 1 && extremes.upper <= 0 &&
      sample.censored.above.x.empty() && sample.censored.between.empty()) {
    throw no_maximum("no value of `x` is known to be above 0, so " +
                     quoted(family.parameters[0].name) + " and " +
                     quoted(family.parameters[1].name) +
                     " cannot be identified.\nUse the pois family, or " + by_fixing(family, known));
  }
}

Refusal no_peak_on_ladder(const FamilyModel& model, int rising_toward) {
  const Index last = model.size() - 1;
  const std::string name = quoted(model.name(last));
  const std::string trend = rising_toward < 0               ? "falls to -1"
                            : model.link(last).increasing() ? "grows"
                                                            : "falls toward 0";
  return no_maximum("the likelihood has no regular peak: it keeps rising as " + name + " " + trend +
                    ".\nCollect more data, use another family, or give " + name + " in `fixed`.");
}

Refusal no_peak_on_ridge(const FamilyModel& model, const Ridge& ridge) {
  Vector moves(model.size());
  for (Index k = 0; k < model.size(); ++k) {
    const double from = model.link_coordinate(k, ridge.first.point).value;
    const double to = model.link_coordinate(k, ridge.last.point).value;
    moves[k] = model.role(k) == Role::reciprocal ? log1p(to) - log1p(from) : to - from;
  }
  const double notable = smaller(2, moves.cwiseAbs().maxCoeff() / 4);
  std::string names;
  std::string trends;
  for (Index k = 0; k < model.size(); ++k) {
    if (abs(moves[k]) < notable) continue;
    const Link link = model.link(k);
    append(names, " and ", quoted(model.name(k)));
    append(trends, " and ",
           quoted(model.name(k)) + " goes to " +
               shown(link.to_user(moves[k] < 0 ? link.lowest : link.highest)));
  }
  const std::string remedy =
      ".\nUse another family, collect more data" +
      (model.size() > 1 ? ", or " + by_fixing(model.family(), model.known()) : ".");
  if (ridge.end == Ridge::End::level) {
    return no_single_maximum(
        names + " cannot be identified from these data: many values fit equally well" + remedy);
  }
  const bool ties = model.family().peaks_at_clusters && model.evidence().complete();
  return no_maximum(std::string(ties ? "so many values are tied that " : "") +
                    "the likelihood keeps rising as " + trends + remedy);
}

}  // namespace fisherlik

// Fitting, and the families themselves.
#include "base/threads.h"
#include "data/summary.h"
#include "exports.h"
#include "fit/fit_family.h"
#include "model/predictors.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

Rcpp::List facts_for_r(const Family& family) {
  constexpr std::array supports{"real",   "nonnegative", "positive",  "unit_interval",
                                "counts", "binary",      "successes", "levels"};
  constexpr std::array reductions{"none", "total", "extremes", "centred"};
  const auto flag = [](bool value) { return Rf_ScalarLogical(value ? 1 : 0); };
  Record entry(19);
  entry.add("name", to_r(std::vector{family.name})).add("title", to_r(std::vector{family.title}));
  entry.add("parameters", parameter_names(family, {}));
  entry.add("support", supports.at(static_cast<std::size_t>(family.support)));
  entry.add("reduction", reductions.at(static_cast<std::size_t>(family.reduction)));
  std::vector<std::string> predictors;
  std::vector<std::string> links;
  std::vector<std::string> like_main;
  for (const int place : family.has_regression ? predictor_places(family) : std::vector<int>{}) {
    predictors.push_back(family.coordinate_name(place));
    links.push_back(family.link_name(place));
  }
  like_main.reserve(family.like_main.size());
  for (const int place : family.like_main) like_main.push_back(family.coordinate_name(place));
  entry.add("predictors", to_r(predictors))
      .add("links", to_r(links))
      .add("like_main", to_r(like_main));
  entry.add("mean_is_main", flag(family.mean_is_main))
      .add("main_is_centred", flag(family.main_is_centred));
  // Whether a greater main predictor gives smaller values.
  const bool falls = family.main_is_parameter
                         ? family.main_sign < 0
                         : family.support == Support::counts &&
                               family.parameters[family.main].role == Role::probability;
  entry.add("main_falls", flag(falls))
      .add("has_atom", flag(family.has_atom))
      .add("components", family.components)
      .add("has_one_peak", flag(family.peaks != Peaks::several));
  entry.add("has_threshold", flag(family.threshold() >= 0))
      .add("may_never_end", flag(family.may_never_end()));
  // The end of each parameter's range at which the family is a simpler one.
  Rcpp::NumericVector edges(family.size(), NA_REAL);
  std::vector<std::string> limited_by_data;
  for (int j = 0; j < family.size(); ++j) {
    const Role role = family.parameters[j].role;
    if (role == Role::reciprocal || role == Role::share || role == Role::excess)
      edges[j] = role == Role::reciprocal ? kInfinity : 0;
    if (is_limited_by_data(role)) limited_by_data.emplace_back(family.parameters[j].name);
  }
  edges.names() = parameter_names(family, {});
  entry.add("edges", edges).add("limited_by_data", to_r(limited_by_data));
  Record cases(static_cast<R_xlen_t>(family.cases.size()));
  for (const Case& simpler : family.cases)
    cases.add(simpler.family,
              Record(1).add(family.parameters[simpler.place].name, simpler.value).list());
  return entry.add("cases", cases.list()).list();
}

}  // namespace

SEXP core_family_names() {
  std::vector<std::string> names;
  for (const auto& family : compiled_families()) names.push_back(family->name);
  return to_r(names);
}

SEXP core_family(SEXP description) {
  return refusing_in_r([&] { return facts_for_r(FamilyScope::family_for(description)); });
}

SEXP core_summarise(SEXP specification, SEXP data) {
  return refusing_in_r([&] {
    return to_r(summarise(family_of(specification), observations_of(specification, data)));
  });
}

SEXP core_merge(SEXP specification, SEXP summaries) {
  return refusing_in_r([&] {
    std::vector<Summary> parts(Rf_xlength(summaries));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i] = summary_from(VECTOR_ELT(summaries, static_cast<R_xlen_t>(i)));
    }
    return to_r(merge(family_of(specification), parts, known_of(specification).trials));
  });
}

SEXP core_fit_summary(SEXP specification, SEXP summary) {
  return refusing_in_r([&] {
    return fit_for_r(
        specification,
        fit_summary(family_of(specification), known_of(specification), summary_from(summary)),
        R_NilValue);
  });
}

SEXP core_fit(SEXP specification, SEXP data) {
  return refusing_in_r([&] {
    return fit_for_r(
        specification,
        fit_observations(family_of(specification), known_of(specification),
                         observations_of(specification, data), known_of(specification, "start")),
        data);
  });
}

// Fitting, and the families themselves.
#include "base/threads.h"
#include "data/summary.h"
#include "exports.h"
#include "fit/fit_family.h"
#include "model/predictors.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

const char* link_name(const Family& family, int place) {
  const Role role = family.parameters[place].role;
  if (role == Role::location || role == Role::cusp || role == Role::tail_index) return "identity";
  const bool share = role == Role::probability || role == Role::share ||
                     (place == family.main && family.axis() == Axis::logit);
  return share ? "logit" : "log";
}

}  // namespace

SEXP core_families() {
  constexpr std::array supports{"real",   "nonnegative", "positive", "unit_interval",
                                "counts", "binary",      "successes"};
  constexpr std::array reductions{"none", "total", "extremes", "centred"};
  Record table(static_cast<R_xlen_t>(all_families().size()));
  for (const auto& family : all_families()) {
    Record entry(10);
    entry.add("name", family->name).add("title", family->title);
    entry.add("parameters", parameter_names(*family, {}));
    entry.add("support", supports.at(static_cast<std::size_t>(family->support)));
    entry.add("reduction", reductions.at(static_cast<std::size_t>(family->reduction)));
    std::vector<std::string> predictors;
    std::vector<std::string> links;
    for (const int place :
         family->has_regression ? predictor_places(*family) : std::vector<int>{}) {
      predictors.push_back(family->coordinate_name(place));
      links.emplace_back(link_name(*family, place));
    }
    entry.add("predictors", Rcpp::wrap(predictors)).add("links", Rcpp::wrap(links));
    entry.add("mean_is_main", Rf_ScalarLogical(family->mean_is_main() ? 1 : 0));
    // The end of each parameter's range at which the family is a simpler one.
    Rcpp::NumericVector edges(family->size(), NA_REAL);
    if (const int j = family->find(Role::reciprocal); j >= 0) edges[j] = kInfinity;
    if (const int j = family->find(Role::share); j >= 0) edges[j] = 0;
    edges.names() = parameter_names(*family, {});
    entry.add("edges", edges);
    Record cases(static_cast<R_xlen_t>(family->cases.size()));
    for (const Case& simpler : family->cases)
      cases.add(simpler.family,
                Record(1).add(family->parameters[simpler.place].name, simpler.value).list());
    entry.add("cases", cases.list());
    table.add(family->name, entry.list());
  }
  return table.list();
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

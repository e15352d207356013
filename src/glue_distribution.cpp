// A family at given parameter values. The specification fixes all of them, and gives an `origin`
// in the support, near the values that will be asked about.
#include "bridge.h"
#include "families/member.h"
#include "math/threads.h"

using namespace fisherlik;

namespace {

Member member_from(SEXP specification) {
  return {family_of(specification), known_of(specification),
          Rf_asReal(field(specification, "origin"))};
}

template <class Function>
SEXP for_each_value(SEXP specification, SEXP values, Function function) {
  return refusing_in_r([&] {
    const Member member = member_from(specification);
    Vector results = vector_from(values);
    for_each_block(results.size(), results.size() + 1, [&](std::size_t i) {
      double& value = results[static_cast<Index>(i)];
      value = function(member, value);
    });
    return to_r(results);
  });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
void core_check_values(SEXP specification) {
  refusing_in_r([&] { check_known(family_of(specification), known_of(specification)); });
}

// The next three are for the law within `window`, a lower and an upper end.
// [[Rcpp::export(rng = false)]]
SEXP core_density(SEXP specification, SEXP x, const Rcpp::NumericVector& window) {
  return for_each_value(specification, x, [&](const Member& member, double value) {
    return member.density(value, {window[0], window[1]});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_cdf(SEXP specification, SEXP x, const Rcpp::NumericVector& window) {
  return for_each_value(specification, x, [&](const Member& member, double value) {
    return member.cdf(value, {window[0], window[1]});
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_quantile(SEXP specification, SEXP probabilities, const Rcpp::NumericVector& window) {
  return for_each_value(specification, probabilities,
                        [&](const Member& member, double probability) {
                          return member.quantile(probability, {window[0], window[1]});
                        });
}

// [[Rcpp::export]]
SEXP core_draw(SEXP specification, double count, const Rcpp::NumericVector& window) {
  return refusing_in_r([&] {
    const Member member = member_from(specification);
    Rcpp::NumericVector draws(static_cast<R_xlen_t>(count));
    for (R_xlen_t i = 0; i < draws.size(); ++i) {
      if (i % 256 == 255) check_interrupt();
      draws[i] = member.draw({window[0], window[1]});
    }
    return draws;
  });
}

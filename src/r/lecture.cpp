// The lecture's functions, recycled as dnorm() is.
#include <Rcpp/Lightest>

#include "exports.h"
#include "math/lecture.h"

using namespace fisherlik;

namespace {

// The result is as long as the longest argument, and has the attributes of the first such one.
template <class Function, class... Arguments>
Rcpp::NumericVector recycled(Function function, const Arguments&... arguments) {
  const R_xlen_t size = std::min({arguments.size()...}) == 0 ? 0 : std::max({arguments.size()...});
  Rcpp::NumericVector result(Rcpp::no_init(size));
  const auto apply = [&](auto... values) {
    return (std::isnan(values) || ...) ? (values + ...) : function(values...);
  };
  for (R_xlen_t i = 0; i < size; ++i) {
    result[i] = apply(arguments[arguments.size() == size ? i : i % arguments.size()]...);
  }
  for (SEXP argument : {SEXP(arguments)...}) {
    if (Rf_xlength(argument) != size) continue;
    SHALLOW_DUPLICATE_ATTRIB(result, argument);
    break;
  }
  return result;
}

}  // namespace

SEXP core_bernoulli_likelihood(const Rcpp::NumericVector& theta, const Rcpp::NumericVector& s,
                               const Rcpp::NumericVector& n, bool logged) {
  return recycled(logged ? bernoulli_log_likelihood : bernoulli_likelihood, theta, s, n);
}

SEXP core_logit(const Rcpp::NumericVector& theta) { return recycled(logit, theta); }

SEXP core_anti_logit(const Rcpp::NumericVector& eta) { return recycled(sigmoid<double>, eta); }

SEXP core_logistic_density(const Rcpp::NumericVector& eta) {
  return recycled(logistic_density, eta);
}

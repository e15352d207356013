// Fitting a log-likelihood written in R.
#include "exports.h"
#include "fit/fit_user.h"
#include "fit/user_landscape.h"
#include "r/bridge_user.h"

using namespace fisherlik;

namespace {

// `untraced` is why a tape was given up, or null.
SEXP fit_of_function(SEXP specification, int starts, const char* untraced) {
  const auto model = user_model_of(specification, untraced == nullptr ? Tracing::on : Tracing::off);
  std::vector<Fit> fits = fit_user(*model, starts);
  Matrix maxima(fits.size(), model->size() + 1);
  Index terms = 0;
  for (Index k = 0; k < maxima.rows(); ++k) {
    const Vector confirmed = model->confirmed_terms(fits[k].point);
    fits[k].log_likelihood = confirmed.sum();
    maxima.row(k) << fits[k].estimate.transpose(), fits[k].log_likelihood;
    if (k == 0) terms = confirmed.size();
  }
  Index kink = model->size();
  while (kink > 0 && !model->kinked(kink - 1)) --kink;
  Record record(kFitFields + 4);
  add_fit(record, fits.front(), to_r(fits.front().estimate));
  record.add("kink", static_cast<double>(kink)).add("maxima", to_r(maxima));
  record.add("nobs", terms > 1 ? static_cast<double>(terms) : NA_REAL);
  return record.add("untraced", untraced == nullptr ? R_NilValue : Rf_mkString(untraced)).list();
}

}  // namespace

SEXP core_has_minimum(SEXP specification) {
  return refusing_in_r([&] {
    const auto model = user_model_of(specification, Tracing::on);
    return Rcpp::wrap(UserLandscape(*model).has_minimum());
  });
}

// The highest maximum, and the estimates and heights of all that were found.
SEXP core_fit_user(SEXP specification, int starts) {
  return refusing_in_r([&] {
    try {
      return fit_of_function(specification, starts, nullptr);
    } catch (const TapeMismatch& mismatch) {
      return fit_of_function(specification, starts, mismatch.what());
    }
  });
}

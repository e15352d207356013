// Fitting a log-likelihood written in R.
#include "exports.h"
#include "fit/fit_user.h"
#include "fit/user_landscape.h"
#include "infer/laplace_error.h"
#include "infer/latent_errors.h"
#include "r/bridge_marginal.h"
#include "r/bridge_user.h"

using namespace fisherlik;

namespace {

void check_integrable(const LatentModel& model, SEXP likelihood) {
  if (const std::optional<int> idle = model.structure().idle) {
    throw bad_input(
        quoted(Rcpp::as<std::string>(in_r("latent_label")(likelihood, *idle + 1))) +
        " is in `random`, but `x` gives it no density, so its integral is infinite.\nAdd "
        "one, such as dnorm(u, 0, s, log = TRUE), or check its length in `start`.");
  }
  if (!model.mode_at(model.start())) {
    throw bad_input(
        "at `start`, `x` has no smooth peak in the variables in `random`, so they cannot be "
        "integrated out."
        "\nGive each a proper density with no kink, check the sign of `x`, or try another "
        "`start`.");
  }
}

// `untraced` is why a tape was given up, or null.
SEXP fit_of_function(SEXP specification, int starts, const char* untraced) {
  const auto model = user_model_of(specification, untraced == nullptr ? Tracing::on : Tracing::off);
  const auto* latent = dynamic_cast<const LatentModel*>(model.get());
  if (latent != nullptr) check_integrable(*latent, field(specification, "likelihood"));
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
  Record record(kFitFields + (latent != nullptr ? 7 : 5));
  add_fit(record, fits.front(), to_r(fits.front().estimate));
  record.add("kink", static_cast<double>(kink)).add("maxima", to_r(maxima));
  if (latent != nullptr) {
    record.add("modes", to_r(latent->mode_of_fit(fits.front().point).latent));
    record.add("integration", integration_name(latent->integration()));
  }
  record.add("seconds_for_limit", model->cost_of_limit() / 1e9);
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
      if (Rf_isNull(field(field(specification, "likelihood"), "latent")) == 0)
        throw untraced_latent(mismatch.what());
      return fit_of_function(specification, starts, mismatch.what());
    }
  });
}

// For the terms of a tape that was recorded at the estimates and the modes.
SEXP core_latent_errors(SEXP fit, SEXP handle, bool with_covariances) {
  return with_model_of(fit, [&](const Model& model) {
    const LatentErrors errors =
        latent_errors(dynamic_cast<const LatentModel&>(model), maximum_of(fit),
                      recording_of(handle).tape->graph(), with_covariances);
    return Record(2)
        .add("of_estimates", to_r(errors.of_estimates))
        .add("of_latent", to_r(errors.of_latent))
        .list();
  });
}

SEXP core_latent_laplace_error(SEXP fit) {
  return refusing_in_r([&] {
    return to_r(
        laplace_error(*latent_model_of(fit, true), *latent_model_of(fit, false), maximum_of(fit)));
  });
}

// Fitting a log-likelihood written in R.
#include "bridge_user.h"
#include "solve/diagnosis.h"
#include "solve/fit_user.h"

using namespace fisherlik;

namespace {

Vector start_of(const UserModel& model, SEXP specification) {
  Vector start = vector_from(field(field(specification, "likelihood"), "start"));
  for (Index j = 0; j < start.size(); ++j) start[j] = model.link(j).from_user(start[j]);
  return start;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_has_minimum(SEXP specification) {
  return refusing_in_r([&] {
    const auto model = user_model_of(specification);
    return Rcpp::wrap(has_minimum(*model, start_of(*model, specification)));
  });
}

// The highest maximum, the estimates and heights of all that were found, and the tape's own terms.
// [[Rcpp::export(rng = false)]]
SEXP core_fit_user(SEXP specification, int starts) {
  return refusing_in_r([&] {
    const auto model = user_model_of(specification);
    const Vector start = start_of(*model, specification);
    const std::vector<Fit> fits = fit_user(*model, start, starts);
    Matrix maxima(fits.size(), start.size() + 1);
    for (Index k = 0; k < maxima.rows(); ++k)
      maxima.row(k) << fits[k].estimate.transpose(), fits[k].log_likelihood;
    const Vector terms = model->terms(fits.front().point);
    Index kink = model->size();
    while (kink > 0 && !model->kinked(kink - 1)) --kink;
    Record record(kFitFields + 4);
    add_fit(record, fits.front(), to_r(fits.front().estimate));
    record.add("kink", static_cast<double>(kink))
        .add("maxima", to_r(maxima))
        .add("terms", to_r(terms));
    return record.add("terms_at", to_r(model->parameters_at(fits.front().point))).list();
  });
}

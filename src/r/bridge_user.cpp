#include "r/bridge_user.h"

#include "family/member.h"
#include "model/user_model.h"

namespace fisherlik {
namespace {

Refusal changed_function() {
  return bad_input(
      "the function no longer gives the fit's log-likelihood, so something that it reads has "
      "changed or gone.\nFit it again, and pass what it needs in `data`.");
}

void restore_fitted(WrittenModel& model, SEXP fit) {
  if (Rf_isNull(field(fit, "point")) != 0) return;
  model.set_kink(Rf_asInteger(field(fit, "kink")) - 1);
  const Vector point = maximum_of(fit);
  const double stored = Rf_asReal(field(fit, "loglik"));
  const Evaluation now = point.size() == model.size() ? model.at(point) : Evaluation{};
  const auto is_stored = [&](double value) {
    return abs(value - stored) <= 1e-7 * (1 + abs(stored)) + 100 * now.noise;
  };
  if (!now.finite() || !(is_stored(now.value) || is_stored(model.confirmed_terms(point).sum()))) {
    throw changed_function();
  }
  if (!model.traced()) model.forget_steps(&now.hessian);
  static_cast<void>(model.steadied(now));
  model.note_fitted_height(stored);
  model.set_fitted_point(point);
  restore_weight_type(model, fit);
  const Matrix maxima = matrix_from(in_r("maxima_of")(fit));
  for (Index k = 0; k < maxima.rows(); ++k) model.add_known_peak(maxima.row(k).head(model.size()));
}

std::shared_ptr<Tape> taken_from(SEXP handle) {
  return TYPEOF(handle) == EXTPTRSXP ? std::move(recording_of(handle).tape) : nullptr;
}

WrittenParameters parameters_of(SEXP likelihood) {
  const Rcpp::NumericVector start(field(likelihood, "start"));
  const Rcpp::NumericMatrix bounds(field(likelihood, "bounds"));
  const Rcpp::LogicalMatrix reachable(field(likelihood, "reachable"));
  WrittenParameters parameters{
      Rcpp::as<std::vector<std::string>>(start.names()), {}, vector_from(start)};
  for (int j = 0; j < start.size(); ++j) {
    parameters.links.push_back(link_between(bounds(j, 0), reachable(j, 0) != 0, bounds(j, 1),
                                            reachable(j, 1) != 0, start[j]));
  }
  return parameters;
}

}  // namespace

RowFunction row_function_of(SEXP specification) {
  return [&family = family_of(specification), trials = known_of(specification).trials](
             const std::array<double, 3>& values, double x, int piece) {
    return log_term(family, {values.begin(), values.begin() + family.size()}, trials, x,
                    static_cast<Piece>(piece))
        .fixed<3>();
  };
}

UserFunction function_of(SEXP likelihood, Tracing tracing) {
  UserFunction function;
  const bool untraced = tracing == Tracing::off || Rf_isNull(field(likelihood, "untraced")) == 0;
  function.terms = [likelihood, untraced, call = in_r("terms_or_nan")](const Vector& values) {
    check_interrupt();
    return vector_from(call(likelihood, to_r(values), untraced));
  };
  if (untraced) return function;
  function.record = [likelihood](const Vector& values) {
    return taken_from(Rcpp::RObject(in_r("record_tape")(likelihood, to_r(values))));
  };
  function.audit = [likelihood](const Vector& values, bool at_result) {
    const Rcpp::RObject fault = in_r("audit_fault")(likelihood, to_r(values), at_result);
    return fault.isNULL() ? std::nullopt : std::optional(Rcpp::as<std::string>(fault));
  };
  return function;
}

Refusal untraced_latent(const std::string& reason) {
  return bad_input(Rcpp::as<std::string>(in_r("untraced_latent_message")(reason)));
}

std::unique_ptr<LatentModel> latent_model_of(SEXP fit, bool force_laplace) {
  SEXP likelihood = field(fit, "likelihood");
  const bool fitted = Rf_isNull(field(fit, "point")) == 0;
  UserFunction function = function_of(likelihood, Tracing::on);
  WrittenParameters parameters = parameters_of(likelihood);
  const Vector latent =
      vector_from(fitted ? field(fit, "modes") : field(field(likelihood, "latent"), "start"));
  std::shared_ptr<Tape> tape = taken_from(field(fit, "tape"));
  if (!tape && fitted) {
    Vector values = maximum_of(fit);
    if (values.size() != parameters.start.size()) throw damaged_fit();
    for (Index j = 0; j < values.size(); ++j) values[j] = parameters.links[j].to_user(values[j]);
    tape = function.checked_record(joined(values, latent));
  }
  if (!tape) throw changed_function();
  return std::make_unique<LatentModel>(std::move(function), std::move(tape), std::move(parameters),
                                       latent, force_laplace);
}

std::unique_ptr<WrittenModel> user_model_of(SEXP fit, Tracing tracing) {
  SEXP likelihood = field(fit, "likelihood");
  SEXP weights = field(likelihood, "weights");
  std::unique_ptr<WrittenModel> model;
  if (SEXP latent = field(likelihood, "latent"); Rf_isNull(latent) == 0) {
    if (tracing == Tracing::off) throw untraced_latent("its record disagreed with a plain call");
    model = latent_model_of(fit, Rf_asLogical(field(latent, "laplace")) == 1);
  } else {
    model = std::make_unique<UserModel>(function_of(likelihood, tracing),
                                        taken_from(field(fit, "tape")), parameters_of(likelihood),
                                        Rf_isNull(weights) != 0 ? Vector() : vector_from(weights));
  }
  restore_fitted(*model, fit);
  return model;
}

}  // namespace fisherlik

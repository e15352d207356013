#include "r/bridge_user.h"

#include "family/member.h"

namespace fisherlik {
namespace {

void restore_fitted(UserModel& model, SEXP fit) {
  model.set_kink(Rf_asInteger(field(fit, "kink")) - 1);
  const Vector point = maximum_of(fit);
  const double stored = Rf_asReal(field(fit, "loglik"));
  const Evaluation now = point.size() == model.size() ? model.at(point) : Evaluation{};
  const auto is_stored = [&](double value) {
    return abs(value - stored) <= 1e-7 * (1 + abs(stored)) + 100 * now.noise;
  };
  if (!now.finite() || !(is_stored(now.value) || is_stored(model.confirmed_terms(point).sum()))) {
    throw bad_input(
        "the function no longer gives the fit's log-likelihood, so something that it reads has "
        "changed or gone.\nFit it again, and pass what it needs in `data`.");
  }
  if (!model.traced()) model.forget_steps(&now.hessian);
  static_cast<void>(model.steadied(now));
  model.spot_check_near(stored);
  const Matrix maxima = matrix_from(in_r("maxima_of")(fit));
  for (Index k = 0; k < maxima.rows(); ++k) model.add_known_peak(maxima.row(k).head(model.size()));
}

std::shared_ptr<Tape> taken_from(SEXP handle) {
  return TYPEOF(handle) == EXTPTRSXP ? std::move(*TapeHandle(handle)) : nullptr;
}

}  // namespace

RowFunction row_function_of(SEXP specification) {
  const auto name = Rcpp::as<std::string>(field(specification, "piece"));
  const Piece piece = name == "density" ? Piece::density
                      : name == "cdf"   ? Piece::cdf
                                        : Piece::survival;
  return [&family = family_of(specification), trials = known_of(specification).trials, piece](
             const std::array<double, 3>& values, double x) {
    return log_term(family, {values.begin(), values.begin() + family.size()}, trials, x, piece)
        .fixed<3>();
  };
}

std::optional<std::string> audit_in_r(SEXP likelihood, const Vector& parameters) {
  const Rcpp::RObject fault = in_r("audit_fault")(likelihood, to_r(parameters));
  return fault.isNULL() ? std::nullopt : std::optional(Rcpp::as<std::string>(fault));
}

std::unique_ptr<UserModel> user_model_of(SEXP fit, Tracing tracing) {
  SEXP likelihood = field(fit, "likelihood");
  UserFunction function;
  function.terms = [likelihood, call = in_r("terms_or_nan")](const Vector& values) {
    return vector_from(call(likelihood, to_r(values)));
  };
  if (tracing == Tracing::on && Rf_isNull(field(likelihood, "untraced"))) {
    function.record = [likelihood](const Vector& values) {
      return taken_from(Rcpp::RObject(in_r("record_tape")(likelihood, to_r(values))));
    };
    function.audit = [likelihood](const Vector& values) { return audit_in_r(likelihood, values); };
  }
  const Rcpp::NumericVector start(field(likelihood, "start"));
  const Rcpp::NumericMatrix bounds(field(likelihood, "bounds"));
  const Rcpp::LogicalMatrix reachable(field(likelihood, "reachable"));
  std::vector<Link> links;
  links.reserve(start.size());
  for (int j = 0; j < start.size(); ++j) {
    links.push_back(link_between(bounds(j, 0), reachable(j, 0) != 0, bounds(j, 1),
                                 reachable(j, 1) != 0, start[j]));
  }
  auto model = std::make_unique<UserModel>(function, taken_from(field(fit, "tape")),
                                           Rcpp::as<std::vector<std::string>>(start.names()), links,
                                           vector_from(start));
  if (!Rf_isNull(field(fit, "point"))) restore_fitted(*model, fit);
  return model;
}

}  // namespace fisherlik

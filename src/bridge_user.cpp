#include "bridge_user.h"

namespace fisherlik {
namespace {

void restore_fitted(UserModel& model, SEXP fit) {
  model.set_kink(Rf_asInteger(field(fit, "kink")) - 1);
  const Vector point = maximum_of(fit);
  const double stored = Rf_asReal(field(fit, "loglik"));
  const Evaluation now = point.size() == model.size() ? model.at(point) : Evaluation{};
  if (!now.finite() || abs(now.value - stored) > 1e-7 * (1 + abs(stored)) + 100 * now.noise) {
    throw bad_input(
        "the function no longer gives the fit's log-likelihood, so something that it reads has "
        "changed "
        "or gone.\nFit it again, and pass what it needs in `data`.");
  }
  if (!model.traced()) model.forget_steps(&now.hessian);
}

}  // namespace

std::unique_ptr<UserModel> user_model_of(SEXP fit) {
  const Rcpp::List callbacks = in_r("user_callbacks")(field(fit, "likelihood"), field(fit, "tape"));
  UserFunction function;
  function.terms = [call = Rcpp::Function(field(callbacks, "terms"))](const Vector& values) {
    return vector_from(call(to_r(values)));
  };
  if (!Rf_isNull(field(callbacks, "record"))) {
    function.record = [call = Rcpp::Function(field(callbacks, "record"))](
                          const Vector& values) -> std::shared_ptr<Tape> {
      const Rcpp::RObject handle = call(to_r(values));
      return TYPEOF(handle) == EXTPTRSXP ? std::move(*TapeHandle(handle)) : nullptr;
    };
  }
  SEXP likelihood = field(fit, "likelihood");
  const Rcpp::NumericVector start(field(likelihood, "start"));
  const Rcpp::NumericMatrix bounds(field(likelihood, "bounds"));
  const Rcpp::LogicalMatrix reachable(field(likelihood, "reachable"));
  std::vector<Link> links;
  links.reserve(start.size());
  for (int j = 0; j < start.size(); ++j) {
    links.push_back(link_between(bounds(j, 0), reachable(j, 0) != 0, bounds(j, 1),
                                 reachable(j, 1) != 0, start[j]));
  }
  auto model = std::make_unique<UserModel>(
      function, Rcpp::as<std::vector<std::string>>(start.names()), links);
  if (!Rf_isNull(field(fit, "point"))) restore_fitted(*model, fit);
  return model;
}

}  // namespace fisherlik

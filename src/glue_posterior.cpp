// The posterior of one parameter. R keeps its table as a plain list.
#include "bridge.h"
#include "solve/posterior.h"

using namespace fisherlik;

namespace {

Posterior posterior_from(SEXP stored) {
  const Vector link = vector_from(field(stored, "link"));
  const Vector beyond = vector_from(field(stored, "beyond"));
  return {{static_cast<Link::Shape>(link[0]), link[1], link[2]},
          {Rcpp::as<std::vector<double>>(field(stored, "breaks")),
           Rcpp::as<std::vector<double>>(field(stored, "log_heights")),
           {beyond[0], beyond[1]}}};
}

// Values outside the parameter's range go to the end that they are beyond.
double coordinate_of(const Link& link, double value) {
  const double way = link.increasing() ? 1 : -1;
  if (way * value <= way * link.to_user(-kInfinity)) return -kInfinity;
  return way * value >= way * link.to_user(kInfinity) ? kInfinity : link.from_user(value);
}

}  // namespace

// `prior` is a function of one value, "flat" or "jeffreys".
// [[Rcpp::export(rng = false)]]
SEXP core_posterior(SEXP fit, SEXP prior) {
  return refusing_in_r([&] {
    LogPrior log_prior;
    if (Rf_isFunction(prior) != 0) {
      log_prior = [call = Rcpp::Function(prior)](double value) {
        return Rcpp::as<double>(call(value));
      };
    } else if (Rcpp::as<std::string>(prior) == "flat") {
      log_prior = [](double) { return 0.0; };
    }
    const Posterior posterior = posterior_of(*model_of(fit), maximum_of(fit), log_prior);
    const Link& link = posterior.link;
    const DensityTable& table = posterior.table;
    const double median = link.to_user(table.quantile(0.5));
    const double spread = link.to_user(table.quantile(0.9)) - link.to_user(table.quantile(0.1));
    const double scale = abs(spread != 0 ? spread : link.factor);
    const auto reduced = [&](double at) { return (link.to_user(at) - median) / scale; };
    const double shift = table.expectation(reduced);
    const double variance =
        table.expectation([&](double at) { return std::pow(reduced(at) - shift, 2); });

    Record record(7);
    record.add(
        "link",
        to_r(std::array{static_cast<double>(link.shape), link.offset, link.factor}.data(), 3));
    record.add("breaks", Rcpp::wrap(table.breaks))
        .add("log_heights", Rcpp::wrap(table.log_heights));
    record.add("beyond", to_r(table.beyond.data(), 2));
    record.add("log_evidence", to_r(&posterior.log_evidence, 1));
    record.add("mean", median + scale * shift).add("sd", scale * sqrt(variance));
    return record.list();
  });
}

// [[Rcpp::export(rng = false)]]
double core_posterior_probability(SEXP stored, double lower, double upper) {
  const Posterior posterior = posterior_from(stored);
  const double from = coordinate_of(posterior.link, lower);
  const double to = coordinate_of(posterior.link, upper);
  return posterior.table.probability(smaller(from, to), larger(from, to));
}

// [[Rcpp::export(rng = false)]]
SEXP core_posterior_quantile(SEXP stored, SEXP probabilities) {
  const Posterior posterior = posterior_from(stored);
  return to_r(Vector(vector_from(probabilities).unaryExpr([&](double probability) {
    return posterior.link.to_user(
        posterior.table.quantile(posterior.link.increasing() ? probability : 1 - probability));
  })));
}

// [[Rcpp::export(rng = false)]]
SEXP core_posterior_density(SEXP stored, SEXP values) {
  const Posterior posterior = posterior_from(stored);
  return to_r(Vector(vector_from(values).unaryExpr([&](double value) {
    const double at = coordinate_of(posterior.link, value);
    return exp(posterior.table.log_density(at)) / abs(posterior.link.slope(at));
  })));
}

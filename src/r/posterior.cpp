// Posteriors. R keeps the table of each marginal density as a plain list.
#include "exports.h"
#include "infer/bayes/importance.h"
#include "infer/bayes/nested.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

Marginal marginal_from(SEXP stored) {
  const Vector link = vector_from(field(stored, "link"));
  const Vector beyond = vector_from(field(stored, "beyond"));
  return {{static_cast<Link::Shape>(link[0]), link[1], link[2]},
          {Rcpp::as<std::vector<double>>(field(stored, "breaks")),
           Rcpp::as<std::vector<double>>(field(stored, "log_heights")),
           {beyond[0], beyond[1]}}};
}

Rcpp::List marginal_for_r(const Marginal& marginal, bool nested) {
  const Link& link = marginal.link;
  const DensityTable& table = marginal.table;
  const double median = link.to_user(table.quantile(0.5));
  const double spread = link.to_user(table.quantile(0.9)) - link.to_user(table.quantile(0.1));
  const double scale = abs(spread != 0 ? spread : link.factor);
  const auto reduced = [&](double at) { return (link.to_user(at) - median) / scale; };
  const double shift = table.expectation(reduced);
  const double variance =
      table.expectation([&](double at) { return std::pow(reduced(at) - shift, 2); });

  // A variance so far above the spread comes from where a nested table was cut off.
  Record record(6);
  record.add("link",
             to_r(std::array{static_cast<double>(link.shape), link.offset, link.factor}.data(), 3));
  record.add("breaks", Rcpp::wrap(table.breaks)).add("log_heights", Rcpp::wrap(table.log_heights));
  record.add("beyond", to_r(table.beyond.data(), 2));
  return record.add("mean", median + scale * shift)
      .add("sd",
           std::isnan(variance) || (nested && variance > 1e16) ? kInfinity : scale * sqrt(variance))
      .list();
}

Prior prior_from(SEXP prior) {
  if (Rf_isFunction(prior) == 0)
    return {Rcpp::as<std::string>(prior) == "flat" ? Prior::Kind::flat : Prior::Kind::jeffreys, {}};
  return {Prior::Kind::given, [call = Rcpp::Function(prior)](const Vector& values, bool matters) {
            return Rcpp::as<double>(call(to_r(values), matters));
          }};
}

double evidence_given(double log_mass, const Joint& joint) {
  const double of_prior = log_prior_mass(joint);
  return std::isfinite(of_prior) ? log_mass - of_prior : kNaN;
}

// Values outside the parameter's range go to the end that they are beyond.
double coordinate_of(const Link& link, double value) {
  const double way = link.increasing() ? 1 : -1;
  if (way * value <= way * link.to_user(-kInfinity)) return -kInfinity;
  return way * value >= way * link.to_user(kInfinity) ? kInfinity : link.from_user(value);
}

}  // namespace

// `prior` is a function of the vector of parameters, "flat" or "jeffreys".
SEXP core_posterior(SEXP fit, SEXP prior) {
  return with_model_of(fit, [&](const Model& model) {
    Posterior posterior;
    if (model.size() == 1) {
      posterior = posterior_of_one(model, maximum_of(fit), prior_from(prior));
    } else {
      const Joint joint(model, maximum_of(fit), prior_from(prior));
      posterior = posterior_by_quadrature(joint);
      posterior.log_evidence = evidence_given(posterior.log_evidence, joint);
    }
    Record tables(model.size());
    for (Index j = 0; j < model.size(); ++j)
      tables.add(model.name(j).c_str(), marginal_for_r(posterior.marginals[j], model.size() > 1));
    return Record(2)
        .add("tables", tables.list())
        .add("log_evidence", to_r(&posterior.log_evidence, 1))
        .list();
  });
}

// With `whole`, it first checks that the posterior is proper, and then finds the evidence.
SEXP core_posterior_sample(SEXP fit, SEXP prior, int count, bool whole) {
  return with_model_of(fit, [&](const Model& model) {
    const Joint joint(model, maximum_of(fit), prior_from(prior));
    if (whole) {
      Chart chart = joint.chart(false);
      const JointLogDensity log_density = [&](const Vector& at) {
        return joint.on_chart(chart, at);
      };
      chart.find_support(log_density);
      if (const std::optional<Index> j = unconfined(log_density, chart))
        throw improper_in(model.name(*j));
    }
    const Weighted sample = sample_posterior(joint, count);
    const double evidence = whole ? evidence_given(sample.log_mass, joint) : kNaN;
    Record record(3);
    record.add("draws", to_r(sample.draws)).add("weights", to_r(sample.weights));
    return record.add("log_evidence", to_r(&evidence, 1)).list();
  });
}

double core_posterior_probability(SEXP stored, double lower, double upper) {
  const Marginal marginal = marginal_from(stored);
  const double from = coordinate_of(marginal.link, lower);
  const double to = coordinate_of(marginal.link, upper);
  return marginal.table.probability(smaller(from, to), larger(from, to));
}

SEXP core_posterior_quantile(SEXP stored, SEXP probabilities) {
  const Marginal marginal = marginal_from(stored);
  auto values = Rcpp::as<std::vector<double>>(probabilities);
  for (double& share : values) share = marginal.link.increasing() ? share : 1 - share;
  values = marginal.table.quantiles(values);
  for (double& value : values) value = marginal.link.to_user(value);
  return to_r(values.data(), values.size());
}

SEXP core_posterior_density(SEXP stored, SEXP values) {
  const Marginal marginal = marginal_from(stored);
  return to_r(Vector(vector_from(values).unaryExpr([&](double value) {
    const double at = coordinate_of(marginal.link, value);
    return exp(marginal.table.log_density(at)) / abs(marginal.link.slope(at));
  })));
}

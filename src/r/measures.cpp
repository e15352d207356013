// What is read off a sample's fitted law, or off the average of several.
#include "base/threads.h"
#include "exports.h"
#include "fit/errors.h"
#include "infer/averaging.h"
#include "infer/predictions.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

Refusal lost_profile(const std::string& family) {
  return no_convergence("the profile of `" + family + "` could not be followed.\nLeave that row " +
                        "out of the ranking, like subset(ranking, family != \"" + family + "\").");
}

}  // namespace

SEXP core_quantile_error(SEXP fit, double probability, const Rcpp::NumericVector& window) {
  return refusing_in_r([&] {
    const auto model = family_model_of(fit);
    const Evaluation maximum = model->at(maximum_of(fit));
    const MovingLaw law = law_of_sample(*model, {window[0], window[1]});
    const QuantileTarget target(law, probability);
    const Evaluation quantile = target.at(maximum.point);
    return to_r(
        Vector(Errors(*model, maximum).of(quantile.gradient) * target.slope(quantile.value)));
  });
}

// Columns of estimates and of limits. Those are NA if the `level` is.
SEXP core_measure(SEXP fit, const std::string& what, const Rcpp::NumericVector& at,
                  const Rcpp::NumericVector& window, double level, const std::string& method) {
  return refusing_in_r([&] {
    const auto model = family_model_of(fit);
    const Vector point = maximum_of(fit);
    const MovingLaw law = law_of_sample(*model, {window[0], window[1]});
    const Measure measure = Measure::named(what, model->family()).value();
    const Link link = measure.link(law.frame);
    std::optional<Errors> errors;
    std::optional<Inversion> inversion;
    if (!std::isnan(level) && method == "wald") errors.emplace(*model, model->at(point));
    if (!std::isnan(level) && !errors) inversion.emplace(*model, point, test_kind_of(method));
    Matrix table = Matrix::Constant(at.size(), 3, kNaN);
    Progress progress("Profiling", at.size());
    for (Index k = 0; k < table.rows(); ++k) {
      progress.reach(k);
      const Evaluation centre = law.at(point, measure, at[k]);
      table(k, 0) = link.to_user(centre.value);
      if (inversion) {
        table.row(k).tail(2) << measure_limit(law, *inversion, measure, at[k], -goal_for(level)),
            measure_limit(law, *inversion, measure, at[k], goal_for(level));
      } else if (errors && centre.finite()) {
        const double margin = goal_for(level) * errors->of(centre.gradient).norm();
        table.row(k).tail(2) = limits_for_user(link, centre.value - margin, centre.value + margin);
      }
    }
    return to_r(table);
  });
}

// The same for the average of `fits`, the best first: its `quantiles`, or else its cumulative
// hazards.
SEXP core_average(const Rcpp::List& fits, const Rcpp::NumericVector& weights, bool quantiles,
                  const Rcpp::NumericVector& at, const Rcpp::NumericVector& window, bool rounded,
                  double level) {
  return refusing_in_r([&] {
    AverageOfFits average({window[0], window[1]}, rounded);
    for (R_xlen_t k = 0; k < fits.size(); ++k)
      average.add(family_model_of(fits[k]), maximum_of(fits[k]), weights[k]);
    Matrix table = Matrix::Constant(at.size(), 3, kNaN);
    Progress progress("Profiling", at.size());
    for (Index k = 0; k < table.rows(); ++k) {
      progress.reach(k);
      table(k, 0) = quantiles ? average.quantile(at[k]) : average.cumulative_hazard(at[k]);
      for (Index side = 1; side < 3 && !std::isnan(level); ++side) {
        const double goal = (side == 1 ? -1 : 1) * goal_for(level);
        table(k, side) = quantiles ? average.quantile_limit(at[k], goal)
                                   : average.cumulative_hazard_limit(at[k], goal);
        if (!std::isnan(table(k, side))) continue;
        const Rcpp::CharacterVector names = fits.names();
        throw lost_profile(std::string(names[static_cast<R_xlen_t>(average.lost())]));
      }
    }
    return to_r(table);
  });
}

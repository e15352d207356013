// Fitting a regression, and what it says of each row.
#include "exports.h"
#include "fit/fit_regression.h"
#include "model/prediction.h"
#include "optim/trust_region.h"
#include "r/bridge_regression.h"
#include "r/bridge_source.h"

using namespace fisherlik;

SEXP core_fit_regression(SEXP specification, SEXP rows) {
  return refusing_in_r([&] {
    const auto [model, fit] = fit_regression(regression_of(
        family_of(specification), known_of(specification), formulas_of(rows),
        response_of(specification, rows), Rf_asLogical(field(specification, "firth")) == 1,
        elsewhere_of(specification)));
    const Predictors& predictors = model.predictors();
    Record record(kFitFields + 3);
    add_fit(record, fit, to_r(fit.estimate));
    record.add("nobs", model.response().size()).add("bases", bases_for_r(predictors));
    return record.add("frame", to_r(predictors.frame())).list();
  });
}

// A column of estimates. With a `level`, also their standard errors and Wald limits.
SEXP core_predict(SEXP fit, SEXP rows, const std::string& what, double probability, double level) {
  return refusing_in_r([&] {
    const Predictors predictors = predictors_of(fit, rows);
    const Prediction prediction(predictors, what, probability);
    const Link& link = prediction.link();
    const Vector point = maximum_of(fit);
    const Vector trials = vector_from(field(rows, "sizes"));
    std::optional<LocalModel> local;
    if (!std::isnan(level)) {
      const auto model = model_of(fit);
      local.emplace(model->curvature_at(point), model->box());
    }
    const double goal = goal_for(level);
    Matrix results = Matrix::Constant(static_cast<Index>(predictors.rows()), local ? 4 : 1, kNaN);
    const Strips strips{predictors.rows()};
    Progress progress("Predicting", strips.count());
    Workspace work;
    for (std::size_t strip = 0; strip < strips.count(); ++strip) {
      progress.reach(strip);
      predictors.place(point, strip, work);
      for_each_block(work.rows.size, what == "quantile" ? 2 : kStripRows + 1, [&](std::size_t i) {
        const auto row = static_cast<Index>(work.first_row + i);
        const Term term = prediction.at(work.coordinates(i), trials[row % trials.size()]);
        results(row, 0) = link.to_user(term.value);
        if (!local || !local->whitener || !std::isfinite(results(row, 0))) return;
        const double error = transpose_times(*local->whitener,
                                             local->restrict(predictors.gradient_of(term, work, i)))
                                 .norm();
        const auto limit = [&](double way) {
          return link.to_user(
              std::clamp(term.value + (link.increasing() ? way : -way) * goal * error, link.lowest,
                         link.highest));
        };
        results.row(row).tail(3) << error * abs(link.slope(term.value)), limit(-1), limit(1);
      });
    }
    return to_r(results);
  });
}

SEXP core_prediction_limits(SEXP fit, SEXP rows, const std::string& what, double probability,
                            double level, const std::string& method) {
  return refusing_in_r([&] {
    const auto model = model_of(fit);
    const Predictors predictors = predictors_of(fit, rows);
    const Prediction prediction(predictors, what, probability);
    const Link& link = prediction.link();
    Inversion inversion(*model, maximum_of(fit), test_kind_of(method));
    Matrix limits(predictors.rows(), 2);
    Progress progress("Profiling", predictors.rows());
    for (Index row = 0; row < limits.rows(); ++row) {
      progress.reach(row);
      const PredictionTarget target(predictors, prediction, row);
      for (const double way : {-1.0, 1.0}) {
        const double found = inversion.limit(target, way * goal_for(level),
                                             link.shape == Link::Shape::identity ? 1e100 : 690);
        limits(row, (way < 0) == link.increasing() ? 0 : 1) =
            link.to_user(std::clamp(found, link.lowest, link.highest));
      }
    }
    return to_r(limits);
  });
}

// Each row's share of the information about its own main predictor.
SEXP core_leverages(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = regression_model_of(fit);
    const Vector point = maximum_of(fit);
    const LocalModel local(model->curvature_at(point), model->box());
    const int main = model->family().main;
    Vector leverages = Vector::Constant(static_cast<Index>(model->predictors().rows()), kNaN);
    model->for_each_strip(point, [&](const Workspace& work, const StripTerms& terms) {
      for (std::size_t i = 0; local.whitener && i < work.rows.size; ++i) {
        const Vector row = model->predictors().gradient_of(Term::variable(0, main), work, i);
        leverages[static_cast<Index>(work.first_row + i)] =
            -term_at(terms, work, i).curvature(main, main) *
            model->response().weight(work.first_row + i) *
            transpose_times(*local.whitener, local.restrict(row)).squaredNorm();
      }
    });
    return to_r(leverages);
  });
}

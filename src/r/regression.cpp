// Fitting a regression, and what it says of each row.
#include "exports.h"
#include "fit/fit_regression.h"
#include "fit/separation.h"
#include "infer/new_values.h"
#include "infer/predictions.h"
#include "optim/trust_region.h"
#include "r/bridge_regression.h"
#include "r/bridge_source.h"

using namespace fisherlik;

namespace {

RegressionFit fit_naming_levels(SEXP specification, SEXP rows) {
  try {
    return fit_regression(regression_of(family_of(specification), known_of(specification),
                                        formulas_of(rows), response_of(specification, rows),
                                        Rf_asLogical(field(specification, "firth")) == 1,
                                        elsewhere_of(specification)),
                          Rf_asLogical(field(specification, "limit")) == 1);
  } catch (const Separated& separated) {
    throw naming_levels(separated, specification);
  }
}

}  // namespace

SEXP core_fit_regression(SEXP specification, SEXP rows) {
  return refusing_in_r([&] {
    const auto [model, fit] = fit_naming_levels(specification, rows);
    const Predictors& predictors = model.predictors();
    Record record(kFitFields + 4);
    add_fit(record, fit, to_r(fit.estimate));
    record.add("nobs", model.response().size()).add("bases", bases_for_r(predictors));
    const std::optional<Rein>& rein = model.rein();
    record.add("rein", rein ? SEXP(Record(2)
                                       .add("strength", rein->strength)
                                       .add("to_orthonormal", to_r(rein->to_orthonormal))
                                       .list())
                            : R_NilValue);
    return record.add("frame", to_r(predictors.frame())).list();
  });
}

// A column of estimates. With a `level`, also their standard errors and Wald limits.
SEXP core_predict(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level) {
  return refusing_in_r([&] {
    const Predictors predictors = predictors_of(fit, rows, what != "(link)");
    const bool plain = std::isnan(level) && Rf_isNull(field(fit, "rein")) != 0;
    const auto model = plain ? nullptr : regression_model_of(fit);
    const Prediction prediction = prediction_of(predictors, rows, what, at);
    return to_r(wald_predictions(prediction, maximum_of(fit), model.get(), goal_for(level)));
  });
}

SEXP core_prediction_limits(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level,
                            const std::string& method) {
  return refusing_in_r([&] {
    const auto model = regression_model_of(fit);
    const Predictors predictors = predictors_of(fit, rows, what != "(link)");
    const Prediction prediction = prediction_of(predictors, rows, what, at);
    return to_r(profile_predictions(prediction, maximum_of(fit), *model, *model,
                                    test_kind_of(method), goal_for(level)));
  });
}

SEXP core_new_value_limits(SEXP fit, SEXP rows, double level) {
  return refusing_in_r([&] {
    return to_r(new_value_limits(predictors_of(fit, rows), vector_from(field(rows, "sizes")),
                                 maximum_of(fit), *regression_model_of(fit), level));
  });
}

// Each row's share of the information about its own main predictor.
SEXP core_leverages(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = regression_model_of(fit);
    const Vector point = maximum_of(fit);
    const LocalModel local(model->unreined(model->curvature_at(point)), model->box());
    const int main = model->family().main;
    Vector leverages = Vector::Constant(static_cast<Index>(model->predictors().rows()), kNaN);
    model->for_each_strip(point, [&](const Workspace& work, const StripTerms& terms) {
      for (std::size_t i = 0; local.whitener && i < work.rows.size; ++i) {
        const Vector row = model->predictors().gradient_of(Term::variable(0, main), work, i);
        leverages[static_cast<Index>(work.first_row + i)] =
            -term_at(terms, work, i).curvature(main, main) *
            model->response().weight(work.first_row + i) * local.whitened(row).squaredNorm();
      }
    });
    return to_r(leverages);
  });
}

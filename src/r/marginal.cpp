// Fitting a model with random effects, and what it says of its groups and rows.
#include "exports.h"
#include "fit/fit_marginal.h"
#include "fit/fit_regression.h"
#include "infer/laplace_error.h"
#include "infer/level_errors.h"
#include "infer/predictions.h"
#include "r/bridge_marginal.h"

using namespace fisherlik;

namespace {

// A list with what each term gives.
template <class Function>
Rcpp::List for_each_term(const MarginalModel& model, Function function) {
  const std::vector<EffectTerm>& terms = model.effects().terms();
  Rcpp::List list(terms.size());
  for (R_xlen_t k = 0; k < list.size(); ++k) SET_VECTOR_ELT(list, k, function(terms[k]));
  return list;
}

// From a level's variables of variance 1 to its effects in the user's units.
Matrix user_loadings(const EffectTerm& term, const Vector& point) {
  const Matrix loadings = term.loadings(point);
  return term.unit() * (term.has_matrix() ? product(term.basis().matrix, loadings)
                                          : Matrix(term.basis().matrix * loadings(0, 0)));
}

// What a worker needs to rebuild the same coordinates.
void add_coordinates(Record& record, const MarginalModel& model) {
  record.add("bases", bases_for_r(model.fixed().predictors()))
      .add("frame", to_r(model.fixed().predictors().frame()));
  record.add("effect_bases", for_each_term(model, [](const EffectTerm& term) {
               return basis_for_r(term.basis());
             }));
}

void share_out(MarginalModel& model, SEXP sharer) {
  Record record(3);
  add_coordinates(record, model);
  model.share_out([ask = Rcpp::Function(Rcpp::Function(sharer)(record.list()))](const Vector& point,
                                                                                int fineness) {
    const Vector packed = vector_from(ask(to_r(point), fineness));
    const Index size = point.size();
    return Evaluation{point, packed[0], packed.segment(2, size),
                      Eigen::Map<const Matrix>(packed.data() + 2 + size, size, size), packed[1]};
  });
}

}  // namespace

// `sharer` is NULL, or takes the model's coordinates and gives a function that evaluates it.
SEXP core_fit_marginal(SEXP specification, SEXP rows, SEXP sharer) {
  return refusing_in_r([&] {
    const auto fixed = std::make_shared<const RegressionModel>(
        regression_of(family_of(specification), known_of(specification), formulas_of(rows),
                      response_of(specification, rows), false));
    MarginalOptions options = marginal_options_of(specification);
    options.fineness = 0;
    MarginalModel model(fixed, terms_for(*fixed, effect_formulas_of(rows)), options);
    if (Rf_isNull(sharer) == 0) share_out(model, sharer);
    Fit fit;
    try {
      fit = fit_marginal(model);
    } catch (const Separated& separated) {
      throw naming_levels(separated, specification);
    }
    const Mode mode = model.mode_of_fit(fit.point);
    Record record(kFitFields + 9);
    add_fit(record, fit, to_r(fit.estimate));
    add_coordinates(record, model);
    record.add("nobs", fixed->response().size()).add("modes", to_r(mode.effects));
    record.add("integration", integration_name(model.integration()))
        .add("fineness", model.options().fineness);
    record.add("effect_loadings", for_each_term(model, [&](const EffectTerm& term) {
                 return to_r(user_loadings(term, fit.point));
               }));
    record.add("effect_values", for_each_term(model, [&](const EffectTerm& term) {
                 const Eigen::Map<const Matrix> own(mode.effects.data() + term.first_effect,
                                                    term.width(), term.formula().levels);
                 return to_r(Matrix(product(user_loadings(term, fit.point), own).transpose()));
               }));
    return record.list();
  });
}

// For some rows at the fit's point: the modes, and packed together the value, its noise, the
// gradient and the Hessian.
SEXP core_marginal_part(SEXP fit, SEXP rows) {
  return refusing_in_r([&] {
    const Vector point = maximum_of(fit);
    const auto model = marginal_model_for(fit, rows);
    const Evaluation here = model->curvature_at(point);
    Vector packed = Vector::Constant(2 + point.size() * (point.size() + 1), kNaN);
    if (here.finite())
      packed << here.value, here.noise, here.gradient,
          Eigen::Map<const Vector>(here.hessian.data(), here.hessian.size());
    return Record(2).add("packed", to_r(packed)).add("modes", to_r(model->last_effects())).list();
  });
}

// The score in the fit's coordinates.
SEXP core_marginal_score(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    const Vector point = maximum_of(fit);
    const Evaluation here =
        model->integration() == Integration::quadrature ? model->at(point) : model->slope_at(point);
    return to_r(here.finite() ? here.gradient : Vector::Constant(point.size(), kNaN));
  });
}

// The change in each of the user's parameters that a unit of score in each coordinate would make.
SEXP core_marginal_influence(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    return to_r(influence_map(*model, model->curvature_at(maximum_of(fit))));
  });
}

// For each term, a column for each level: the covariance of its effects, given the estimates.
SEXP core_effect_variances(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    const Vector point = maximum_of(fit);
    const Vector inverse = model->mode_of_fit(point).factor.selected_inverse();
    return for_each_term(*model, [&](const EffectTerm& term) {
      const Matrix loadings = user_loadings(term, point).transpose();
      Matrix variances(loadings.size(), term.formula().levels);
      for (Index level = 0, first = term.first_effect; level < variances.cols();
           ++level, first += term.width()) {
        const Matrix own = Matrix::NullaryExpr(term.width(), term.width(), [&](Index a, Index b) {
          return inverse[model->effects().pattern().position(first + a, first + b)];
        });
        Eigen::Map<Matrix>(&variances(0, level), term.width(), term.width()) =
            congruent(own, loadings);
      }
      return to_r(variances);
    });
  });
}

SEXP core_laplace_error(SEXP fit) {
  return refusing_in_r(
      [&] { return to_r(laplace_error(*marginal_model_of(fit), maximum_of(fit))); });
}

// With the `method` "wald", columns of standard errors and limits. Otherwise just the limits: of a
// new response for "prediction", or else of a prediction with no effects in it.
SEXP core_marginal_limits(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level,
                          const std::string& method) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    const Vector point = maximum_of(fit);
    const Predictors predictors =
        predictors_of(fit, rows, what != "(link)" || method == "prediction");
    const Vector sizes = vector_from(field(rows, "sizes"));
    const Prediction prediction = prediction_of(predictors, rows, what, at);
    if (method != "wald" && method != "prediction")
      return to_r(profile_predictions(prediction, point, *model, model->fixed(),
                                      test_kind_of(method), goal_for(level)));
    const LevelErrors errors(*model, point, predictors, effect_terms_of(fit, rows, predictors));
    return to_r(method == "wald" ? conditional_limits(prediction, errors, point, goal_for(level))
                                 : new_response_limits(errors, sizes, point, level));
  });
}

// The standard error of one predictor in each row.
SEXP core_predictor_errors(SEXP fit, SEXP rows, int predictor) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    const Predictors predictors = predictors_of(fit, rows, false);
    const LevelErrors errors(*model, maximum_of(fit), predictors,
                             effect_terms_of(fit, rows, predictors));
    return to_r(predictor_errors(errors, predictors.all().at(predictor - 1), maximum_of(fit)));
  });
}

// The way that each level's predictor could go for ever: -1, 1, 0 for neither and 2 for both.
SEXP core_level_freedoms(SEXP specification, SEXP rows, const Rcpp::IntegerVector& level,
                         int levels) {
  return refusing_in_r([&] {
    const RegressionModel model =
        regression_of(family_of(specification), known_of(specification), formulas_of(rows),
                      response_of(specification, rows), false);
    const std::vector<Freedom> ways = freedoms_of_groups(model, level.begin(), levels);
    return to_r(
        Vector(Vector::NullaryExpr(levels, [&](Index k) { return static_cast<double>(ways[k]); })));
  });
}

// How far each absorbed level moves with each parameter, in the user's units.
SEXP core_level_motion(SEXP fit) {
  return refusing_in_r([&] {
    const auto model = marginal_model_of(fit);
    const Vector point = maximum_of(fit);
    const double unit = user_loadings(model->effects().terms().at(0), point)(0, 0);
    return to_r(Matrix(unit * product(model->motion_of_effects(point), score_map(*model, point))));
  });
}

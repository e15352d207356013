#include "fit/fit_regression.h"

#include "fit/diagnosis.h"
#include "fit/regression_landscape.h"
#include "fit/runaways.h"
#include "fit/separation.h"
#include "fit/shapes.h"
#include "model/family_model.h"

namespace fisherlik {
namespace {

// Information whose condition is worse than this costs the solver digits.
constexpr double kUnbalanced = 1e6;
// A share of the diagonal that is added to it. Each round can so gain eleven digits.
constexpr double kJitter = 1e-11;
constexpr int kMostRebalancings = 4;
constexpr Effort kInNewBases{1e-12, 100};
// How far a coefficient with no exact rows is tried from a peak, in units of a log spread.
constexpr std::array kFarTrials{-5.0, -2.5, 2.5, 5.0};
constexpr Effort kFromFar{1e-10, 200};
constexpr double kClearlyHigher = 1e-6;
// Away from a wall, its barrier has far less than this share of the information.
constexpr double kWallsShare = 1e-3;
// The solver must see a rein's pull through the noise, and a limit of an interval must not.
constexpr double kReinOverNoise = 1e3;
constexpr double kFaintestRein = 1e-10;
constexpr double kStrongestRein = 1e-5;

// A maximum as the user will read it, with no standard error that the theory does not support.
Fit describe_regression(const RegressionModel& model, const Evaluation& maximum) {
  const Index width = model.predictors().main().width();
  const bool cusped = model.predictors().main().role == Role::cusp;
  Box box = model.box();
  if (cusped) box.lower.head(width) = box.upper.head(width) = maximum.point.head(width);
  // The penalty is no part of the log-likelihood, nor of the information.
  const bool altered = model.firth() || model.creased();
  const Evaluation plain = altered ? model.log_likelihood(maximum.point, 0) : maximum;
  Fit fit = describe_maximum(model, plain, box);

  const bool abrupt = ends_abruptly(model, maximum.point);
  const bool complete = !model.response().censored() && !model.response().truncated();
  const bool on_wall = model.family().has_walls && (maximum.hessian - plain.hessian).norm() >
                                                       kWallsShare * plain.hessian.norm();
  for (Index k = 0; k < model.size(); ++k) {
    if (!abrupt && !(cusped && (k < width || !complete)) && !(on_wall && k < width)) continue;
    fit.status = on_wall ? Status::boundary : Status::nonregular;
    fit.withdraw_std_error(k);
  }
  model.confirm_family(maximum.point, true);
  for (Index k = 0; k < model.size(); ++k) {
    if (model.link(k).shape == Link::Shape::identity && !std::isfinite(fit.estimate[k])) {
      throw bad_input("the coefficient " + quoted(model.name(k)) +
                      " is beyond the range of a double.\nRescale the variables.");
    }
  }
  if (model.rein()) {
    fit.log_likelihood = model.log_likelihood(maximum.point, 0).value + model.constant();
    Runaways(model, maximum).mark(fit);
  }
  return fit;
}

// When some rows say far more than others, columns that are orthonormal are nearly collinear in the
// information. This makes them orthonormal there instead. `back` takes a new point to an old one.
std::optional<RegressionModel> rebalanced(const RegressionModel& model, const Evaluation& at,
                                          Matrix& back) {
  std::vector<Basis> bases;
  bool changed = false;
  back = Matrix::Identity(model.size(), model.size());
  for (const Predictor& predictor : model.predictors().all()) {
    bases.push_back(predictor.columns.basis());
    const Index width = predictor.width();
    if (width < 2 || model.creased() || !at.finite()) continue;
    Matrix information = -at.hessian.block(predictor.first, predictor.first, width, width);
    information.diagonal() *= 1 + kJitter;
    const std::optional<Matrix> whitening = whitener(information);
    if (!whitening || information.diagonal().dot(whitening->rowwise().squaredNorm()) < kUnbalanced)
      continue;
    const Matrix change = *whitening / (*whitening)(0, 0);
    bases.back() = {product(bases.back().matrix, change), true, bases.back().centres};
    back.block(predictor.first, predictor.first, width, width) = change;
    changed = true;
  }
  if (!changed) return std::nullopt;
  RegressionModel better(model.predictors().with_bases(bases), model.response(), model.firth(),
                         model.elsewhere());
  if (const auto& rein = model.rein())
    better.set_rein({rein->strength, product(rein->to_orthonormal, back)});
  return better;
}

// Climbs again in better bases for as long as they are called for. None if no peak is there.
std::optional<RegressionFit> finished(const RegressionModel& model, Solution solution) {
  RegressionModel current = model;
  std::optional<Matrix> to_orthonormal;
  for (int round = 0; round < kMostRebalancings; ++round) {
    Matrix back;
    std::optional<RegressionModel> better = rebalanced(current, solution.at, back);
    if (!better) break;
    current = std::move(*better);
    to_orthonormal = to_orthonormal ? product(*to_orthonormal, back) : back;
    solution = maximise(current, times(inverse(back), solution.at.point), kInNewBases);
  }
  if (!RegressionLandscape(current).is_regular(solution,
                                               to_orthonormal ? &*to_orthonormal : nullptr))
    return std::nullopt;
  Fit fit = describe_regression(current, solution.at);
  return RegressionFit{std::move(current), std::move(fit)};
}

Solution best_of(const Findings& found) {
  return found.peaks.empty() ? *found.first : Solution{found.peaks.front(), Stop::converged};
}

RegressionFit fit_in_limit(RegressionModel model) {
  const RegressionLandscape landscape(model);
  const double noise = model.at(landscape.made_feasible(landscape.usual_start())).noise;
  model.set_rein({smaller(larger(kReinOverNoise * noise, kFaintestRein), kStrongestRein),
                  Matrix::Identity(model.size(), model.size())});
  const Findings found = search(landscape);
  if (auto fit = finished(model, best_of(found))) return std::move(*fit);
  throw refusal_for(landscape, diagnose(landscape, found));
}

RegressionFit fit_unseparated(const RegressionModel& model, bool limit) {
  const std::vector<Vector> loose = unanchored_directions(model);
  const RegressionLandscape landscape(model);
  if (const auto peak = loose.empty() ? peak_from_few(landscape) : std::nullopt) {
    if (auto found = finished(model, {*peak, Stop::converged})) return std::move(*found);
  }
  const Findings found = search(landscape);
  Solution best = best_of(found);
  for (const Vector& direction : loose) {
    for (const double distance : kFarTrials) {
      Solution far = maximise(model, best.at.point + distance * direction, kFromFar);
      if (!far.at.finite() || !(rise(best.at, far.at) > kClearlyHigher)) continue;
      if (!landscape.is_regular(far)) {
        const Vector toward = best.at.point + (far.at.point - best.at.point).dot(direction) /
                                                  direction.squaredNorm() * direction;
        throw refusal_for(landscape, {Cause::rising, trends_between(model, best.at.point, toward)});
      }
      best = std::move(far);
    }
  }
  if (auto fit = finished(model, best)) return std::move(*fit);
  const Diagnosis diagnosis = diagnose(landscape, found);
  if (diagnosis.cause == Cause::none) {
    if (auto fit = finished(model, {diagnosis.at, Stop::converged})) return std::move(*fit);
  }
  if (limit && (diagnosis.cause == Cause::rising || diagnosis.cause == Cause::level))
    return fit_in_limit(model);
  model.confirm_family(landscape.usual_start(), true);
  throw refusal_for(landscape, diagnosis);
}

}  // namespace

bool ends_abruptly(const RegressionModel& model, const Vector& point) {
  const auto range = [&](int place) { return model.range_of(point, place); };
  return ends_abruptly(model.family(), model.predictors().known(), range, [&] {
    Workspace work;
    model.predictors().place(point, 0, work);
    return model.family().distribution(work.coordinates(0), model.predictors().frame());
  });
}

Vector check_finite(const Formula& formula, const Observations& data) {
  const auto check = [&](const double* values, double extent, const std::string& name) {
    if (std::isfinite(extent)) return;
    const double* bad =
        std::find_if(values, values + data.size, [](double x) { return !std::isfinite(x); });
    throw bad_input("a predictor must be finite, but " + quoted(name) +
                    data.row_label(bad - values) + " is " + shown(*bad) +
                    ".\nLeave out such rows with `subset`, or change the formula.");
  };
  Vector extents = extents_of(formula.x);
  for (Index j = 0; j < extents.size(); ++j)
    check(formula.x.values + j * data.size, extents[j], formula.names.at(j));
  if (formula.offset != nullptr)
    check(formula.offset, extents_of({formula.offset, data.size, 1})[0], "offset");
  return extents;
}

RegressionModel regression_of(const Family& family, const Known& known,
                              const std::vector<Formula>& formulas, const Response& response,
                              bool firth, const Elsewhere& elsewhere) {
  const Observations& data = response.data();
  check_known(family, known, true);
  check_sample_size(response.size(), data);
  const auto counts = [&](std::size_t row) {
    return response.weight(row) > 0 && response.trials(row) > 0;
  };
  const bool centred = family.main_is_centred && std::all_of(formulas.begin() + 1, formulas.end(),
                                                             std::mem_fn(&Formula::intercept));
  std::vector<Basis> bases;
  bases.reserve(formulas.size());
  for (const Formula& formula : formulas) {
    bases.push_back(orthonormal_basis(formula.x, check_finite(formula, data), counts,
                                      family.kernels().algebra, centred && bases.empty()));
  }
  return {{family, known, frame_near(family, response), data.size, formulas, bases},
          response,
          firth,
          elsewhere};
}

RegressionFit fit_regression(const RegressionModel& model, bool limit) {
  const std::optional<Separated> separated = model.firth() ? std::nullopt : separation_in(model);
  if (!separated) return fit_unseparated(model, limit);
  // A life test with no failures and one free parameter has its limit without being asked.
  const bool wanted = limit || (model.size() == 1 && model.response().censored());
  if (!wanted || !separated->has_limit) throw Separated(*separated);
  return fit_in_limit(model);
}

}  // namespace fisherlik

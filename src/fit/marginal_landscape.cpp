#include "fit/marginal_landscape.h"

#include "fit/diagnosis.h"
#include "fit/shapes.h"
#include "optim/curvature.h"
#include "optim/secant.h"

namespace fisherlik {
namespace {

// Six digits are promised, and a Hessian by differences has five.
constexpr Effort kMarginalEffort{1e-8, 200};
constexpr Effort kOnFewBlocks{1e-2, 20};
constexpr Effort kBySecants{1e-9, 60};
// With fewer rows, the Hessians that secants save take no time.
constexpr std::size_t kRowsWorthSecants = 1000;
// Eigenvalues of a unit-diagonal information: below the first it is looked at again with more care,
// and below the second it is level.
constexpr double kDoubtfulCurvature = 1e-3;
constexpr double kNoCurvature = 2e-7;
// On a log or logit scale, less information than this is that of an asymptote, amid rounding.
constexpr double kLeastInformation = 1e-5;
// A climb that has gone this far is on an asymptote, and not on a level ridge.
constexpr double kFarFromStart = 8;
// Rows times nodes, up to which thousands of evaluations would go unnoticed.
constexpr double kLittleIntegration = 1e5;
constexpr double kPassesOfLaplace = 20;

}  // namespace

Effort MarginalLandscape::effort() const { return kMarginalEffort; }

// Far from the maximum, as long shots are, such a block needs very many nodes.
bool MarginalLandscape::is_dear() const {
  return model_.integration() == Integration::quadrature && model_.effects().grouped() > 1;
}

Vector MarginalLandscape::made_feasible(Vector point) const {
  const Index size = model_.fixed().size();
  if (!model_.mode_near(point)) point.head(size) = regression_.made_feasible(point.head(size));
  return point;
}

Boxed MarginalLandscape::within_reason() const {
  Boxed boxed(model_);
  for (const EffectTerm& term : model_.effects().terms()) {
    for (Index k = term.first_coordinate;
         model_.can_run_away(term) && k < term.first_coordinate + term.size(); ++k)
      boxed.confine(k, larger(model_.box().lower[k], -kAbsurdSpread),
                    smaller(model_.box().upper[k], kAbsurdSpread));
  }
  return boxed;
}

Evaluation MarginalLandscape::approach(const Box& box, const Vector& start,
                                       const Effort& effort) const {
  const Secant secant(box, [this](const Vector& at, bool guess) {
    return guess ? model_.rough_at(at) : model_.rough_slope_at(at);
  });
  return maximise(secant, start, effort).at;
}

std::vector<Solution> MarginalLandscape::climb(const Vector& start, const Effort& effort) const {
  const Boxed boxed = within_reason();
  Vector point = boxed.box().clamp(start);
  const bool by_differences =
      model_.integration() == Integration::closed || model_.integration() == Integration::laplace;
  if (by_differences && !model_.is_shared_out() &&
      model_.fixed().strips().rows >= kRowsWorthSecants)
    point = approach(boxed.box(), point, kBySecants).point;
  if (model_.thinning() > 1) {
    const Solution rough =
        maximise(ByQuadrature(model_, boxed.box(), model_.thinning()), point, kOnFewBlocks);
    if (rough.stop == Stop::converged) point = rough.at.point;
  }
  Solution solution = maximise(boxed, point, effort);
  if (solution.stop == Stop::infeasible) solution = maximise(boxed, made_feasible(start), effort);
  return {std::move(solution)};
}

Evaluation MarginalLandscape::fixed_part(const Evaluation& at) const {
  const Index size = model_.fixed().size();
  return {at.point.head(size), at.value, at.gradient.head(size),
          at.hessian.topLeftCorner(size, size), at.noise};
}

bool MarginalLandscape::is_level(const Evaluation& at) const {
  if (at.point.size() == 0 || Curvature(at, model_.box()).least() > kDoubtfulCurvature)
    return false;
  const Evaluation careful = model_.curvature_at(at.point);
  return !careful.finite() || Curvature(careful, model_.box()).least() < kNoCurvature;
}

bool MarginalLandscape::is_regular(const Solution& solution) const {
  if (solution.stop != Stop::converged) return false;
  const Boxed boxed = within_reason();
  for (Index k = model_.fixed().size(); k < model_.size(); ++k) {
    if (boxed.box().touches(solution.at.point, k) && !model_.box().touches(solution.at.point, k))
      return false;
  }
  const Predictors& predictors = model_.fixed().predictors();
  for (const Predictor& one : predictors.all()) {
    const bool is_location = one.role == Role::location && predictors.frame().axis != Axis::count;
    for (Index k = one.first; !is_location && k < one.first + one.width(); ++k) {
      if (!model_.box().touches(solution.at.point, k) &&
          -solution.at.hessian(k, k) < kLeastInformation)
        return false;
    }
  }
  return !regression_.is_degenerate(fixed_part(solution.at)) && !is_level(solution.at);
}

// The search keeps the new order only if the likelihood is the same there.
Vector MarginalLandscape::in_order(const Vector& point) const {
  Vector sorted = point;
  sorted.head(model_.fixed().size()) = regression_.in_order(point.head(model_.fixed().size()));
  // If every gap between times is even, a correlation's sign is unknown.
  for (const EffectTerm& term : model_.effects().terms()) {
    if (term.structure() == Structure::serial)
      sorted[term.first_coordinate + 1] = abs(point[term.first_coordinate + 1]);
  }
  return sorted;
}

std::optional<Diagnosis> MarginalLandscape::corner_at(const Evaluation& at) const {
  Diagnosis found{Cause::rising, {}, at};
  for (const EffectTerm& term : model_.effects().terms()) {
    if (!model_.can_run_away(term) || term.spread(at.point) < kAbsurdSpread / 2) continue;
    for (Index k = term.first_coordinate; k < term.first_coordinate + term.spreads(); ++k) {
      if (sqrt(model_.link_coordinate(k, at.point).value) > kAbsurdSpread / 4 || !term.has_matrix())
        found.trends.push_back({model_.name(k), kInfinity});
    }
  }
  if (!found.trends.empty()) return found;
  if (std::optional<Diagnosis> corner = regression_.corner_at(fixed_part(at))) {
    corner->at = at;
    return corner;
  }
  const Index size = model_.fixed().size();
  const bool near =
      size == 0 || (at.point - usual_start()).head(size).cwiseAbs().maxCoeff() < kFarFromStart;
  if (near && is_level(at) && Curvature(at, model_.box()).least() > -kDoubtfulCurvature)
    return Diagnosis{Cause::level, loose_parameters(model_, at), at};
  return std::nullopt;
}

std::string MarginalLandscape::remedy(const Diagnosis& diagnosis) const {
  for (Index k = model_.fixed().size(); k < model_.size(); ++k) {
    for (const Trend& trend : diagnosis.trends) {
      if (trend.name != model_.name(k)) continue;
      return diagnosis.cause == Cause::level ? "The groups have too few rows, or repeat another "
                                               "term. Leave out one of those effects."
                                             : "The effects separate the responses within their "
                                               "groups. Leave that term out, or merge groups.";
    }
  }
  if (diagnosis.cause != Cause::rising && diagnosis.cause != Cause::level)
    return regression_.remedy(diagnosis);
  // Unlike a regression, it has no fit in the limit to offer.
  const std::string own = family_remedy(model_.fixed().family(), diagnosis);
  return own.empty() ? "Simplify the formulas, merge small groups, or give one of those in `fixed`."
                     : own;
}

bool MarginalLandscape::is_small() const {
  const double by_laplace =
      static_cast<double>(model_.fixed().strips().rows) *
      (kPassesOfLaplace + static_cast<double>(model_.effects().pattern().tail()));
  const double work =
      model_.integration() == Integration::quadrature ? model_.quadrature_work() : by_laplace;
  return regression_.is_small() && !model_.is_shared_out() && work < kLittleIntegration;
}

// What is known of a spread comes from the groups.
double MarginalLandscape::rows() const {
  if (is_dear()) return kInfinity;
  double least = regression_.rows();
  for (const EffectTerm& term : model_.effects().terms())
    least = smaller(least, static_cast<double>(term.effects()));
  return least * static_cast<double>(model_.size()) /
         larger(static_cast<double>(model_.size() - model_.fixed().size()), 1);
}

}  // namespace fisherlik

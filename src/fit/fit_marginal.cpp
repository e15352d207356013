#include "fit/fit_marginal.h"

#include "fit/diagnosis.h"
#include "fit/fit_regression.h"
#include "fit/marginal_landscape.h"
#include "fit/separation.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A loading within this many of its standard errors of 0 is 0: that changes the likelihood by 5e-9.
constexpr double kNoLoading = 1e-4;
// In standard errors, what finer quadrature may still move the estimates by. Beside a wall the
// error falls slowly, and after the last refinement the second will do.
constexpr double kSettledEstimates = 1e-6;
constexpr double kNearlySettled = 1e-3;
constexpr int kMostRefinements = 4;
// A log spread this far below its start has a variance of 1e-7 of that. If the slope there is below
// the second, the likelihood has a finite limit.
constexpr double kVanishedSpread = 8;
constexpr double kSlopeAtLimit = 0.01;
// This far below, its variance is small and yet changes a likelihood that depends on it.
constexpr double kSmallSpread = 3;

void check_family_suits(const RegressionModel& fixed) {
  if (!fixed.creased()) return;
  throw bad_input(
      "the " + fixed.family().name + " `family` has a " +
      (fixed.family().has_walls
           ? "`link` whose range ends, so it cannot take Normal effects.\nUse the usual link."
           : "kink at every row, so its effects cannot be integrated out.\nUse the logis or t "
             "family."));
}

// Patterns in one term's groups that rule out a single maximum.
void check_groups(const MarginalModel& model, const EffectTerm& term) {
  if (!term.is_grouped() || term.structure() != Structure::unstructured ||
      term.place() != model.fixed().family().main)
    return;
  const Response& response = model.fixed().response();
  const Family& family = model.fixed().family();
  Vector trials = Vector::Zero(term.formula().levels);
  bool constant = true;
  for (std::size_t row = 0; row < response.data().size; ++row) {
    trials[term.formula().level[row] - 1] +=
        response.weight(row) * (family.support == Support::successes ? response.trials(row) : 1);
    constant = constant && term.value(row, 0) == term.value(0, 0);
  }
  if (!constant) return;
  const std::string group = quoted(term.formula().group);
  const std::string spread = quoted(term.formula().names[0]);
  const Predictor* residual = model.fixed().predictors().free_at(family.spread);
  const std::vector<Freedom> ways =
      freedoms_of_groups(model.fixed(), term.formula().level, term.formula().levels);
  const bool at_ends = std::count(ways.begin(), ways.end(), Freedom::none) == 0;
  if (trials.maxCoeff() <= 1) {
    if ((at_ends && !response.censored()) || family.main_is_centred ||
        (family.quadratic_in_main && residual != nullptr && residual->lone)) {
      throw no_single_maximum(
          "each level of " + group + " has one row, so " + spread +
          " cannot be told from the rows' own variation.\nLeave that term out.");
    }
  } else if (at_ends) {
    throw no_maximum("within each level of " + group +
                     " all responses are at the same end, so the likelihood keeps rising as " +
                     spread + " goes to Inf.\nFit one row for each level, with no random effect.");
  }
}

// The same covariances, with each column that adds nothing to them made exactly 0.
Vector on_edges(const MarginalModel& model, const Evaluation& at) {
  Vector point = at.point;
  for (const EffectTerm& term : model.effects().terms()) {
    if (term.size() == 0) continue;
    Matrix loadings = term.loadings(point);
    for (Index column = 0, width = loadings.cols(); column < width; ++column) {
      const Index k = term.coordinate(column, column);
      const bool turned = loadings(column, column) != at.point[k];
      const double firmness = turned ? at.hessian.diagonal()
                                           .segment(term.first_coordinate, term.size())
                                           .cwiseAbs()
                                           .maxCoeff()
                                     : -at.hessian(k, k);
      if (firmness > 0 && abs(loadings(column, column)) * sqrt(firmness) < kNoLoading) {
        loadings(column, column) = 0;
        // Givens rotations hand the rest of the column to the later ones.
        for (Index later = column + 1; later < width; ++later) {
          const double length = std::hypot(loadings(later, later), loadings(later, column));
          if (length == 0) continue;
          const Eigen::RowVector2d turn =
              Eigen::RowVector2d(loadings(later, later), loadings(later, column)) / length;
          const Vector kept = turn[0] * loadings.col(later) + turn[1] * loadings.col(column);
          loadings.col(column) = turn[0] * loadings.col(column) - turn[1] * loadings.col(later);
          loadings.col(later) = kept;
        }
        loadings.col(column).setZero();
      }
      point.segment(k, width - column) = loadings.col(column).tail(width - column);
    }
  }
  return point;
}

struct Summit {
  Evaluation at;
  Box box;
  std::optional<Index> vanished;  // a log spread that stands in for minus infinity
};

// Toward the limit the likelihood is linear in the variance.
double height_in_limit(const Summit& summit) {
  return summit.at.value - (summit.vanished ? summit.at.gradient[*summit.vanished] / 2 : 0);
}

// The coordinate of a Normal model's log spread, if that is far below its start.
std::optional<Index> vanishing_spread(const MarginalLandscape& landscape, const Vector& point) {
  const MarginalModel& model = landscape.model();
  const Predictor* spread = model.fixed().predictors().free_at(model.fixed().family().spread);
  if (spread == nullptr || !spread->lone || model.integration() != Integration::closed ||
      point[spread->first] > landscape.usual_start()[spread->first] - kVanishedSpread / 2)
    return std::nullopt;
  return spread->first;
}

// A level ridge may end where the residual vanishes. The effects then make up for some residual.
void check_edge_not_level(const MarginalLandscape& landscape, const Summit& edge, Index spread) {
  const double inside = landscape.usual_start()[spread] - kSmallSpread;
  Boxed held(landscape.model(), edge.box);
  const Evaluation there =
      maximise(held.confine(spread, inside, inside), edge.at.point, landscape.effort()).at;
  if (there.finite() && abs(there.value - height_in_limit(edge)) < kSettledEstimates)
    throw refusal_for(landscape, {Cause::level, loose_parameters(landscape.model(), there), there});
}

// A climb that found no regular peak may have been heading for an edge.
std::optional<Summit> at_edge(const MarginalLandscape& landscape, const Evaluation& end) {
  const MarginalModel& model = landscape.model();
  Vector point = on_edges(model, end);
  Boxed boxed(model, model.firm_box(point));
  const std::optional<Index> vanished = vanishing_spread(landscape, point);
  if (vanished) {
    const double lowest = landscape.usual_start()[*vanished] - kVanishedSpread;
    boxed.confine(*vanished, lowest, lowest);
  }
  if (point == end.point && boxed.box().lower == model.box().lower) return std::nullopt;
  const Solution solution = maximise(boxed, point, landscape.effort());
  if (solution.stop != Stop::converged ||
      (vanished && abs(solution.at.gradient[*vanished]) > kSlopeAtLimit))
    return std::nullopt;
  Evaluation held = solution.at;
  for (Index k = 0; k < model.size(); ++k) {
    if (boxed.box().lower[k] < boxed.box().upper[k]) continue;
    held.hessian.row(k).setZero();
    held.hessian.col(k).setZero();
    held.hessian(k, k) = -1;
  }
  if (!landscape.is_regular({held, Stop::converged})) return std::nullopt;
  Summit summit{solution.at, boxed.box(), vanished};
  if (vanished) check_edge_not_level(landscape, summit, *vanished);
  return summit;
}

Summit highest_peak(const MarginalLandscape& landscape) {
  const MarginalModel& model = landscape.model();
  const Findings found = search(landscape, landscape.effort());
  // Where a level ridge meets an edge, its end can pass for a peak.
  for (const std::optional<Solution>& end : {found.first, found.failure}) {
    if (!end || !end->at.finite() || found.peaks.empty() ||
        abs(rise(found.peaks.front(), end->at)) > kSettledEstimates ||
        on_edges(model, end->at) != end->at.point || vanishing_spread(landscape, end->at.point) ||
        landscape.is_regular(*end))
      continue;
    const std::optional<Diagnosis> corner = landscape.corner_at(end->at);
    if (corner && corner->cause == Cause::level) throw refusal_for(landscape, *corner);
  }
  const bool outdone =
      found.failure &&
      (found.peaks.empty() || rise(found.peaks.front(), found.failure->at) > kNearlySettled);
  if (outdone) {
    if (std::optional<Summit> edge = at_edge(landscape, found.failure->at)) return std::move(*edge);
    const std::optional<Diagnosis> corner = landscape.corner_at(found.failure->at);
    if (corner && (corner->cause == Cause::rising || corner->cause == Cause::level))
      throw refusal_for(landscape, *corner);
  }
  if (!found.peaks.empty()) {
    // Where the residual is all but gone, rounding can pass for a peak.
    const Evaluation& peak = found.peaks.front();
    std::optional<Summit> edge =
        vanishing_spread(landscape, peak.point) ? at_edge(landscape, peak) : std::nullopt;
    if (edge && edge->vanished && height_in_limit(*edge) > peak.value - kSettledEstimates)
      return std::move(*edge);
    return {peak, model.box()};
  }
  const Diagnosis diagnosis = diagnose(landscape, found);
  if (diagnosis.cause == Cause::none) return {diagnosis.at, model.box()};
  throw refusal_for(landscape, diagnosis);
}

Evaluation with_settled_nodes(MarginalModel& model, Evaluation peak, const Box& box,
                              const Effort& effort) {
  // Among many blocks, a few show what finer nodes would do to all.
  if (const std::size_t stride = model.thinning(); stride > 2) {
    Evaluation change = peak;
    const auto slope = [&](int more) {
      const Evaluation some =
          model.quadrature_at(peak.point, model.options().fineness + more, stride)
              .value_or(Evaluation{});
      return some.finite() ? some.gradient : Vector(peak.gradient * kNaN);
    };
    change.gradient += (slope(1) - slope(0)) * static_cast<double>(stride);
    if (LocalModel(change, box).decrement < kSettledEstimates) return peak;
  }
  for (int round = 0;; ++round) {
    const std::optional<Evaluation> finer =
        model.quadrature_at(peak.point, model.options().fineness + 1);
    const double shift = finer && finer->finite() ? LocalModel(*finer, box).decrement : kNaN;
    if (finer && shift < (round < kMostRefinements ? kSettledEstimates : kNearlySettled))
      return *finer;
    model.refine();
    const Solution again = maximise(model, peak.point, effort);
    if (round == kMostRefinements || !again.at.finite()) {
      throw no_convergence(
          "the integral over the effects did not settle as nodes were added.\nUse fewer effects, "
          "or integration = \"laplace\" for an approximation.");
    }
    peak = again.at;
  }
}

void mark_singular(const MarginalModel& model, const EffectTerm& term, Fit& fit) {
  const Matrix loadings = term.loadings(fit.point);
  const Index rank = (loadings.diagonal().array() != 0).count();
  if (rank == loadings.cols()) return;
  fit.status = Status::boundary;
  for (Index k = term.first_coordinate; k < term.first_coordinate + term.size(); ++k) {
    const std::vector<Index> spreads = model.voided_by(k);
    const bool idle =
        std::any_of(spreads.begin(), spreads.end(), [&](Index j) { return fit.estimate[j] == 0; });
    if (!spreads.empty() && rank <= 1)
      fit.estimate[k] = idle ? kNaN : std::copysign(1, fit.estimate[k]);
    if (!spreads.empty() || fit.estimate[k] == 0) fit.withdraw_std_error(k);
    // What is left of a spread beside its term's others is rounding.
    if (spreads.empty() && term.has_matrix() &&
        model.link_coordinate(k, fit.point).value < kEpsilon * loadings.squaredNorm()) {
      fit.estimate[k] = 0;
      fit.withdraw_std_error(k);
    }
  }
}

}  // namespace

std::vector<EffectTerm> terms_for(const RegressionModel& fixed,
                                  const std::vector<EffectFormula>& formulas) {
  const auto counts = [&](std::size_t row) {
    return fixed.response().weight(row) > 0 && fixed.response().trials(row) > 0;
  };
  std::vector<EffectTerm> terms;
  terms.reserve(formulas.size());
  for (const EffectFormula& formula : formulas)
    terms.emplace_back(formula,
                       EffectTerm::basis_for(formula, counts, fixed.predictors().algebra()),
                       fixed.predictors());
  return terms;
}

Fit fit_marginal(MarginalModel& model) {
  check_family_suits(model.fixed());
  if (const std::optional<Separated> separated = separation_in(model.fixed()))
    throw Separated(*separated);
  for (const EffectTerm& term : model.effects().terms()) check_groups(model, term);

  const MarginalLandscape landscape(model);
  Summit summit = highest_peak(landscape);
  const Vector point = on_edges(model, summit.at);
  const Box firm = model.firm_box(point);
  summit.box.lower = summit.box.lower.cwiseMax(firm.lower);
  summit.box.upper = summit.box.upper.cwiseMin(firm.upper);
  const bool by_nodes = model.integration() == Integration::quadrature;
  if (point != summit.at.point || !by_nodes) summit.at = model.curvature_at(point);
  if (by_nodes) summit.at = with_settled_nodes(model, summit.at, summit.box, landscape.effort());
  if (!summit.at.finite()) throw refusal_for(landscape, {Cause::stalled});

  model.fixed().confirm_family(summit.at.point.head(model.fixed().size()), true);
  Fit fit = describe_maximum(model, summit.at, summit.box);
  for (const EffectTerm& term : model.effects().terms()) mark_singular(model, term, fit);
  fit.log_likelihood = height_in_limit(summit) + model.constant();
  if (summit.vanished) fit.mark_limit(model, *summit.vanished, -1);
  if (ends_abruptly(model.fixed(), fit.point.head(model.fixed().size()))) fit.mark_nonregular();
  return fit;
}

}  // namespace fisherlik

#include "fit/regression_diagnosis.h"

#include "optim/ridges.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// Calls visit(workspace, i) for each row that has weight.
template <class Visit>
void for_each_row(const RegressionModel& model, const Strips& strips, const Vector& point,
                  Visit visit) {
  Workspace work;
  for (std::size_t k = 0; k < strips.count(); ++k) {
    check_interrupt();
    model.predictors().place(point, strips.index(k), work);
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      if (model.response().weight(work.first_row + i) > 0) visit(work, i);
    }
  }
}

const Predictor* spread_of(const RegressionModel& model) {
  const std::vector<Predictor>& all = model.predictors().all();
  const bool has_one = all.size() > 1 && all[1].width() > 0 &&
                       (all[1].role == Role::scale || all[1].role == Role::positive);
  return has_one ? &all[1] : nullptr;
}

// Whether some rows' spread is down to rounding, or else is below `narrow` and still too wide for
// them: the main predictor passes through those rows.
bool has_collapsed(const RegressionModel& model, const Vector& point, double narrow) {
  const Predictor* spread = spread_of(model);
  if (spread == nullptr) return false;
  const Frame& frame = model.predictors().frame();
  const double origin_size = frame.axis == Axis::linear ? abs(frame.origin / frame.unit) : 1;
  bool some_narrow = false;
  bool all_exact = true;
  bool at_rounding = false;
  // A spread that is the same for all shows in a few rows.
  for_each_row(model, spread->lone ? model.strips().thinned_to(kStripRows) : model.strips(), point,
               [&](const Workspace& work, std::size_t i) {
                 if (abs(work.rows.coordinates[spread->place][i]) < 3 && origin_size < 1e12) return;
                 const Event event = model.response().data().event(work.first_row + i);
                 const RowLaw law = model.response().law_of(model.predictors(), work, i);
                 const Bulk bulk = law.distribution().bulk();
                 const double size =
                     abs(bulk.centre + law.shift()) + origin_size + work.level_sizes[0];
                 at_rounding = at_rounding || bulk.width < 2 * kEpsilon * larger(size, 1);
                 if (!(bulk.width < narrow) || !event.exact()) return;
                 const double miss = abs(law.place_of(event.lower) - bulk.centre) / bulk.width;
                 some_narrow = some_narrow || miss < 0.1;
                 all_exact = all_exact && (miss < 0.1 || model.family().peaks_at_clusters);
               });
  return at_rounding || (some_narrow && all_exact);
}

// The log-likelihood is concave, so without separation it has a peak.
bool has_proven_peak(const RegressionModel& model) {
  return model.family().peaks == Peaks::concave && !model.response().truncated();
}

std::string names_along(const RegressionModel& model, const Vector& direction) {
  constexpr int most_named = 8;
  const Vector moves = times(model.jacobian(), direction).cwiseAbs();
  std::string names;
  int count = 0;
  for (Index k = 0; k < model.size(); ++k) {
    if (moves[k] >= 0.05 * moves.maxCoeff() && ++count <= most_named)
      append(names, ", ", quoted(model.name(k)));
  }
  return count > most_named ? names + " and others" : names;
}

// The coordinate that moves most along the direction of least information.
Index loosest_coordinate(const RegressionModel& model, const Evaluation& at) {
  const LocalModel local(at, model.box());
  if (local.free.empty()) return model.size() - 1;
  const Spectrum axes = spectrum(local.information);
  Index least = 0;
  Index most = 0;
  axes.values.cwiseAbs().minCoeff(&least);
  axes.vectors.col(least).cwiseAbs().maxCoeff(&most);
  return local.free[most];
}

std::optional<Refusal> along_ridge(const RegressionModel& model, const Vector& from,
                                   Index coordinate) {
  const Link::Shape shape = model.link(coordinate).shape;
  const Ridge ridge =
      follow_ridge(model, from, coordinate, [&](double value, double direction, int step) {
        if (shape == Link::Shape::minus_log) return direction > 0 ? 3 * value + 0.1 : value / 3;
        if (shape == Link::Shape::log_odds) return value + ((direction > 0 ? 1 : 0) - value) / 2;
        return value + direction * 0.25 * std::pow(1.3, step);
      });
  if (ridge.end != Ridge::End::level && ridge.end != Ridge::End::rises_for_ever)
    return std::nullopt;
  return unlimited(model, ridge.last.point - ridge.first.point, ridge.end == Ridge::End::level);
}

}  // namespace

Refusal unlimited(const RegressionModel& model, const Vector& direction, bool level) {
  return no_maximum("the data set no limit to " + names_along(model, direction) +
                    ": the likelihood " + (level ? "is level" : "keeps rising") +
                    " along a path that goes to infinity.\nSimplify the formulas, merge small "
                    "groups, or give a parameter in `fixed`.");
}

Interval range_of(const RegressionModel& model, const Vector& point, int place) {
  Interval range{kInfinity, -kInfinity};
  for_each_row(model, model.strips(), point, [&](const Workspace& work, std::size_t i) {
    const double value = work.rows.coordinates[place][i];
    range = {smaller(value, range.lower), larger(value, range.upper)};
  });
  return range;
}

bool is_regular(const RegressionModel& model, const Solution& solution,
                const Matrix* to_orthonormal) {
  if (solution.stop != Stop::converged) return false;
  const Evaluation& at = solution.at;
  if (has_proven_peak(model)) return true;
  const int tail = model.family().find(Role::tail_index);
  if (tail >= 0 && !model.predictors().known().is_fixed(tail) &&
      range_of(model, at.point, tail).lower <= kLeastTailIndex)
    return false;
  if (has_collapsed(model, at.point, 0)) return false;
  if (model.creased()) return true;
  // Without the coordinates that a bound holds, no direction may be level.
  const LocalModel local(at, model.box());
  const double rounding = smaller(30 * at.noise, 1e-8 * model.response().size());
  if (!local.whitener) return false;
  Matrix errors = Matrix::Zero(model.size(), local.whitener->cols());
  for (Index k = 0; k < errors.cols(); ++k) errors.row(local.free[k]) = local.whitener->row(k);
  if (to_orthonormal != nullptr) errors = product(*to_orthonormal, errors);
  if (errors.squaredNorm() * rounding < 1) return true;
  // A location is only as well known as its widest rows allow.
  const Predictor* spread = spread_of(model);
  if (spread == nullptr || spread->role != Role::scale || model.response().truncated())
    return false;
  errors.topRows(model.predictors().main().width()) /=
      larger(exp(range_of(model, at.point, spread->place).upper), 1);
  return errors.squaredNorm() * rounding < 1;
}

Refusal diagnose(const RegressionModel& model, const Vector& start, const Solution& failure,
                 int rising_toward) {
  const Predictor& last = model.predictors().all().back();
  const std::string last_name = quoted(model.family().coordinate_name(last.place));
  if (has_collapsed(model, failure.at.point, 1e-5)) {
    const Predictor& spread = *spread_of(model);
    const std::string name = quoted(model.family().coordinate_name(spread.place));
    Vector moves = Vector::Zero(model.size());
    moves.segment(spread.first, spread.width()) =
        (failure.at.point - start).segment(spread.first, spread.width());
    return no_maximum(
        spread.lone ? "the formula fits " +
                          std::string(model.family().peaks_at_clusters ? "so many of " : "") +
                          "the values of " + quoted(model.response().data().name) +
                          " exactly, so the likelihood grows without limit as their spread "
                          "shrinks.\nUse fewer terms or more data, or give " +
                          name + " in `fixed`."
                    : "the formula fits some rows exactly, and " + names_along(model, moves) +
                          " can shrink their spread without limit.\nSimplify the formula for " +
                          name + ", or merge small groups.");
  }
  if (failure.stop == Stop::infeasible) {
    return bad_input(
        "the likelihood is beyond the range of a double at every start tried.\nCheck the offset "
        "and any `fixed` values against the data.");
  }
  if (last.role == Role::tail_index && last.width() > 0 &&
      range_of(model, failure.at.point, last.place).lower < kTailIndexLadder[1])
    rising_toward = -1;
  if (rising_toward != 0) {
    const char* trend = rising_toward < 0               ? " falls to -1"
                        : last.role == Role::reciprocal ? " falls toward 0"
                                                        : " grows";
    return no_maximum("the likelihood has no regular peak: it keeps rising as " + last_name +
                      trend + ".\nCollect more data, use fewer terms, or give " + last_name +
                      " in `fixed`.");
  }
  if (!has_proven_peak(model) && model.size() > 0) {
    const Index loosest = loosest_coordinate(model, failure.at);
    for (const Vector* from : {&start, &failure.at.point}) {
      if (auto refusal = along_ridge(model, *from, loosest)) return *refusal;
    }
  }
  return no_convergence("the search for the maximum did not settle.\nCheck that the " +
                        std::string(model.family().name) +
                        " family suits the data, or simplify the formulas.");
}

}  // namespace fisherlik

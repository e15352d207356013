#include "fit/fit_family.h"

#include "data/sample_evidence.h"
#include "data/summary.h"
#include "fit/family_diagnosis.h"
#include "fit/family_landscape.h"
#include "fit/search.h"

namespace fisherlik {
namespace {

Vector link_coordinates_of(const FamilyModel& model, const Values& values) {
  Vector coordinates(model.size());
  for (Index k = 0; k < model.size(); ++k)
    coordinates[k] = model.link(k).from_user(values[model.place(k)]);
  return coordinates;
}

// Counts can have their maximum at a limit whose coordinate is infinite, such as a mean of 0. A
// finite coordinate at which the likelihood has long been flat stands in for that.
std::optional<Fit> fit_at_limit(const FamilyModel& model, double direction) {
  if (model.family().axis() != Axis::count || model.size() != 1) return std::nullopt;
  const Link link = model.link(0);
  const bool is_a_law = link.shape == Link::Shape::logit
                            ? direction > 0 || model.family().support != Support::counts
                            : link.shape == Link::Shape::log && direction < 0;
  if (!is_a_law) return std::nullopt;
  const Evaluation limit =
      model.at(Vector::Constant(1, direction * (80 + abs(log(model.evidence().size())))));
  if (limit.gradient[0] * direction < (model.evidence().complete() ? 0 : -limit.noise))
    return std::nullopt;
  Fit fit = describe_maximum(model, limit);
  fit.status = Status::boundary;
  fit.estimate[0] = link.to_user(direction * kInfinity);
  if (abs(fit.log_likelihood) <= limit.noise) fit.log_likelihood = 0;
  fit.withdraw_std_error(0);
  return fit;
}

Fit fit_from(const FamilyModel& model, const Values& start) {
  Vector coordinates = link_coordinates_of(model, start);
  if (model.size() == 1 && std::isinf(coordinates[0])) {
    const double direction = coordinates[0] > 0 ? 1 : -1;
    if (const std::optional<Fit> fit = fit_at_limit(model, direction)) return *fit;
    coordinates[0] = direction * -log(kEpsilon);  // the estimate was only rounded to the limit
  }
  const Solution solution = maximise(model, model.point_at(coordinates));
  if (solution.stop == Stop::infeasible) throw too_extreme();
  if (solution.stop != Stop::converged) throw not_settled(model.family());
  return describe_maximum(model, solution.at);
}

Ridge ridge_along(const FamilyModel& model, const Vector& from_point, Index k) {
  const Link::Shape shape = model.link(k).shape;
  return follow_ridge(model, from_point, k, [&](double from, double direction, int step) {
    if (shape == Link::Shape::reciprocal) return direction > 0 ? 3 * from + 0.1 : from / 3;
    if (model.role(k) == Role::share) return from + ((direction > 0 ? 1 : 0) - from) / 2;
    return from + direction *
                      (shape == Link::Shape::identity ? std::ldexp(0.25, step) : 0.5 + step / 16.0);
  });
}

// With no peak in sight, follows each coordinate uphill until it turns or is shown not to.
Fit fit_along_ridges(const FamilyLandscape& landscape) {
  const FamilyModel& model = landscape.model();
  const Vector start = landscape.made_feasible(landscape.usual_start());
  const Solution attempt = maximise(model, start);
  if (attempt.stop == Stop::infeasible) throw too_extreme();
  std::optional<Ridge> endless;
  std::optional<Evaluation> furthest;
  for (Index k = model.size() - 1; k >= 0; --k) {
    const Ridge ridge = ridge_along(model, start, k);
    if (ridge.end == Ridge::End::peak && landscape.is_regular({ridge.last, Stop::converged})) {
      return describe_maximum(model, ridge.last);
    }
    const bool walked = ridge.last.point != ridge.first.point;
    if (walked && (!furthest || ridge.last.value > furthest->value)) furthest = ridge.last;
    const bool no_peak = ridge.end == Ridge::End::rises_for_ever || ridge.end == Ridge::End::level;
    if (no_peak && (!endless || rise(endless->last, ridge.last) > 1e-6 * abs(ridge.last.value)))
      endless = ridge;
  }
  // A walk that turned, but could not settle on its peak, may have been crossing a plateau.
  for (Index k = 0; k < model.size() && !endless && furthest; ++k) {
    const Ridge ridge = ridge_along(model, furthest->point, k);
    if (ridge.end == Ridge::End::level)
      endless = {Ridge::End::rises_for_ever, model.at(start), ridge.last};
  }
  const Index last = model.size() - 1;
  if (!endless && model.role(last) == Role::tail_index) {
    // The ladder found no peak, and the climb has ended in one of the two degenerate corners.
    const double shape = attempt.at.point[last];
    if (shape < kTailIndexLadder[1] || shape > 3)
      throw no_peak_on_ladder(model, shape < 0 ? -1 : 1);
  }
  if (!endless) throw not_settled(model.family());
  if (endless->end == Ridge::End::rises_for_ever) {
    if (auto fit = fit_at_limit(model, endless->last.point[0] > endless->first.point[0] ? 1 : -1))
      return *fit;
  }
  throw no_peak_on_ridge(model, *endless);
}

Fit highest_peak(const FamilyLandscape& landscape) {
  const FamilyModel& model = landscape.model();
  // Nothing beats a limit at which the data are certain.
  for (const double direction : {-1.0, 1.0}) {
    const std::optional<Fit> limit = fit_at_limit(model, direction);
    if (limit && limit->log_likelihood == 0) return *limit;
  }
  if (const auto peak = peak_from_few(landscape)) return describe_maximum(model, *peak);
  const Findings found = search(landscape);
  if (!found.peaks.empty()) return describe_maximum(model, found.peaks.front());
  if (found.ladder.rising_toward != 0) throw no_peak_on_ladder(model, found.ladder.rising_toward);
  return fit_along_ridges(landscape);
}

// A maximum on a kink is at a recorded value, which the search has found only to rounding.
double snapped(double estimate, double unit, const Sample& sample) {
  double nearest = kInfinity;
  const auto consider = [&](const Rows& rows) {
    for (std::size_t i = 0; i < rows.size; ++i) {
      if (abs(rows.x[i] - estimate) < abs(nearest - estimate)) nearest = rows.x[i];
    }
  };
  RowBuffer buffer;
  for (std::size_t block = 0; block < sample.exact_blocks(); ++block)
    consider(sample.exact_block(block, buffer));
  consider(sample.censored.above.rows());
  consider(sample.censored.up_to.rows());
  return abs(nearest - estimate) < 1e-10 * unit ? nearest : estimate;
}

// Withdraws the standard errors that the usual theory does not support.
void mark_nonregular(Fit& fit, const FamilyModel& model) {
  const int tail = model.family().find(Role::tail_index);
  const bool short_tail =
      tail >= 0 && (model.known().is_fixed(tail) ? model.known()[tail]
                                                 : fit.estimate[model.parameter_at(tail)]) <= -0.5;
  for (Index k = 0; k < model.size(); ++k) {
    const bool cusp = model.role(k) == Role::cusp;
    if (!short_tail && !cusp && !model.link(k).limited_by_data) continue;
    fit.status = Status::nonregular;
    // Only in complete data is the scale's error independent of the cusp's.
    for (Index j = 0; j < model.size(); ++j) {
      if (j == k || !cusp || !model.evidence().complete()) fit.withdraw_std_error(j);
    }
  }
}

void check_representable(const Fit& fit, const FamilyModel& model) {
  for (Index k = 0; k < model.size(); ++k) {
    if (!std::isfinite(fit.estimate[k]) && model.role(k) != Role::reciprocal) throw too_extreme();
  }
}

}  // namespace

FamilyFit fit_summary(const Family& family, const Known& known, const Summary& summary) {
  check_known(family, known);
  check_ends(family, known, {summary.min, summary.max});
  const Values start = known.with(family.estimate(summary, known));
  const Frame frame = family.frame_for(start, summary.origin, known.trials);
  const FamilyModel model(family, known, std::make_shared<SummaryEvidence>(family, summary, frame));

  const bool constant = summary.spread == 0 && summary.min == summary.max;
  const bool degenerate = family.reduction == ReductionKind::extremes
                              ? start[0] == start[1]
                              : !link_coordinates_of(model, start).allFinite();
  if (degenerate && family.axis() != Axis::count)
    throw constant ? no_spread(family, summary.origin) : too_extreme();

  Fit fit = fit_from(model, start);
  for (Index k = 0; k < model.size() && family.closed_form; ++k)
    fit.estimate[k] = start[model.place(k)];
  check_representable(fit, model);
  mark_nonregular(fit, model);
  return {std::move(fit), frame, summary.n, summary};
}

FamilyFit fit_observations(const Family& family, const Known& known,
                           const Observations& observations, const Known& hint) {
  if (observations.complete() && family.reduction != ReductionKind::none)
    return fit_summary(family, known, summarise(family, observations));
  return fit_sample(family, known, sample_for(family, observations), hint);
}

Fit refit_observations(const Family& family, const Known& known, const Observations& observations,
                       const Frame& frame, const Vector& point) {
  const bool one_peak =
      family.ladder.empty() && !family.peaks_at_clusters && family.find(Role::cusp) < 0;
  if (one_peak && observations.complete() && family.reduction == ReductionKind::none) {
    const FamilyModel model(
        family, known,
        std::make_shared<SampleEvidence>(family, known, sample_for(family, observations), frame));
    const Solution solution = maximise(model, point, {1e-6, 30});
    if (FamilyLandscape(model).is_regular(solution)) return describe_maximum(model, solution.at);
  }
  return fit_observations(family, known, observations, {}).fit;
}

FamilyFit fit_sample(const Family& family, const Known& known,
                     const std::shared_ptr<const Sample>& sample, const Known& hint) {
  check_known(family, known);
  check_ends(family, known, sample->extremes);
  check_pattern(family, known, *sample);
  Pilot pilot = pilot_of(*sample, family);
  const Values start = known.with(start_of(family, pilot, known));
  const Frame frame = family.frame_for(start, pilot.quantile(0.5), known.trials);
  const FamilyModel model(family, known,
                          std::make_shared<SampleEvidence>(family, known, sample, frame));

  std::vector<Values> starts{start};
  if (!std::all_of(hint.fixed.begin(), hint.fixed.end(), [](double x) { return std::isnan(x); }))
    starts.push_back(hint.with(start));
  Fit fit = highest_peak(FamilyLandscape(model, std::move(pilot), std::move(starts)));
  for (Index k = 0; k < model.size(); ++k) {
    if (model.kinked(k)) fit.estimate[k] = snapped(fit.estimate[k], frame.unit, *sample);
  }
  check_representable(fit, model);
  mark_nonregular(fit, model);
  return {std::move(fit), frame, sample->n, std::nullopt};
}

}  // namespace fisherlik

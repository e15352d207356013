#include "fit/fit_family.h"

#include "data/sample_evidence.h"
#include "data/summary.h"
#include "fit/diagnosis.h"
#include "fit/family_landscape.h"
#include "fit/patterns.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// A count's log or logit this far out leaves nothing of the likelihood's slope, at any weight.
constexpr double kFarCoordinate = 80;
// The log of a mean that changes no digit of the other estimates, and still has a slope.
constexpr double kStandInForZero = 25;
// A log-likelihood this near 0 stands in for certainty, and changes no digit of a limit.
constexpr double kNearlyCertain = 1e-10;
// Even a Cauchy's tail has gone by this many units. A log gets there by overflowing.
constexpr double kFurthestCertainty = 1e15;
// Rounding in a search is less than this share of the data's unit.
constexpr double kOnAValue = 1e-10;
// From the old maximum a new sample's is a few steps away, or else needs a search of its own.
constexpr Effort kRefit{1e-6, 30};

Refusal too_extreme() {
  return bad_input(
      "the estimate or its likelihood is beyond the range of a double.\n"
      "Rescale `x`, or give `fixed` values that suit the data.");
}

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
  const Evaluation limit = model.at(
      Vector::Constant(1, direction * (kFarCoordinate + abs(log(model.evidence().size())))));
  if (!limit.finite() || !std::isfinite(limit.noise) ||
      limit.gradient[0] * direction < (model.evidence().complete() ? 0 : -limit.noise))
    return std::nullopt;
  Fit fit = describe_maximum(model, limit);
  fit.mark_limit(model, 0, direction);
  if (abs(fit.log_likelihood) <= limit.noise) fit.log_likelihood = 0;
  return fit;
}

// With no failures, the one free parameter can make the data certain.
std::optional<Fit> fit_with_no_failures(const FamilyModel& model, double direction) {
  const Sample& sample = *model.evidence().sample();
  const double bound = direction < 0 ? model.box().lower[0] : model.box().upper[0];
  if (sample.exact_n > 0 || !sample.censored.between.empty() || std::isfinite(bound))
    return std::nullopt;
  const auto at = [&](double distance) {
    return model.at(Vector::Constant(1, direction * distance));
  };
  const auto margin = [&](double distance) {
    const double value = at(distance).value;
    return std::isnan(value) ? -kInfinity : value + kNearlyCertain;
  };
  double far = 1;
  while (margin(far) < 0 && far < kFurthestCertainty) far *= 2;
  if (margin(far) < 0) return std::nullopt;
  const double distance = find_root(margin, far, far / 2, 0);
  if (!std::isfinite(distance) || !at(distance).finite()) return std::nullopt;
  Fit fit = describe_maximum(model, at(distance));
  fit.mark_limit(model, 0, direction);
  fit.log_likelihood = 0;
  return fit;
}

// One part of a family of counts may be best with a mean of 0, beside others that are as usual.
std::optional<Fit> fit_with_mean_of_zero(const FamilyModel& model, const Diagnosis& diagnosis) {
  const Family& family = model.family();
  if (family.support != Support::counts || diagnosis.trends.size() != 1 ||
      diagnosis.trends[0].toward != 0)
    return std::nullopt;
  const Index k = model.parameter_at(family.main);
  if (k < 0 || model.name(k) != diagnosis.trends[0].name || model.role(k) != Role::positive)
    return std::nullopt;
  Boxed held(model);
  const Solution rest =
      maximise(held.confine(k, -kStandInForZero, -kStandInForZero), diagnosis.at.point, kThorough);
  if (rest.stop != Stop::converged) return std::nullopt;
  Fit fit = describe_maximum(model, rest.at, held.box());
  fit.mark_limit(model, k, -1);
  return fit;
}

// Symmetric data have their maximum where a skew-normal's information is singular.
std::optional<Fit> fit_at_singularity(const FamilyModel& model, const Findings& found) {
  const Index k = model.parameter_at(model.family().ladder_on);
  if (!model.family().singular_at_zero || k < 0 || !found.failure ||
      found.ladder.rising_toward != 0)
    return std::nullopt;
  Boxed held(model);
  const Solution rest = maximise(held.confine(k, 0, 0), found.failure->at.point, kThorough);
  if (rest.stop != Stop::converged ||
      rise(rest.at, found.failure->at) > kNearlyCertain + 10 * rest.at.noise)
    return std::nullopt;
  Fit fit = describe_maximum(model, rest.at, held.box());
  fit.mark_nonregular();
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
  if (solution.stop != Stop::converged) throw refusal_for(FamilyLandscape(model), {Cause::stalled});
  return describe_maximum(model, solution.at);
}

Fit highest_peak(const FamilyLandscape& landscape) {
  const FamilyModel& model = landscape.model();
  // Nothing beats a limit at which the data are certain.
  for (const double direction : {-1.0, 1.0}) {
    const std::optional<Fit> limit = fit_at_limit(model, direction);
    if (limit && limit->log_likelihood == 0) return *limit;
    if (auto fit = model.size() == 1 ? fit_with_no_failures(model, direction) : std::nullopt)
      return *fit;
  }
  if (const auto peak = peak_from_few(landscape)) return describe_maximum(model, *peak);
  const Findings found = search(landscape);
  if (!found.peaks.empty()) return describe_maximum(model, found.peaks.front());
  if (auto fit = fit_at_singularity(model, found)) return *fit;
  Diagnosis diagnosis = diagnose(landscape, found);
  if (diagnosis.cause == Cause::none) return describe_maximum(model, diagnosis.at);
  if (diagnosis.cause == Cause::rising) {
    const double direction = diagnosis.at.point[0] > landscape.usual_start()[0] ? 1 : -1;
    if (auto fit = fit_at_limit(model, direction)) return *fit;
    if (auto fit = fit_with_mean_of_zero(model, diagnosis)) return *fit;
  }
  model.confirm_family(landscape.usual_start(), true);
  if (diagnosis.cause != Cause::degenerate && model.family().peaks_at_clusters &&
      model.evidence().complete())
    diagnosis.circumstance = "so many values are tied that ";
  throw refusal_for(landscape, diagnosis);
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
  return abs(nearest - estimate) < kOnAValue * unit ? nearest : estimate;
}

// Withdraws the standard errors that the usual theory does not support.
void mark_nonregular(Fit& fit, const FamilyModel& model) {
  const auto range = [&](int place) {
    const double coordinate = model.law_at(fit.point)[place];
    return Interval{coordinate, coordinate};
  };
  const bool short_tail = ends_abruptly(model.family(), model.known(), range, [&] {
    return model.family().distribution(model.law_at(fit.point), model.evidence().frame());
  });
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
    if (!std::isfinite(fit.estimate[k]) && fit.status != Status::boundary) throw too_extreme();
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
  const bool one_peak = family.ladder.empty() && !family.peaks_at_clusters &&
                        family.find(Role::cusp) < 0 && family.components == 1 &&
                        family.threshold() < 0;
  if (one_peak && observations.complete() && family.reduction == ReductionKind::none) {
    const FamilyModel model(
        family, known,
        std::make_shared<SampleEvidence>(family, known, sample_for(family, observations), frame));
    const Solution solution = maximise(model, point, kRefit);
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
  const Frame frame = family.takes_unit_from_data()
                          ? family.frame_near(pilot, sample->extremes.lower, known.trials)
                          : family.frame_for(start, pilot.quantile(0.5), known.trials);
  const FamilyModel model(family, known,
                          std::make_shared<SampleEvidence>(family, known, sample, frame));

  std::vector<Values> starts{start};
  if (!std::all_of(hint.fixed.begin(), hint.fixed.end(), [](double x) { return std::isnan(x); }))
    starts.push_back(hint.with(start));
  Fit fit = highest_peak(FamilyLandscape(model, std::move(pilot), std::move(starts)));
  model.confirm_family(fit.point, true);
  for (Index k = 0; k < model.size(); ++k) {
    if (model.kinked(k)) fit.estimate[k] = snapped(fit.estimate[k], frame.unit, *sample);
  }
  check_representable(fit, model);
  mark_nonregular(fit, model);
  return {std::move(fit), frame, sample->n, std::nullopt};
}

}  // namespace fisherlik

#include "solve/fit_family.h"

#include "likelihood/refusal.h"
#include "likelihood/summary.h"
#include "solve/newton.h"

namespace fisherlik {
namespace {

Values with_fixed(Values values, const Known& known) {
  for (int j = 0; j < kMostParameters; ++j) values[j] = known.value_or(j, values[j]);
  return values;
}

Vector link_coordinates_of(const FamilyModel& model, const Values& values) {
  Vector coordinates(model.size());
  for (Index k = 0; k < model.size(); ++k)
    coordinates[k] = model.link(k).from_user(values[model.place(k)]);
  return coordinates;
}

Refusal too_extreme() {
  return bad_input(
      "the estimate or its likelihood is beyond the range of a double.\n"
      "Rescale `x`, or give `fixed` values that suit the data.");
}

Refusal no_spread(const Family& family, const Summary& summary) {
  std::string names;
  for (const Parameter& parameter : family.parameters) {
    names += (names.empty() ? "`" : " or `") + std::string(parameter.name) + "`";
  }
  return no_maximum("every value of `x` is " + shown(summary.origin) +
                    ", so the likelihood grows without limit as the distribution narrows to that "
                    "point.\nCollect values that differ, or give " +
                    names + " in `fixed`.");
}

void check_ends(const Family& family, const Known& known, const Summary& summary) {
  for (int j = 0; j < family.size(); ++j) {
    const Role role = family.parameters[j].role;
    const bool below = role == Role::lower_end && summary.min < known.fixed[j];
    const bool above = role == Role::upper_end && summary.max > known.fixed[j];
    if (!below && !above) continue;
    throw bad_input("`fixed` puts `" + std::string(family.parameters[j].name) + "` at " +
                    shown(known.fixed[j]) + ", but `x` holds " +
                    shown(below ? summary.min : summary.max) +
                    ".\nFix it at a value that covers the data, or leave it free.");
  }
}

// A count's parameter can have its maximum at a limit, where its coordinate is infinite. A finite
// coordinate at which the likelihood has long been flat stands in for that.
std::optional<Fit> fit_at_limit(const FamilyModel& model, double direction) {
  const double stand_in = direction * (80 + abs(log(model.evidence().size())));
  const Evaluation limit = model.at(Vector::Constant(1, stand_in));
  if (limit.gradient[0] * direction < 0) return std::nullopt;
  Fit fit = describe_maximum(model, limit);
  fit.status = Status::boundary;
  fit.estimate[0] = model.link(0).to_user(direction * kInfinity);
  fit.log_likelihood = 0;  // the limit is certain to give the one value seen
  fit.withdraw_std_error(0);
  return fit;
}

Fit fit_from(const FamilyModel& model, const Values& start) {
  Vector coordinates = link_coordinates_of(model, start);
  if (model.family().axis() == Axis::count && model.size() == 1 && std::isinf(coordinates[0])) {
    const double direction = coordinates[0] > 0 ? 1 : -1;
    if (const std::optional<Fit> fit = fit_at_limit(model, direction)) return *fit;
    coordinates[0] = direction * -log(kEpsilon);  // the estimate was only rounded to the limit
  }
  const Solution solution = maximise(model, model.point_at(coordinates));
  if (solution.stop == Stop::infeasible) throw too_extreme();
  if (solution.stop != Stop::converged) {
    throw no_convergence("the search for the maximum did not settle.\nCheck that the " +
                         std::string(model.family().name) + " family and `fixed` suit the data.");
  }
  return describe_maximum(model, solution.at);
}

}  // namespace

FamilyFit fit_summary(const Family& family, const Known& known, const Summary& summary) {
  check_known(family, known);
  check_ends(family, known, summary);
  const Values start = with_fixed(family.estimate(summary, known), known);
  const Frame frame = family.frame_for(start, summary.origin, known.trials);
  const FamilyModel model(family, known, std::make_shared<SummaryEvidence>(family, summary, frame));

  const bool constant = summary.spread == 0 && summary.min == summary.max;
  const bool degenerate = family.reduction == ReductionKind::extremes
                              ? start[0] == start[1]
                              : !link_coordinates_of(model, start).allFinite();
  if (degenerate && family.axis() != Axis::count) {
    throw constant ? no_spread(family, summary) : too_extreme();
  }

  Fit fit = fit_from(model, start);
  for (Index k = 0; k < model.size(); ++k) {
    if (family.closed_form) fit.estimate[k] = start[model.place(k)];
    if (!std::isfinite(fit.estimate[k])) throw too_extreme();
  }
  if (family.reduction == ReductionKind::extremes) fit.status = Status::nonregular;
  return {fit, frame};
}

}  // namespace fisherlik

#include "fit/diagnosis.h"

#include "optim/curvature.h"
#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// More names than this are a page, not a message.
constexpr std::size_t kMostNamed = 12;
// A parameter takes part in a movement if it has this share of the largest part.
constexpr double kNotableShare = 0.1;
// With no more coordinates than this, a ridge is looked for along each.
constexpr Index kMostForEveryRidge = 3;
// Ridges whose ends differ by less than this share of their height are the same one.
constexpr double kSameEnd = 1e-6;
// A coordinate that has come this far and has no more effect is on its way to a limit.
constexpr double kTravelled = 3;
// Eigenvalues of a unit-diagonal information: below the first is level, below the second a saddle.
constexpr double kLevelCurvature = 1e-6;
constexpr double kSaddleCurvature = -1e-4;
// The share of a parameter's squared gradient that makes it part of a level direction.
constexpr double kLoading = 1e-3;
// A score of this many standard errors is no slope.
constexpr double kNoSlope = 1e-3;
// Toward a pole, each tenfold step nearer gains about as much as the last. Toward a kink or a wall
// it gains a tenth, and toward a square-root cusp a third.
constexpr double kLeastGainRatio = 0.8;
constexpr double kLeastGainEachDecade = 0.01;
constexpr int kDecadesOfEvidence = 4;
constexpr int kMostDecades = 14;

// A coordinate on a scale where any parameter that goes to an end of its range keeps moving.
double stretched(const Link& link, double coordinate) {
  if (std::isinf(link.lowest) && std::isinf(link.highest))
    return link.shape == Link::Shape::identity ? std::asinh(coordinate) : coordinate;
  return (std::isfinite(link.lowest) ? log(coordinate - link.lowest) : 0) -
         (std::isfinite(link.highest) ? log(link.highest - coordinate) : 0);
}

Trend toward_end(const Model& model, Index k, double direction) {
  const Link link = model.link(k);
  return {model.name(k), link.to_user(direction < 0 ? link.lowest : link.highest)};
}

void add_trend(std::vector<Trend>& trends, Trend trend) {
  const auto same = [&](const Trend& other) { return other.name == trend.name; };
  if (std::none_of(trends.begin(), trends.end(), same)) trends.push_back(std::move(trend));
}

Vector parameters_at(const Model& model, const Vector& point) {
  Vector values(model.size());
  for (Index k = 0; k < model.size(); ++k)
    values[k] = model.link(k).to_user(model.link_coordinate(k, point).value);
  return values;
}

double height_at(const Model& model, Vector values) {
  for (Index k = 0; k < model.size(); ++k) values[k] = model.link(k).from_user(values[k]);
  return values.allFinite() ? model.value_at(model.point_at(values)) : kNaN;
}

// Looks back toward the start, from ever nearer the place where the climb ended.
std::optional<Diagnosis> pole_at(const Model& model, const Vector& start, const Evaluation& at) {
  const Vector end = parameters_at(model, at.point);
  const Vector back = parameters_at(model, start) - end;
  double height = kNaN;
  double gain = kNaN;
  double share = 1;
  for (int decade = 0, steady = 0; steady < kDecadesOfEvidence; ++decade) {
    if (decade == kMostDecades) return std::nullopt;
    share /= 10;
    const double next = height_at(model, end + share * back);
    steady = next - height > larger(kLeastGainEachDecade, kLeastGainRatio * gain) ? steady + 1 : 0;
    gain = next - height;
    height = next;
  }
  Diagnosis pole{Cause::unbounded, {}, at};
  for (Index k = 0; k < model.size(); ++k) {
    const Vector alone = end + 100 * share * back[k] * Vector::Unit(model.size(), k);
    if (height_at(model, alone) > at.value - gain) continue;
    pole.trends.push_back({model.name(k), abs(end[k]) < 100 * share * abs(back[k]) ? 0 : end[k]});
  }
  return pole;
}

void add_spent(const Model& model, const Vector& start, const Evaluation& at,
               std::vector<Trend>& trends) {
  for (Index k = 0; k < model.size(); ++k) {
    const double way =
        model.link_coordinate(k, at.point).value - model.link_coordinate(k, start).value;
    if (has_no_effect(at, k) && abs(way) > kTravelled) add_trend(trends, toward_end(model, k, way));
  }
}

// Those that move most along the direction of least information: in its own units, and in none.
std::vector<Index> ridge_coordinates(const Model& model, const Evaluation& at) {
  std::vector<Index> coordinates;
  const LocalModel local(at, model.box());
  if (model.size() <= kMostForEveryRidge) {
    for (Index k = model.size() - 1; k >= 0; --k) coordinates.push_back(k);
  } else if (!local.free.empty()) {
    const Spectrum axes = spectrum(local.information);
    Index least = 0;
    Index most = 0;
    axes.values.cwiseAbs().minCoeff(&least);
    axes.vectors.col(least).cwiseAbs().maxCoeff(&most);
    coordinates.push_back(local.free[most]);
    Curvature(at, model.box()).spectrum.vectors.col(0).cwiseAbs().maxCoeff(&most);
    if (most != coordinates.front()) coordinates.push_back(most);
  }
  return coordinates;
}

Ridge ridge_along(const Landscape& landscape, const Vector& from, Index k) {
  const Link link = landscape.model().link(k);
  const bool inverse =
      link.shape == Link::Shape::reciprocal || link.shape == Link::Shape::minus_log;
  const auto next = [&](double value, double direction, int step) {
    if (inverse) return direction > 0 ? 3 * value + 0.1 : value / 3;
    if (std::isfinite(link.lowest + link.highest))
      return value / 2 + (direction > 0 ? link.highest : link.lowest) / 2;
    return value + direction * landscape.ridge_step(k, step);
  };
  return follow_ridge(landscape.model(), from, k, next, landscape.effort());
}

Diagnosis from_ridge(const Model& model, const Vector& start, const Ridge& ridge) {
  if (ridge.end == Ridge::End::level) {
    // The other coordinates may have had to go to a limit to make it so.
    Diagnosis spent{Cause::rising, {}, ridge.first};
    add_spent(model, start, ridge.first, spent.trends);
    if (!spent.trends.empty()) return spent;
    Diagnosis level{Cause::level, loose_parameters(model, ridge.last), ridge.last};
    for (const Trend& trend : trends_between(model, ridge.first.point, ridge.last.point))
      add_trend(level.trends, {trend.name});
    return level;
  }
  // Only the last stretch shows where the ridge leads: it may have turned on the way.
  Diagnosis rising{ridge.end == Ridge::End::unbounded ? Cause::unbounded : Cause::rising,
                   trends_between(model, ridge.late, ridge.last.point), ridge.last};
  add_spent(model, start, ridge.last, rising.trends);
  return rising;
}

// A walk may rise onto a level ridge and follow it to its end. That is no higher than where the
// climb met it, near the start.
bool is_level_with(const Model& model, const Vector& start, const Evaluation& end,
                   const Ridge& ridge) {
  if (ridge.end == Ridge::End::unbounded || (end.point - start).cwiseAbs().maxCoeff() > kTravelled)
    return false;
  for (Index k = 0; k < model.size(); ++k) {
    if (has_no_effect(end, k) || model.box().touches(end.point, k)) return false;
  }
  return abs(rise(end, ridge.last)) < 10 * (end.noise + ridge.last.noise) &&
         abs(Curvature(end, model.box()).least()) < kLevelCurvature;
}

// Follows coordinates uphill until one turns, or is shown not to.
std::optional<Diagnosis> along_ridges(const Landscape& landscape, const Evaluation& end) {
  const Model& model = landscape.model();
  const Vector start = landscape.made_feasible(landscape.usual_start());
  const std::vector<Index> coordinates = ridge_coordinates(model, end);
  std::optional<Ridge> endless;
  std::optional<Evaluation> furthest;
  for (const Index k : coordinates) {
    const Ridge ridge = ridge_along(landscape, start, k);
    if (ridge.end == Ridge::End::peak && landscape.is_regular({ridge.last, Stop::converged}))
      return Diagnosis{Cause::none, {}, ridge.last};
    const bool gained = rise(ridge.first, ridge.last) > kSameEnd * (1 + abs(ridge.last.value));
    if (gained && (!furthest || ridge.last.value > furthest->value)) furthest = ridge.last;
    if (!ridge.is_endless()) continue;
    const double lead =
        endless ? rise(endless->last, ridge.last) / (1 + abs(ridge.last.value)) : kInfinity;
    if (lead > kSameEnd || (lead > -kSameEnd && endless->end == Ridge::End::level)) endless = ridge;
  }
  if (endless && is_level_with(model, start, end, *endless))
    return Diagnosis{Cause::level, loose_parameters(model, end), end};
  if (endless) return from_ridge(model, start, *endless);
  // A walk that was lost may have been crossing a plateau.
  for (const Evaluation& from : {furthest.value_or(end), end}) {
    for (const Index k : coordinates) {
      Ridge ridge = ridge_along(landscape, from.point, k);
      if (!ridge.is_endless()) continue;
      if (furthest && ridge.end == Ridge::End::level)
        ridge = {Ridge::End::rises_for_ever, ridge.first, from, start};
      return from_ridge(model, start, ridge);
    }
    if (!furthest) break;
  }
  return std::nullopt;
}

// What the end of a climb shows by itself.
Diagnosis at_end(const Landscape& landscape, const Solution& failure) {
  const Model& model = landscape.model();
  const Evaluation& at = failure.at;
  if (failure.stop == Stop::out_of_steps) return {Cause::out_of_steps, {}, at};
  const auto errors = at.hessian.diagonal().cwiseAbs().array().sqrt() + kNoSlope;
  if (failure.stop == Stop::stalled || (at.gradient.array().abs() > kNoSlope * errors).any())
    return {Cause::stalled, {}, at};
  Diagnosis found{Cause::rising, {}, at};
  add_spent(model, landscape.usual_start(), at, found.trends);
  if (!found.trends.empty()) return found;
  const double least = Curvature(at, model.box()).least();
  if (least > -kSaddleCurvature) return {Cause::stalled, {}, at};
  return {least < kSaddleCurvature ? Cause::saddle : Cause::level, loose_parameters(model, at), at};
}

}  // namespace

std::string listed(const std::vector<std::string>& phrases) {
  std::string list;
  for (std::size_t k = 0; k < std::min(phrases.size(), kMostNamed); ++k)
    append(list, k + 1 == phrases.size() ? " and " : ", ", phrases[k]);
  if (phrases.size() > kMostNamed)
    list += " and " + std::to_string(phrases.size() - kMostNamed) + " more";
  return list;
}

std::vector<Trend> loose_parameters(const Model& model, const Evaluation& at) {
  const Curvature curvature(at, model.box());
  std::vector<Trend> trends;
  for (Index j = 0; j < model.size(); ++j) {
    const Vector slopes = model.link_coordinate(j, at.point).gradient.cwiseProduct(curvature.scale);
    const Vector loadings = transpose_times(curvature.spectrum.vectors, slopes.normalized());
    double loading = 0;
    for (Index k = 0; k < model.size(); ++k) {
      if (k == 0 || curvature.spectrum.values[k] < kLevelCurvature)
        loading += loadings[k] * loadings[k];
    }
    if (loading > kLoading) trends.push_back({model.name(j)});
  }
  return trends;
}

std::vector<Trend> trends_between(const Model& model, const Vector& from, const Vector& to) {
  Vector moves(model.size());
  for (Index k = 0; k < model.size(); ++k) {
    const double move = stretched(model.link(k), model.link_coordinate(k, to).value) -
                        stretched(model.link(k), model.link_coordinate(k, from).value);
    moves[k] = std::isfinite(move) ? move : 0;
  }
  std::vector<Trend> trends;
  for (Index k = 0; k < model.size(); ++k) {
    if (abs(moves[k]) > kNotableShare * moves.cwiseAbs().maxCoeff())
      trends.push_back(toward_end(model, k, moves[k]));
  }
  return trends;
}

std::optional<Diagnosis> unbounded_at(const Landscape& landscape, const Evaluation& at) {
  std::optional<Diagnosis> corner = landscape.corner_at(at);
  if (corner) return corner->cause == Cause::unbounded ? corner : std::nullopt;
  return pole_at(landscape.model(), landscape.usual_start(), at);
}

Diagnosis diagnose(const Landscape& landscape, const Findings& found) {
  if (!found.failure) return {Cause::infeasible};
  const Solution& failure = found.first->stop == Stop::infeasible ? *found.failure : *found.first;
  if (found.is_on_ridge)
    return {Cause::rising,
            trends_between(landscape.model(), landscape.usual_start(), failure.at.point),
            failure.at};
  const int way = found.ladder.rising_toward;
  const std::optional<LadderPlan> plan = way != 0 ? landscape.ladder() : std::nullopt;
  const auto along_ladder = [&](Cause cause) {
    return Diagnosis{
        cause, {toward_end(landscape.model(), plan->coordinate, way)}, failure.at, {}, way};
  };
  if (plan && plan->ends_compete[way < 0 ? 0 : 1]) return along_ladder(Cause::rising);
  if (auto unbounded = unbounded_at(landscape, failure.at)) return std::move(*unbounded);
  if (plan) return along_ladder(Cause::degenerate);
  if (auto corner = landscape.corner_at(failure.at); corner && corner->cause == Cause::level)
    return std::move(*corner);
  if (landscape.may_have_ridges()) {
    if (auto ridge = along_ridges(landscape, failure.at)) return std::move(*ridge);
  }
  for (const Solution* end : {&failure, &*found.failure}) {
    if (auto corner = landscape.corner_at(end->at)) return std::move(*corner);
  }
  return at_end(landscape,
                {failure.at, failure.stop == Stop::converged ? Stop::flat : failure.stop});
}

Refusal refusal_for(const Landscape& landscape, const Diagnosis& diagnosis) {
  std::vector<std::string> phrases;
  phrases.reserve(diagnosis.trends.size());
  for (const Trend& trend : diagnosis.trends)
    phrases.push_back(quoted(trend.name) +
                      (std::isnan(trend.toward) ? "" : " goes to " + shown(trend.toward, 7)));
  const std::string who = listed(phrases);
  const std::string remedy = ".\n" + landscape.remedy(diagnosis);
  const std::string subject = diagnosis.circumstance + "the likelihood ";
  const std::string as = who.empty() ? "" : " as " + who;
  switch (diagnosis.cause) {
    case Cause::infeasible:
      return bad_input("the likelihood or its derivatives are not finite at any start" + remedy);
    case Cause::unbounded:
      return no_maximum(subject + "is unbounded" + as + remedy);
    case Cause::degenerate:
      return no_maximum(subject + "has no regular peak: it keeps rising" + as + remedy);
    case Cause::rising:
      return no_maximum(subject + "keeps rising toward a limit" + as + remedy);
    case Cause::level:
      return no_single_maximum(diagnosis.circumstance + who +
                               " cannot be identified: other values fit equally well" + remedy);
    case Cause::saddle:
      return no_convergence("the search ended at a saddle point in " + who + ", not at a maximum" +
                            remedy);
    case Cause::out_of_steps:
      return no_convergence("the search ran out of steps, and did not settle" + remedy);
    default:
      return no_convergence("the search did not settle: the slope is not zero, but no step helps" +
                            remedy);
  }
}

}  // namespace fisherlik

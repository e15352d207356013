#include "fit/marginal_landscape.h"

#include "fit/diagnosis.h"
#include "fit/search.h"
#include "optim/curvature.h"
#include "optim/secant.h"

namespace fisherlik {
namespace {

// Six digits are promised, and a Hessian by differences has five.
constexpr Effort kMarginalEffort{1e-8, 200};
constexpr Effort kForFixedStart{1e-2, 30};
constexpr Effort kOnFewBlocks{1e-2, 20};
constexpr Effort kBySecants{1e-9, 60};
// With fewer rows, the Hessians that secants save take no time.
constexpr std::size_t kRowsWorthSecants = 1000;
// MacKay's fixed point brings a spread to within this factor in a few rounds. One round changes it
// by no more than these, so that no start is at 0, where every slope is.
constexpr double kNearEnough = 1.5;
constexpr int kMostSpreadRounds = 5;
constexpr Interval kSpreadChange{0.4, 30};
constexpr double kFirstSerialCorrelation = 0.3;
// A spread of this much on a log or logit scale puts nearly all groups at one end or the other.
constexpr double kAbsurdSpread = 30;
// A spread within this many standard errors of 0 may have a second peak. It is tried at these
// multiples of its start.
constexpr double kWeakSpread = 3.5;
constexpr std::array kOtherSpreads{0.02, 6.0};
// A term with more loadings than this is held from the search's peaks alone.
constexpr Index kMostForLongShots = 3;
// So many starts for each loading, whose logs are up to this far from the usual ones.
constexpr int kScatteredEach = 12;
constexpr double kSpreadScatter = 2.5;
// With fewer binary rows than this for each effect, this spread is tried too.
constexpr double kFewRowsInGroup = 5;
constexpr double kFarSpread = 8;
// A smooth's rungs are this factor apart, and end where each effect's precision is this many times
// its prior's.
constexpr double kRungRatio = 3;
constexpr double kDetermined = 5;
constexpr int kMostRungs = 14;
constexpr Effort kOnRung{1e-2, 8};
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

// A location on a continuous axis is in the data's own spread, and may be any multiple of it.
bool can_run_away(const MarginalModel& model, const EffectTerm& term) {
  const Family& family = model.fixed().family();
  return term.is_grouped() && term.size() > 0 &&
         (family.axis() == Axis::count || family.parameters[term.place()].role != Role::location);
}

Index spread_count(const EffectTerm& term) {
  return term.size() == 0 ? 0 : term.has_matrix() ? term.width() : 1;
}

// Each spread becomes the size of its effects, over the share of them that the data determine.
// Returns the largest change, as a factor.
double update_spreads(const MarginalModel& model, const Mode& mode, Vector& point) {
  const Vector inverse = mode.factor.selected_inverse();
  double largest = 1;
  for (const EffectTerm& term : model.effects().terms()) {
    for (Index column = 0, count = spread_count(term); column < count; ++column) {
      double squares = 0;
      double determined = 0;
      for (Index a = term.first_effect + column; a < term.first_effect + term.effects();
           a += count) {
        squares += mode.effects[a] * mode.effects[a];
        determined += 1 - inverse[model.effects().pattern().diagonal(a)];
      }
      const double change = determined > 0 ? std::clamp(sqrt(squares / determined),
                                                        kSpreadChange.lower, kSpreadChange.upper)
                                           : 1;
      double& spread = point[term.coordinate(column, column)];
      spread = smaller(spread * change, can_run_away(model, term) ? kAbsurdSpread / 4 : kInfinity);
      largest = larger(largest, change);
    }
  }
  return largest;
}

}  // namespace

Effort MarginalLandscape::effort() const { return kMarginalEffort; }

// The regression's own peak if it has several, and otherwise somewhere near it.
Vector MarginalLandscape::fixed_start() const {
  const std::unique_ptr<Landscape> few = regression_.thinned();
  const Landscape& plain = few ? *few : static_cast<const Landscape&>(regression_);
  const Findings found = search(plain, kForFixedStart);
  return found.peaks.empty() ? plain.made_feasible(plain.usual_start()) : found.peaks.front().point;
}

Vector MarginalLandscape::usual_start() const {
  if (start_) return *start_;
  Vector point = Vector::Zero(model_.size());
  point.head(model_.fixed().size()) = fixed_start();
  for (const EffectTerm& term : model_.effects().terms()) {
    for (Index column = 0; column < spread_count(term); ++column)
      point[term.coordinate(column, column)] =
          model_.laplace().natural_step(point, term.place()) / 2;
  }
  for (int round = 0; round < kMostSpreadRounds && model_.integration() != Integration::none;
       ++round) {
    const std::optional<Mode> mode = model_.mode_near(point);
    if (!mode || update_spreads(model_, *mode, point) < kNearEnough) break;
  }
  for (const EffectTerm& term : model_.effects().terms()) {
    if (term.structure() == Structure::serial)
      point[term.first_coordinate + 1] = kFirstSerialCorrelation;
  }
  return *(start_ = point);
}

// Where the data say little of a term, it can have one peak at 0 and another inside.
void MarginalLandscape::add_other_spreads(const EffectTerm& term,
                                          std::vector<Start>& starts) const {
  const RegressionModel& fixed = model_.fixed();
  const auto changed = [&]() -> Vector& { return starts.emplace_back(Start{usual_start()}).point; };
  for (const double factor : kOtherSpreads) {
    changed().segment(term.first_coordinate, term.has_matrix() ? term.size() : 1) *= factor;
    if (term.structure() == Structure::serial)
      changed()[term.first_coordinate + 1] = factor < 1 ? -0.8 : 0.9;
  }
  // A few rows with two outcomes may be nearly separated within their groups.
  if (fixed.family().support == Support::binary &&
      model_.integration() == Integration::quadrature &&
      fixed.response().size() < kFewRowsInGroup * static_cast<double>(term.effects()) &&
      is_small()) {
    Vector& point = changed();
    point.head(fixed.size()) *= kFarSpread / 2;
    for (Index column = 0; column < spread_count(term); ++column)
      point[term.coordinate(column, column)] = kFarSpread;
  }
  // A singular covariance has a peak for each sign of its correlation.
  for (Index row = 1; term.has_matrix() && row < term.width(); ++row) {
    for (const double sign : {-1.0, 1.0}) {
      Vector& point = changed();
      point[term.coordinate(row, 0)] = 2 * sign * point[term.coordinate(row, row)];
      point[term.coordinate(row, row)] *= kOtherSpreads[0];
    }
  }
}

// Among a few rows, the terms and the residual can share the variation in several ways.
void MarginalLandscape::add_scattered(std::vector<Start>& starts) const {
  const Predictor* residual = model_.fixed().predictors().free_at(model_.fixed().family().spread);
  for (int k = 1; k <= kScatteredEach * std::min<Index>(model_.size() - model_.fixed().size(), 3);
       ++k) {
    const Vector scatter = evenly_scattered(k, model_.size());
    Vector point = usual_start();
    for (const EffectTerm& term : model_.effects().terms()) {
      const double usual = model_.laplace().natural_step(usual_start(), term.place());
      for (Index row = 0; row < spread_count(term); ++row) {
        const Index own = term.coordinate(row, row);
        point[own] = usual * exp(kSpreadScatter * scatter[own] - 1);
        for (Index column = 0; column < row; ++column)
          point[term.coordinate(row, column)] = 2 * usual * scatter[term.coordinate(row, column)];
      }
    }
    if (residual != nullptr && residual->lone)
      point[residual->first] -= kSpreadScatter * (1 + scatter[residual->first]) * abs(scatter[0]);
    Box held = model_.box();
    const Index width = model_.fixed().predictors().main().width();
    held.lower.tail(model_.size() - width) = held.upper.tail(model_.size() - width) =
        point.tail(model_.size() - width);
    starts.push_back({approach(held, point, {1, 2}).point});
  }
}

// A smooth's columns differ in size by orders of magnitude, so a quick wiggle can have a peak of
// its own, far beyond the first. The profile is followed until the data determine every column, and
// each rung at which it has turned up is a start.
void MarginalLandscape::add_wigglier(const EffectTerm& term, const Evaluation& peak,
                                     std::vector<Start>& starts) const {
  const Index k = term.first_coordinate;
  Vector point = peak.finite() ? peak.point : usual_start();
  point[k] = larger(point[k], usual_start()[k] / kRungRatio);
  double height = peak.value;
  bool rising = false;
  for (int rung = 0; rung < kMostRungs; ++rung) {
    const std::optional<Mode> mode = model_.mode_near(point);
    if (!mode || mode->diagonal.segment(term.first_effect, term.effects()).minCoeff() > kDetermined)
      break;
    point[k] *= kRungRatio;
    Box held = within_reason().box();
    held.lower[k] = held.upper[k] = point[k];
    const Evaluation found = approach(held, point, kOnRung);
    if (!found.finite()) break;
    const bool higher = found.value > std::exchange(height, found.value);
    if (higher && rising) starts.pop_back();
    rising = higher || found.gradient[k] > 0;
    point = found.point;
    if (rising) starts.push_back({point});
  }
}

std::vector<Start> MarginalLandscape::starts_beside(const Evaluation& peak) const {
  std::vector<Start> starts;
  bool some_weak = false;
  for (const EffectTerm& term : model_.effects().terms()) {
    if (term.structure() == Structure::spherical) add_wigglier(term, peak, starts);
    bool weak = false;
    for (Index column = 0; column < spread_count(term); ++column) {
      const Index k = term.coordinate(column, column);
      weak = weak || !peak.finite() ||
             abs(peak.point[k]) * sqrt(abs(peak.hessian(k, k))) < kWeakSpread;
    }
    if (weak && model_.fixed().strips().rows <= kFewRows) add_other_spreads(term, starts);
    some_weak = some_weak || (weak && term.is_grouped());
  }
  if (some_weak && model_.integration() == Integration::closed &&
      model_.fixed().strips().rows <= kStripRows)
    add_scattered(starts);
  return starts;
}

std::vector<Start> MarginalLandscape::starts_if_held() const {
  std::vector<Start> all{{usual_start()}};
  for (const EffectTerm& term : model_.effects().terms()) {
    if (!is_dear() && term.size() > 0 && term.size() <= kMostForLongShots)
      add_other_spreads(term, all);
  }
  return all;
}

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
         can_run_away(model_, term) && k < term.first_coordinate + term.size(); ++k)
      boxed.confine(k, larger(model_.box().lower[k], -kAbsurdSpread),
                    smaller(model_.box().upper[k], kAbsurdSpread));
  }
  return boxed;
}

Evaluation MarginalLandscape::approach(const Box& box, const Vector& start,
                                       const Effort& effort) const {
  const Secant secant(box, [this](const Vector& at, bool guess) {
    return guess ? model_.rough_at(at) : model_.slope_at(at);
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
    if (!can_run_away(model_, term) || term.spread(at.point) < kAbsurdSpread / 2) continue;
    for (Index k = term.first_coordinate; k < term.first_coordinate + spread_count(term); ++k) {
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
  if (diagnosis.cause == Cause::rising || diagnosis.cause == Cause::level)
    return "Simplify the formulas, merge small groups, or give one of those in `fixed`.";
  return regression_.remedy(diagnosis);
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

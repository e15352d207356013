// Where the search of a marginal likelihood begins.
#include "fit/marginal_landscape.h"
#include "fit/search.h"

namespace fisherlik {
namespace {

constexpr Effort kForFixedStart{1e-2, 30};
// MacKay's fixed point brings a spread to within this factor in a few rounds. One round changes it
// by no more than these, so that no start is at 0, where every slope is.
constexpr double kNearEnough = 1.5;
constexpr int kMostSpreadRounds = 5;
constexpr Interval kSpreadChange{0.4, 30};
constexpr double kFirstSerialCorrelation = 0.3;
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
constexpr double kLargeEffect = 3;  // in its standard deviations
constexpr Effort kOnRung{1e-2, 8};

// Each spread becomes the size of its effects, over the share of them that the data determine.
// Returns the largest change, as a factor.
double update_spreads(const MarginalModel& model, const Mode& mode, Vector& point) {
  const Vector inverse = mode.factor.selected_inverse();
  double largest = 1;
  for (const EffectTerm& term : model.effects().terms()) {
    for (Index column = 0, count = term.spreads(); column < count; ++column) {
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
      spread = smaller(spread * change, model.can_run_away(term) ? kAbsurdSpread / 4 : kInfinity);
      largest = larger(largest, change);
    }
  }
  return largest;
}

// Among many rows, a wiggle that is worth a peak shows as an effect far larger than its share.
bool hides_wiggles(const MarginalModel& model, const Mode& mode,
                   const std::vector<const EffectTerm*>& smooths) {
  const Vector inverse = mode.factor.selected_inverse();
  for (const EffectTerm* term : smooths) {
    for (Index a = term->first_effect; a < term->first_effect + term->effects(); ++a) {
      const double variance = 1 - inverse[model.effects().pattern().diagonal(a)];
      if (mode.effects[a] * mode.effects[a] > kLargeEffect * kLargeEffect * variance) return true;
    }
  }
  return false;
}

}  // namespace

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
    for (Index column = 0; column < term.spreads(); ++column)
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
    for (Index column = 0; column < term.spreads(); ++column)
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
      for (Index row = 0; row < term.spreads(); ++row) {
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
void MarginalLandscape::add_wigglier(const std::vector<const EffectTerm*>& smooths,
                                     const Evaluation& peak, std::vector<Start>& starts) const {
  Vector point = peak.finite() ? peak.point : usual_start();
  for (const EffectTerm* term : smooths)
    point[term->first_coordinate] =
        larger(point[term->first_coordinate], usual_start()[term->first_coordinate] / kRungRatio);
  double height = peak.value;
  bool rising = false;
  for (int rung = 0; rung < kMostRungs; ++rung) {
    const std::optional<Mode> mode = model_.mode_near(point);
    if (rung == 0 && mode && model_.fixed().strips().rows > kFewRows &&
        !hides_wiggles(model_, *mode, smooths))
      return;
    Box held = within_reason().box();
    bool raised = false;
    for (const EffectTerm* term : smooths) {
      const Index k = term->first_coordinate;
      const bool more =
          mode &&
          mode->diagonal.segment(term->first_effect, term->effects()).minCoeff() < kDetermined;
      held.lower[k] = held.upper[k] = point[k] *= more ? kRungRatio : 1;
      raised = raised || more;
    }
    const Evaluation found = raised ? approach(held, point, kOnRung) : Evaluation{};
    if (!found.finite()) {
      // With several, the ladder's line can pass beside the peak, which is then reached from above.
      if (!raised && !rising && rung > 0 && smooths.size() > 1) starts.push_back({point});
      break;
    }
    const bool higher = found.value > std::exchange(height, found.value);
    if (higher && rising) starts.pop_back();
    rising = higher || std::any_of(smooths.begin(), smooths.end(), [&](const EffectTerm* term) {
               return found.gradient[term->first_coordinate] > 0;
             });
    point = found.point;
    if (rising) starts.push_back({point});
  }
}

std::vector<Start> MarginalLandscape::starts_beside(const Evaluation& peak) const {
  std::vector<Start> starts;
  std::vector<const EffectTerm*> smooths;
  bool some_weak = false;
  for (const EffectTerm& term : model_.effects().terms()) {
    if (term.structure() == Structure::spherical)
      add_wigglier({smooths.emplace_back(&term)}, peak, starts);
    bool weak = false;
    for (Index column = 0; column < term.spreads(); ++column) {
      const Index k = term.coordinate(column, column);
      weak = weak || !peak.finite() ||
             abs(peak.point[k]) * sqrt(abs(peak.hessian(k, k))) < kWeakSpread;
    }
    if (weak && model_.fixed().strips().rows <= kFewRows) add_other_spreads(term, starts);
    some_weak = some_weak || (weak && term.is_grouped());
  }
  // Each wiggle may hide in the residual that the others leave.
  if (smooths.size() > 1) add_wigglier(smooths, peak, starts);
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

}  // namespace fisherlik

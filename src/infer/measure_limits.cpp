#include "infer/measure_limits.h"

#include "infer/singular_limits.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// A count this many times the estimate that is still not rejected has no limit.
constexpr double kEndlessCount = 1e5;
// The inverse hyperbolic sines of places beyond any double, once they are squared or exponentiated.
constexpr double kEndOfPlainAxis = 200;
constexpr double kEndOfLogAxis = 10;
// No interval reaches from log odds this far out to those of any quantile that is asked for.
constexpr double kCertainOdds = 200;
// Past these log odds, a quantile beside an end of its law is lost in rounding.
constexpr double kFurthestOdds = 24;
// The search for a probability ends when its log odds are known to this.
constexpr double kOddsTolerance = 1e-9;
constexpr int kRation = 16000;
constexpr int kUnrationed = std::numeric_limits<int>::max();

// With integrated tails, a profile that wanders along a ridge could take minutes. Past this many
// evaluations, far more than a sound limit and its checks need, the target gives out and the path
// counts as lost.
class Rationed : public Smooth {
 public:
  Rationed(const Smooth& target, int& left) : target_(target), left_(left) {}
  Evaluation at(const Vector& point) const override {
    return left_-- > 0 ? target_.at(point) : Evaluation{point, kNaN};
  }
  Slow slow() const override { return left_ < kUnrationed / 2 ? Slow::values : target_.slow(); }

 private:
  const Smooth& target_;
  int& left_;
};

int ration_for(const Family& family) { return family.has_tails ? kUnrationed : kRation; }

double odds_limit(const MovingLaw& law, Inversion& inversion, const Smooth& odds, double goal) {
  const double centre = odds.value_at(inversion.profile().maximum().point);
  if (abs(centre) < kCertainOdds)
    return singular_limit(law.family, inversion, odds, goal, kEndOfLogScale);
  if (centre * goal > 0 || !rests_on_a_share(law.family, inversion)) return centre;
  // Only a share that leaves its bound can bring such odds back.
  const double limit = singular_limit(law.family, inversion, odds, goal, kEndOfLogScale);
  return std::isnan(limit) ? centre : limit;
}

// The last count, going in `direction` from the estimate, that is the quantile of an allowed law.
double count_limit(const MovingLaw& law, Inversion& inversion, double probability, double direction,
                   double goal) {
  const double estimate = law.at(inversion.profile().maximum().point,
                                 [&](const Distribution& counts, double) {
                                   return Term(quantile_of(counts, log(probability), Tail::lower));
                                 })
                              .value;
  bool lost = false;
  int ration = ration_for(law.family);
  const auto allowed = [&](double distance) {
    const double count = direction < 0 ? estimate - distance : estimate + distance - 1;
    if (count < 0 || count <= law.window.lower || count + 1 > law.window.upper) return false;
    const double odds =
        odds_limit(law, inversion, Rationed(TailOdds(law, count), ration), -direction * goal);
    lost = lost || std::isnan(odds) || ration < 0;
    return direction < 0 ? odds >= logit(probability) : odds < logit(probability);
  };
  double near = 0;
  double far = 1;
  for (; allowed(far); far *= 4) {
    if (far > kEndlessCount * (estimate + 1)) return lost ? kNaN : kInfinity;
    near = far;
  }
  while (far - near > 1) {
    const double middle = std::floor(near / 2 + far / 2);
    (allowed(middle) ? near : far) = middle;
  }
  return lost ? kNaN : estimate + direction * near;
}

// Whether a quantile can rest on one value while the parameters move, and then jump.
bool has_steps(const Family& family) { return family.has_atom || family.may_never_end(); }

// Of the quantile's own target. Where the quantile can be on an atom, at 0 or at infinity, its
// limit is at the place where the interval for the probability below just reaches the given one.
double continuous_limit(const MovingLaw& law, Inversion& inversion, const QuantileTarget& target,
                        double probability, double goal) {
  const Axis axis = law.frame.axis;
  const double far = axis == Axis::linear || axis == Axis::scaled ? kEndOfPlainAxis : kEndOfLogAxis;
  const Vector& maximum = inversion.profile().maximum().point;
  const auto directly = [&] {
    int ration = ration_for(law.family);
    const double found = inversion.limit(Rationed(target, ration), goal, far);
    return ration < 0 ? kNaN : found;
  };
  if (!has_steps(law.family)) return directly();
  bool lost = false;
  const auto excess_at = [&](double place) {
    const double limit = odds_limit(law, inversion, TailOdds(law, place), -goal);
    lost = lost || std::isnan(limit);
    return lost ? 0 : limit - logit(probability);
  };
  const auto excess = [&](double t) { return excess_at(std::sinh(t)); };
  const bool is_free = std::isfinite(target.value_at(maximum));
  if (law.family.has_atom && (goal < 0 || !is_free) && excess_at(kZeroPlace) >= 0)
    return lost ? kNaN : -kInfinity;
  if (law.family.may_never_end() && (goal > 0 || !is_free) && excess(far) < 0) return kInfinity;
  if (const double found = is_free ? directly() : kNaN; std::isfinite(found)) return found;
  if (excess(far) < 0) return kInfinity;
  const double found = find_root(excess, 0, 0.5, 1e-10);
  return lost ? kNaN : found;
}

double quantile_limit(const MovingLaw& law, Inversion& inversion, double probability, double goal) {
  const Axis axis = law.frame.axis;
  if (axis == Axis::count)
    return count_limit(law, inversion, probability, goal < 0 ? -1 : 1, abs(goal));
  const QuantileTarget target(law, probability);
  const double found = target.to_user(continuous_limit(law, inversion, target, probability, goal));
  if (std::isnan(found)) return found;
  return std::clamp(found, axis == Axis::scaled ? larger(0, law.window.lower) : law.window.lower,
                    law.window.upper);
}

// For a value past the fitted law's upper end if `goal` is positive, or else its lower one. The
// limit is at the probability whose quantile's interval just reaches the value.
double cumulative_hazard_by_quantiles(const MovingLaw& law, Inversion& inversion, double x,
                                      double goal) {
  bool lost = false;
  const QuantileTarget scale(law, 0.5);
  const auto excess = [&](double odds) {
    const double limit = quantile_limit(law, inversion, sigmoid(odds), goal);
    lost = lost || std::isnan(limit);
    return lost ? 0 : scale.from_user(limit) - scale.from_user(x);
  };
  double near = 0;
  double at_near = excess(near);
  const double way = at_near < 0 ? 1 : -1;
  while (abs(near) < kFurthestOdds) {
    const double far = way * larger(2 * abs(near), kFurthestOdds / 8);
    const double at_far = excess(far);
    if (lost) return kNaN;
    if ((at_far < 0) != (at_near < 0)) {
      const double odds = way > 0 ? narrow_root(excess, near, at_near, far, at_far, kOddsTolerance)
                                  : narrow_root(excess, far, at_far, near, at_near, kOddsTolerance);
      return lost ? kNaN : log1p(exp(odds));
    }
    near = far;
    at_near = at_far;
  }
  return way > 0 ? kInfinity : 0;
}

// Whether the measure is the same at x under every law of the family.
bool is_past_every_end(const MovingLaw& law, const Measure& measure, double x) {
  const Family& family = law.family;
  const Axis axis = law.frame.axis;
  const bool accrues = measure.kind() == Measure::Kind::cumulative_hazard;
  if (measure.kind() == Measure::Kind::tail_mean) return false;
  if (std::isinf(x) || x <= law.window.lower || x >= law.window.upper) return true;
  if (axis == Axis::count)
    return x < 0 || (family.support != Support::counts && x >= law.frame.trials) ||
           (accrues ? std::floor(x) <= law.window.lower
                    : x != std::floor(x) || measure.is_a_value()) ||
           family.share_of == ShareOf::nothing;
  if (family.has_atom && x == 0) return !accrues;
  return (axis != Axis::linear && x <= 0) || (axis == Axis::logit && x >= 1) ||
         x <= family.ends.lower || x >= family.ends.upper;
}

class MeasureTarget : public Smooth {
 public:
  MeasureTarget(const MovingLaw& law, const Measure& measure, double at)
      : law_(law), measure_(measure), at_(at) {}

  Evaluation at(const Vector& point) const override { return law_.at(point, measure_, at_); }
  Slow slow() const override { return measure_.is_a_value() ? Slow::derivatives : Slow::nothing; }

 private:
  const MovingLaw& law_;
  const Measure& measure_;
  double at_;
};

}  // namespace

MovingLaw law_of_sample(const FamilyModel& model, const Interval& window) {
  return {model.family(), model.evidence().frame(), window,
          [&model](const Vector& point, const LawFunction& function) {
            return model.function_of_law(point,
                                         [&](const Distribution& law) { return function(law, 0); });
          }};
}

Evaluation QuantileTarget::at(const Vector& point) const {
  return law_.at(point, [this](const Distribution& law, double shift) {
    const Term y = quantile_term(law, probability_) + shift;
    const double slope = 1 / std::hypot(1, y.value);
    return chain(y * slope, std::asinh(y.value), 1.0, -y.value * slope);
  });
}

Evaluation TailOdds::at(const Vector& point) const {
  return law_.at(point, [this](const Distribution& law, double shift) {
    return log_tail(law, place_ - shift, Tail::lower) - log_tail(law, place_ - shift, Tail::upper);
  });
}

BothSides::BothSides(const MovingLaw& law, Profile& profile, const Measure& measure, double at,
                     double goal)
    : profile_(profile) {
  if (measure.kind() == Measure::Kind::density || measure.kind() == Measure::Kind::hazard)
    profile.add_limits_of(TailOdds(law, standardise(law.frame, at)), goal);
}

double measure_limit(const MovingLaw& law, Inversion& inversion, const Measure& measure, double at,
                     double goal) {
  using Kind = Measure::Kind;
  if (measure.kind() == Kind::quantile) return quantile_limit(law, inversion, at, goal);
  const MeasureTarget target(law, measure, at);
  const Link link = measure.link(law.frame);
  const double centre = target.value_at(inversion.profile().maximum().point);
  if (std::isnan(centre)) return centre;
  if (std::isinf(centre) && (centre * goal > 0 || is_past_every_end(law, measure, at)))
    return link.to_user(centre);
  if (std::isinf(centre) && measure.kind() == Kind::cumulative_hazard &&
      !rests_on_a_share(law.family, inversion))
    return cumulative_hazard_by_quantiles(law, inversion, at, -goal);
  const BothSides sides(law, inversion.profile(), measure, at, abs(goal));
  int ration = ration_for(law.family);
  const double far = link.shape == Link::Shape::identity
                         ? kEndOfPlainScale
                         : kEndOfLogScale + (std::isinf(centre) ? 0 : abs(centre));
  const double found = singular_limit(law.family, inversion, Rationed(target, ration), goal, far);
  return ration < 0 ? kNaN : link.to_user(found);
}

}  // namespace fisherlik

#include "infer/measure_limits.h"

#include "math/roots.h"

namespace fisherlik {
namespace {

// A count this many times the estimate that is still not rejected has no limit.
constexpr double kEndlessCount = 1e5;
// The inverse hyperbolic sines of places beyond any double, once they are squared or exponentiated.
constexpr double kEndOfPlainAxis = 200;
constexpr double kEndOfLogAxis = 10;
// The search for a probability ends when its log odds are known to this.
constexpr double kOddsTolerance = 1e-9;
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

int ration_for(const Family& family) {
  if (family.has_tails) return kUnrationed;
  return family.axis() == Axis::count ? 16000 : 2000;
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
        inversion.limit(Rationed(TailOdds(law, count), ration), -direction * goal, 700);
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

// The place at which the interval for the probability below it just reaches the given one. This
// serves where the quantile itself is on an atom, at 0 or at infinity.
double limit_by_tails(const MovingLaw& law, Inversion& inversion, double probability,
                      double direction, double goal, double far) {
  bool lost = false;
  const auto excess_at = [&](double place) {
    const TailOdds odds(law, place);
    const double centre = odds.value_at(inversion.profile().maximum().point);
    const double limit = !(abs(centre) < kCertainOdds)
                             ? centre
                             : inversion.limit(odds, -direction * goal, kEndOfLogScale);
    lost = lost || std::isnan(limit);
    return lost ? 0 : limit - logit(probability);
  };
  const auto excess = [&](double t) { return excess_at(std::sinh(t)); };
  if (law.family.has_atom && excess_at(kZeroPlace) >= 0) return lost ? kNaN : -kInfinity;
  if (excess(far) < 0) return kInfinity;
  const double found = find_root(excess, 0, 0.5, 1e-10);
  return lost ? kNaN : found;
}

double quantile_limit(const MovingLaw& law, Inversion& inversion, double probability,
                      double direction, double goal) {
  const Axis axis = law.frame.axis;
  if (axis == Axis::count) return count_limit(law, inversion, probability, direction, goal);
  const QuantileTarget target(law, probability);
  int ration = ration_for(law.family);
  const double far = axis == Axis::linear || axis == Axis::scaled ? kEndOfPlainAxis : kEndOfLogAxis;
  const double found = target.to_user(
      has_steps(law.family) ? limit_by_tails(law, inversion, probability, direction, goal, far)
                            : inversion.limit(Rationed(target, ration), direction * goal, far));
  if (ration < 0 || std::isnan(found)) return kNaN;
  return std::clamp(found, axis == Axis::scaled ? larger(0, law.window.lower) : law.window.lower,
                    law.window.upper);
}

// For a value past an end of the fitted law, which is its upper end if `side` is 1. The limit is at
// the probability whose quantile's interval just reaches the value.
double cumulative_hazard_by_quantiles(const MovingLaw& law, Inversion& inversion, double x,
                                      double side, double goal) {
  bool lost = false;
  const QuantileTarget scale(law, 0.5);
  const auto excess = [&](double odds) {
    const double limit = quantile_limit(law, inversion, sigmoid(odds), side, goal);
    lost = lost || std::isnan(limit);
    return lost ? 0 : scale.from_user(limit) - scale.from_user(x);
  };
  const auto within = [&](double odds) {
    return excess(std::clamp(odds, kOddsOfDoubles.lower, kOddsOfDoubles.upper));
  };
  double near = 0;
  double at_near = within(near);
  const double way = at_near < 0 ? 1 : -1;
  for (double far = 3 * way; near > kOddsOfDoubles.lower && near < kOddsOfDoubles.upper; far *= 2) {
    const double at_far = within(far);
    if (lost) return kNaN;
    if ((at_far < 0) != (at_near < 0)) {
      const double odds = way > 0 ? narrow_root(within, near, at_near, far, at_far, kOddsTolerance)
                                  : narrow_root(within, far, at_far, near, at_near, kOddsTolerance);
      return lost ? kNaN : log1p(exp(odds));
    }
    near = far;
    at_near = at_far;
  }
  return way > 0 ? kInfinity : 0;
}

// Whether no law of the family has any values on one side of x.
bool is_past_every_end(const MovingLaw& law, double x) {
  const Axis axis = law.frame.axis;
  return axis == Axis::count || std::isinf(x) || (axis != Axis::linear && x <= 0) ||
         (axis == Axis::logit && x >= 1) || x <= larger(law.window.lower, law.family.ends.lower) ||
         x >= smaller(law.window.upper, law.family.ends.upper);
}

class MeasureTarget : public Smooth {
 public:
  MeasureTarget(const MovingLaw& law, const Measure& measure, double at)
      : law_(law), measure_(measure), at_(at) {}

  Evaluation at(const Vector& point) const override {
    return law_.at(point, [this](const Distribution& law, double shift) {
      return measure_.of(law, shift, law_.frame, at_);
    });
  }
  Slow slow() const override { return measure_.is_slow() ? Slow::derivatives : Slow::nothing; }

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

Interval measure_limits(const MovingLaw& law, Inversion& inversion, const Measure& measure,
                        double at, double goal) {
  using Kind = Measure::Kind;
  if (measure.kind() == Kind::quantile)
    return {quantile_limit(law, inversion, at, -1, goal),
            quantile_limit(law, inversion, at, 1, goal)};
  const MeasureTarget target(law, measure, at);
  const Link link = measure.link(law.frame);
  const double centre = target.value_at(inversion.profile().maximum().point);
  if (std::isnan(centre)) return {kNaN, kNaN};
  if (std::isinf(centre)) {
    const double end = link.to_user(centre);
    if (measure.kind() != Kind::tail_mean && is_past_every_end(law, at)) return {end, end};
    const double other =
        measure.kind() == Kind::cumulative_hazard
            ? cumulative_hazard_by_quantiles(law, inversion, at, centre > 0 ? 1 : -1, goal)
            : kNaN;
    return centre > 0 ? Interval{other, end} : Interval{end, other};
  }
  const auto limit = [&](double direction) {
    int ration = ration_for(law.family);
    const double found = inversion.limit(
        Rationed(target, ration), direction * goal,
        link.shape == Link::Shape::identity ? kEndOfPlainScale : kEndOfLogScale + abs(centre));
    return ration < 0 ? kNaN : link.to_user(found);
  };
  return {limit(-1), limit(1)};
}

}  // namespace fisherlik

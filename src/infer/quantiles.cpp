#include "infer/quantiles.h"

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
  Slow slow() const override { return left_ < kUnrationed / 2 ? Slow::values : Slow::nothing; }

 private:
  const Smooth& target_;
  int& left_;
};

int ration_for(const Family& family) {
  if (family.has_tails) return kUnrationed;
  return family.axis() == Axis::count ? 16000 : 2000;
}

// A law given that its value is in a window, which is on its axis.
class Truncated : public Distribution {
 public:
  Truncated(const Distribution& whole, const Interval& window)
      : whole_(whole), window_(window), log_mass_(log_mass(window)) {}

  bool discrete() const override { return whole_.discrete(); }
  Bulk bulk() const override {
    const Bulk all = whole_.bulk();
    const double lowest =
        larger(all.lowest, discrete() ? std::floor(window_.lower) + 1 : window_.lower);
    const double highest =
        smaller(all.highest, discrete() ? std::floor(window_.upper) : window_.upper);
    if (all.has_atom && window_.lower < kZeroPlace)
      return {smaller(all.centre, highest), all.width, -kInfinity, highest, true};
    return {larger(lowest, smaller(all.centre, highest)), all.width, lowest, highest};
  }
  Term log_density(double y) const override { return whole_.log_density(y) - log_mass_; }
  std::optional<Term> closed_log_tail(double y, Tail tail) const override {
    return log_mass(tail == Tail::lower ? Interval{window_.lower, y} : Interval{y, window_.upper}) -
           log_mass_;
  }

 private:
  Term log_mass(const Interval& range) const {
    return log_probability(whole_, range, range.upper - range.lower);
  }

  const Distribution& whole_;
  Interval window_;
  Term log_mass_;
};

Evaluation function_within(const FamilyModel& model, const Vector& point, const Interval& window,
                           const std::function<Term(const Distribution&)>& function) {
  if (window.lower == -kInfinity && window.upper == kInfinity)
    return model.function_of_law(point, function);
  const Frame& frame = model.evidence().frame();
  const Interval places{standardise(frame, window.lower), standardise(frame, window.upper)};
  return model.function_of_law(
      point, [&](const Distribution& law) { return function(Truncated(law, places)); });
}

// The log odds of a value being at most a given one, on the axis.
class TailOdds : public Smooth {
 public:
  TailOdds(const FamilyModel& model, const Interval& window, double count)
      : model_(model), window_(window), count_(count) {}

  Evaluation at(const Vector& point) const override {
    return function_within(model_, point, window_, [this](const Distribution& law) {
      return log_tail(law, count_, Tail::lower) - log_tail(law, count_, Tail::upper);
    });
  }

 private:
  const FamilyModel& model_;
  Interval window_;
  double count_;
};

// The last count, going in `direction` from the estimate, that is the quantile of an allowed law.
double count_limit(const FamilyModel& model, Inversion& inversion, double probability,
                   const Interval& window, double direction, double goal) {
  const double estimate =
      function_within(model, inversion.profile().maximum().point, window,
                      [&](const Distribution& law) {
                        return Term(quantile_of(law, log(probability), Tail::lower));
                      })
          .value;
  bool lost = false;
  int ration = ration_for(model.family());
  const auto allowed = [&](double distance) {
    const double count = direction < 0 ? estimate - distance : estimate + distance - 1;
    if (count < 0 || count <= window.lower || count + 1 > window.upper) return false;
    const double odds =
        inversion.limit(Rationed(TailOdds(model, window, count), ration), -direction * goal, 700);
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
double limit_by_tails(const FamilyModel& model, Inversion& inversion, double probability,
                      const Interval& window, double direction, double goal, double far) {
  bool lost = false;
  const auto excess_at = [&](double place) {
    const TailOdds odds(model, window, place);
    const double centre = odds.value_at(inversion.profile().maximum().point);
    const double limit = !(abs(centre) < kCertainOdds)
                             ? centre
                             : inversion.limit(odds, -direction * goal, kEndOfLogScale);
    lost = lost || std::isnan(limit);
    return lost ? 0 : limit - logit(probability);
  };
  const auto excess = [&](double t) { return excess_at(std::sinh(t)); };
  if (model.family().has_atom && excess_at(kZeroPlace) >= 0) return lost ? kNaN : -kInfinity;
  if (excess(far) < 0) return kInfinity;
  const double found = find_root(excess, 0, 0.5, 1e-10);
  return lost ? kNaN : found;
}

}  // namespace

Evaluation QuantileTarget::at(const Vector& point) const {
  return function_within(model_, point, window_, [this](const Distribution& law) {
    const Term y = quantile_term(law, probability_);
    const double slope = 1 / std::hypot(1, y.value);
    return chain(y * slope, std::asinh(y.value), 1.0, -y.value * slope);
  });
}

double QuantileTarget::to_user(double value) const {
  return restore(model_.evidence().frame(), std::sinh(value));
}

double QuantileTarget::slope(double value) const {
  return std::cosh(value) * exp(-log_jacobian(model_.evidence().frame(), to_user(value)));
}

std::array<double, 2> quantile_limits(const FamilyModel& model, Inversion& inversion,
                                      double probability, const Interval& window, double goal) {
  const Axis axis = model.family().axis();
  const QuantileTarget target(model, probability, window);
  const auto limit = [&](double direction) {
    if (axis == Axis::count)
      return count_limit(model, inversion, probability, window, direction, goal);
    int ration = ration_for(model.family());
    const double far =
        axis == Axis::linear || axis == Axis::scaled ? kEndOfPlainAxis : kEndOfLogAxis;
    const double found = target.to_user(
        model.family().has_atom || model.family().may_never_end()
            ? limit_by_tails(model, inversion, probability, window, direction, goal, far)
            : inversion.limit(Rationed(target, ration), direction * goal, far));
    if (ration < 0) return kNaN;
    return std::isnan(found)
               ? found
               : std::clamp(found, axis == Axis::scaled ? larger(0, window.lower) : window.lower,
                            window.upper);
  };
  return {limit(-1), limit(1)};
}

}  // namespace fisherlik

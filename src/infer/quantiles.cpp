#include "infer/quantiles.h"

namespace fisherlik {
namespace {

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

// The log odds of a count being at most a given one.
class TailOdds : public Smooth {
 public:
  TailOdds(const FamilyModel& model, double count) : model_(model), count_(count) {}

  Evaluation at(const Vector& point) const override {
    return model_.function_of_law(point, [this](const Distribution& law) {
      return log_tail(law, count_, Tail::lower) - log_tail(law, count_, Tail::upper);
    });
  }

 private:
  const FamilyModel& model_;
  double count_;
};

// The last count, going in `direction` from the estimate, that is the quantile of an allowed law.
double count_limit(const FamilyModel& model, Inversion& inversion, double probability,
                   double direction, double goal) {
  const double estimate =
      model
          .function_of_law(inversion.profile().maximum().point,
                           [&](const Distribution& law) {
                             return Term(quantile_of(law, log(probability), Tail::lower));
                           })
          .value;
  bool lost = false;
  int ration = ration_for(model.family());
  const auto allowed = [&](double distance) {
    const double count = direction < 0 ? estimate - distance : estimate + distance - 1;
    if (count < 0) return false;
    const double odds =
        inversion.limit(Rationed(TailOdds(model, count), ration), -direction * goal, 700);
    lost = lost || std::isnan(odds) || ration < 0;
    return direction < 0 ? odds >= logit(probability) : odds < logit(probability);
  };
  double near = 0;
  double far = 1;
  for (; allowed(far); far *= 4) {
    if (far > 1e5 * (estimate + 1)) return lost ? kNaN : kInfinity;
    near = far;
  }
  while (far - near > 1) {
    const double middle = std::floor(near / 2 + far / 2);
    (allowed(middle) ? near : far) = middle;
  }
  return lost ? kNaN : estimate + direction * near;
}

}  // namespace

Evaluation QuantileTarget::at(const Vector& point) const {
  return model_.function_of_law(point, [this](const Distribution& law) {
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
                                      double probability, double goal) {
  const Axis axis = model.family().axis();
  const QuantileTarget target(model, probability);
  const auto limit = [&](double direction) {
    if (axis == Axis::count) return count_limit(model, inversion, probability, direction, goal);
    int ration = ration_for(model.family());
    const double found =
        target.to_user(inversion.limit(Rationed(target, ration), direction * goal,
                                       axis == Axis::linear || axis == Axis::scaled ? 200 : 10));
    if (ration < 0) return kNaN;
    return axis == Axis::scaled ? larger(0, found) : found;
  };
  return {limit(-1), limit(1)};
}

}  // namespace fisherlik

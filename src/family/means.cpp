#include "family/means.h"

namespace fisherlik {
namespace {

// Beyond these distances a tail is taken to fall as a power. They leave the squares of values
// finite.
constexpr double kFarOnLogAxis = 300;
constexpr double kFarOnPlainAxis = 1e60;
// The power is read over this many factors of e, and one nearer than this to the least is that.
constexpr double kPowerSpan = 20;
constexpr double kLeastPower = 1e-10;

// What is integrated for a mean reach: a tail, or the density times the distance.
class Tilted : public Distribution {
 public:
  Tilted(const Distribution& law, const Frame& frame, double pivot, double end, Integrand integrand)
      : law_(law),
        frame_(frame),
        pivot_(pivot),
        end_(end),
        side_(end > pivot ? 1 : -1),
        by_tails_(integrand == Integrand::tails && !law.discrete()),
        bulk_(law.bulk()) {
    double lowest = smaller(pivot, end);
    double highest = larger(pivot, end);
    if (law.discrete()) {
      lowest = std::floor(lowest) + 1;
      highest = side_ > 0 ? std::floor(end) : std::ceil(pivot) - 1;
    }
    if (!by_tails_ || (side_ < 0 && !bulk_.has_atom)) lowest = larger(lowest, bulk_.lowest);
    if (!by_tails_ || side_ > 0) highest = smaller(highest, bulk_.highest);
    bulk_ = {pivot, bulk_.width, lowest, highest};
    if (by_tails_) return;
    const double decay =
        law.discrete() ? kNaN
                       : exp(log_tail(law, pivot, tail()).value - law.log_density(pivot).value);
    const double step = decay > 0 ? smaller(decay, bulk_.width) : bulk_.width;
    bulk_.centre = pivot + side_ * smaller(step, (highest - lowest) / 2);
  }

  bool discrete() const override { return law_.discrete(); }
  Bulk bulk() const override { return bulk_; }
  std::vector<Bulk> modes() const override {
    std::vector<Bulk> modes{bulk_};
    for (const Bulk& mode : by_tails_ ? std::vector<Bulk>() : law_.modes()) {
      if (side_ * (mode.centre - bulk_.centre) > 0 && mode.centre > bulk_.lowest &&
          mode.centre < bulk_.highest)
        modes.push_back(mode);
    }
    return modes;
  }
  Term log_density(double y) const override {
    return by_tails_ ? log_tail(law_, y, tail()) + log_stretch(y)
                     : law_.log_density(y) + log_distance(y);
  }

  Term total() const {
    Interval range{-kInfinity, kInfinity};
    Term sum;
    if (!by_tails_ && std::isfinite(end_)) {
      const Term stopped = log_tail(law_, end_, tail());
      if (stopped.value > -kInfinity) sum = exp(stopped + log_distance(end_));
    }
    if (discrete() ? bulk_.lowest > bulk_.highest : bulk_.lowest >= bulk_.highest) return sum;
    if (const std::optional<Term> far = beyond_far()) {
      if (far->value == kInfinity) return *far;
      (side_ > 0 ? range.upper : range.lower) = far_place(0);
      sum += *far;
    }
    const Term near = log_integral(*this, range);
    return near.value == -kInfinity ? sum : sum + exp(near);
  }

 private:
  Tail tail() const { return side_ > 0 ? Tail::upper : Tail::lower; }

  double log_distance(double y) const {
    if (frame_.axis == Axis::log)
      return log(frame_.origin) + larger(y, pivot_) + log(-expm1(-abs(y - pivot_)));
    if (frame_.axis == Axis::logit) return log(abs(restore(frame_, y) - restore(frame_, pivot_)));
    return log(abs(y - pivot_)) + log(frame_.unit);
  }

  // Of the value, for each unit of its place.
  double log_stretch(double y) const {
    if (frame_.axis == Axis::log) return log(frame_.origin) + y;
    if (frame_.axis != Axis::logit) return log(frame_.unit);
    const double odds = abs(y + logit(frame_.origin));
    return -odds - 2 * log1p(exp(-odds));
  }

  // The distance shrinks by `back` factors of e.
  double far_place(double back) const {
    return pivot_ +
           side_ * (frame_.axis == Axis::log ? kFarOnLogAxis - back : kFarOnPlainAxis * exp(-back));
  }

  // None if nothing to speak of lies there.
  std::optional<Term> beyond_far() const {
    const bool plain = frame_.axis != Axis::log;
    if (frame_.axis == Axis::logit || (!plain && side_ < 0) ||
        std::isfinite(side_ > 0 ? bulk_.highest : bulk_.lowest))
      return std::nullopt;
    const auto for_each_factor = [&](double back) {
      return log_density(far_place(back)) + (plain ? log(kFarOnPlainAxis) - back : 0);
    };
    const Term last = for_each_factor(0);
    const double first = discrete() ? larger(std::round(bulk_.centre), bulk_.lowest) : bulk_.centre;
    if (!(last.value > log_density(first).value + log(bulk_.width) + 2 * kNegligibleLog))
      return std::nullopt;
    const Term power = (for_each_factor(kPowerSpan) - last) * (1 / kPowerSpan);
    return power.value > kLeastPower ? exp(last - log(power)) : Term(kInfinity);
  }

  const Distribution& law_;
  Frame frame_;
  double pivot_;
  double end_;
  double side_;
  bool by_tails_;
  Bulk bulk_;
};

}  // namespace

double pivot_of(const Distribution& law) {
  return law.discrete() ? std::round(law.bulk().centre) : law.bulk().centre;
}

Term mean_reach(const Distribution& law, const Frame& frame, double pivot, double end,
                Integrand integrand) {
  if (end == kInfinity && log_tail(law, kOverflowingPlace, Tail::upper).value > kNegligibleLog)
    return Term(kInfinity);
  // An atom at zero is met at the end of the values, and not at its own place.
  if (law.bulk().has_atom) end = larger(end, frame.axis == Axis::scaled ? 0 : kZeroPlace / 2);
  return end == pivot ? Term() : Tilted(law, frame, pivot, end, integrand).total();
}

Term integrated_mean(const Distribution& law, const Frame& frame) {
  const double pivot = pivot_of(law);
  return mean_reach(law, frame, pivot, kInfinity, Integrand::density) -
         mean_reach(law, frame, pivot, -kInfinity, Integrand::density) + restore(frame, pivot);
}

}  // namespace fisherlik

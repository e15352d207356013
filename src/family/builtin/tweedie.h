// Tweedie distribution with a power between 1 and 2: the sum of a Poisson number of gammas.
#pragma once

#include "family/definition.h"
#include "math/gamma_tail.h"
#include "math/wright.h"

namespace fisherlik {

struct Tweedie : Definition {
  static constexpr const char* kName = "tweedie";
  static constexpr const char* kTitle = "Tweedie";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"mu", Role::scale},
                                          Parameter{"phi", Role::positive},
                                          Parameter{"power", Role::power}};
  static constexpr int kSpread = 1;
  static constexpr bool kMainMoves = false;
  static constexpr bool kHasAtom = true;
  static constexpr bool kHasTails = true;
  static constexpr Build kBuild = Build::quick;

  // The gammas that make up a value, and the sums over how many there are.
  template <class T>
  struct Gammas {
    // Terms this far below the greatest change no digit.
    static constexpr double kNegligible = 38;
    // With sharper gammas than this, the law is a comb of spikes that takes for ever to add up.
    static constexpr double kSharpest = 1e3;
    // A count of 0 is then twelve deviations away.
    static constexpr double kLeastToIntegrate = 144;

    T log_shape;  // of each
    T shape;
    T log_events;  // their mean count
    T events;

    Gammas(const T& log_count, const T& log_each_shape)
        : log_shape(log_each_shape),
          shape(exp(log_shape)),
          log_events(log_count),
          events(exp(log_count)) {}

    struct Count {
      T size;
      T log_size;
      T log_shortfall;  // the log of the mean count over this one
    };

    // The log of the sum over counts of their chance times exp(given(count)), outward from the mean
    // count times exp(lead). The terms are smooth, so where there are many they are an integral.
    // Its nodes move with the law, so that its derivatives are not differences of huge numbers.
    template <class Given>
    T log_sum_from(const T& lead, Given given) const {
      if (!(shape.value < kSharpest)) return T(kNaN);
      const T log_centre = log_events + lead;
      const T centre = exp(log_centre);
      if (!std::isfinite(centre.value)) return T(-kInfinity);
      const double first = larger(std::round(centre.value), 1);
      const double deviation = sqrt(first / (1 + shape.value));
      const bool many = deviation > 3 && first > kLeastToIntegrate;
      // As a share of the centre, or as a count.
      const double stride = many ? deviation / first / 1.5 : 1;
      const auto term_at = [&](double step) {
        if (!many) {
          const double size = first + step;
          const double log_size = log(size);
          return log_poisson_peak(size) - poisson_drop(size, events, log_events) +
                 given(Count{T(size), T(log_size), log_events - log_size});
        }
        const Count count{centre * (1 + step), log_centre + log1p(step), -lead - log1p(step)};
        return given(count) - count.log_size * 0.5 - kLogRootTwoPi - stirling_error(count.size) -
               count.size * exp_remainder(count.log_shortfall);
      };
      T top = term_at(0);
      T sum(1.0);
      // Beside a huge log, rounding hides the terms' fall, and their sum is as little as the
      // rounding.
      const auto terms_differ = [&] { return abs(top.value) * kEpsilon < 1; };
      for (const double step : {stride, -stride}) {
        for (int k = 1; k * step > (many ? -1 : -first) && terms_differ(); ++k) {
          const T gap = term_at(k * step) - top;
          if (!(gap.value > -kNegligible) || k > 100 * kSharpest) break;
          sum = gap.value > 0 ? sum * exp(-gap) + 1.0 : sum + exp(gap);
          if (gap.value > 0) top += gap;
        }
      }
      return many ? top + log_centre + log(sum * stride) : top + log(sum);
    }
  };

  template <class T>
  struct Law : Gammas<T> {
    using typename Gammas<T>::Count;
    using Gammas<T>::kNegligible, Gammas<T>::log_shape, Gammas<T>::shape, Gammas<T>::log_events,
        Gammas<T>::events, Gammas<T>::log_sum_from;

    T log_mean;
    T log_dispersion;
    double log_origin;

    Law(const T* law, const Frame& frame)
        : Gammas<T>(log_events_of(law[0] + log(frame.origin), law[1], -law[2]), -law[2]),
          log_mean(law[0]),
          log_dispersion(law[1]),
          log_origin(log(frame.origin)) {}

    // For a mean in the user's units.
    static T log_events_of(const T& log_own_mean, const T& log_phi, const T& log_each_shape) {
      const T log_rest = log_sigmoid(log_each_shape);  // of 2 less the power
      return exp(log_rest) * log_own_mean - log_phi - log_rest;
    }

    // The log of the value over the mean of this many gammas.
    T step_to(double y, const Count& count) const { return y - log_mean + count.log_shortfall; }
    // The log of the likeliest count over the mean one.
    T lead_at(const Plain<T>& y) const { return (y - log_mean) * shape / (1.0 + shape); }

    // NaN where Wright's series has too many terms, or the lanes do not share a shape.
    T quick_log_density(const Plain<T>& y) const {
      using V = Plain<T>;
      const auto positive = y > kZeroPlace;
      const V place = select(positive, y, log_mean.value);
      const V centre = exp(log_events.value + lead_at(place).value);
      // Adding 2^52 leaves no digits after the point.
      const V first = larger(V(1.0), (centre + 0x1p52) - 0x1p52);
      const auto reached = first * (1.0 + shape.value) <= kWrightReach;
      T some(kNaN);
      if (any(positive && reached) && all(log_shape.value == min_lane(log_shape.value))) {
        // The value, in units of the gammas' scale.
        const T log_scaled = place - log_mean + log_events + log_shape;
        const T z = select(reached, log_events + shape * log_scaled, T(-kWrightReach));
        const T sum = log_wright(z, log_shape, select(reached, first, V(1.0)), kNegligible);
        some = select(reached, sum - events - exp(log_scaled), some);
      }
      return select(positive, some, select(y == kZeroPlace, -events, T(-kInfinity)));
    }

    // The series is summed for a law whose mean is the value, and the deviance gives the rest.
    T log_density(double y) const {
      if (const T quick = quick_log_density(y); !std::isnan(quick.value)) return quick;
      const T log_count = log_events_of(T(y + log_origin), log_dispersion, log_shape);
      const Jet<double, 2> own = log_density_at_mean(log_count.value, log_shape.value);
      if (!std::isfinite(own.value)) return T(own.value);
      const T step = log_mean - y;
      return chain(log_count, log_shape, own) -
             exp(log_count) * (exp_remainder(step * shape / (1.0 + shape)) +
                               shape * exp_remainder(-step / (1.0 + shape)));
    }

    // The tail away from the mean is added up, and so is the other if that one is not small.
    T log_tail(double y, double side) const {
      if (y <= kZeroPlace) {
        const T below = y == kZeroPlace ? -events : T(-kInfinity);
        return side < 0 ? below : log_complement(below);
      }
      const bool outer = (y > log_mean.value) == (side > 0);
      if (!outer) {
        const T other = log_tail(y, -side);
        if (other.value < -0.1) return log_complement(other);
      }
      const T some = log_sum_from(outer ? lead_at(y) : T(0.0), [&](const Count& count) {
        const T q = exp((log_shape + count.log_size) * -0.5) * side;
        return log_gamma_survival(step_to(y, count) / q, q);
      });
      if (side > 0) return some;
      return some.value == -kInfinity ? -events : some + softplus(-events - some);
    }
    T log_cdf(double y) const { return log_tail(y, -1); }
    T log_survival(double y) const { return log_tail(y, 1); }

    Bulk bulk() const {
      const double count = larger(events.value, 1);
      return {log_mean.value + log(count) - log_events.value, sqrt((1 + 1 / shape.value) / count),
              -kInfinity, kInfinity, true};
    }
  };

  // Each thread keeps its latest, because quadrature asks for one row at many means.
  static Jet<double, 2> log_density_at_mean(double log_events, double log_shape) {
    using Pair = Jet<double, 2>;
    static thread_local std::pair<double, double> asked{kNaN, kNaN};
    static thread_local Pair answer;
    if (asked == std::pair(log_events, log_shape)) return answer;
    asked = {log_events, log_shape};
    const Gammas<Pair> law(Pair::variable(log_events, 0), Pair::variable(log_shape, 1));
    answer = law.log_sum_from(Pair(0.0), [&](const Gammas<Pair>::Count& count) {
      const Pair total = law.shape * count.size;
      return (law.log_shape + count.log_size) * 0.5 - kLogRootTwoPi - stirling_error(total) -
             total * exp_remainder(count.log_shortfall);
    });
    return answer;
  }

  // Matches the variance, and takes the power that gives the share of zeros.
  static Values start(const Pilot& data, const Known& known) {
    const double mean = known.value_or(0, data.mean());
    const double variation = data.mean_of([mean](double x) { return std::pow(x / mean - 1, 2); });
    const double zeros = data.mean_of([](double x) { return x > 0 ? 0 : 1; });
    const double power = known.value_or(2, std::clamp(2 + 1 / (variation * log(zeros)), 1.2, 1.8));
    return {mean, variation * std::pow(mean, 2 - power), power};
  }

  static double draw(const Values& values, double) {
    const double rest = 2 - values[2];
    const double events = std::pow(values[0], rest) / (values[1] * rest);
    const double shape = rest / (values[2] - 1);
    const double count = draw_poisson(events);
    return count > 0 ? draw_gamma(count * shape) * values[0] / (events * shape) : 0;
  }
};

}  // namespace fisherlik

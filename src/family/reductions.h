// The ways in which a sample reduces to a Summary. A family with sufficient statistics names one.
//
// A centred reduction defines a centre and a `gap` between a value and that centre. The spread is
// the mean gap, and the log-likelihood is that of n values at the centre less a multiple of it.
#pragma once

#include "family/frame.h"

namespace fisherlik {

enum class ReductionKind { none, total, extremes, centred };

template <ReductionKind kWhich>
struct PlainReduction {
  static constexpr ReductionKind kKind = kWhich;
};

using NoReduction = PlainReduction<ReductionKind::none>;
using CountTotal = PlainReduction<ReductionKind::total>;
using Extremes = PlainReduction<ReductionKind::extremes>;

struct CentredReduction : PlainReduction<ReductionKind::centred> {
  static constexpr bool kCentreIsMeanOfData = false;  // rather than the mean along the axis
  static constexpr bool kSpreadIsDeviation = false;   // the root of the mean gap, in data units
  // Below this, a spread found as a difference of logs has lost too many digits.
  static constexpr double kLeastQuickSpread = 1e-4;
};

// Feeds whole vectors to two copies of an accumulator, for two chains of arithmetic, and the last
// few values to a third. An accumulator holds V sums and says what they amount to in `totals`.
template <template <class> class Accumulator, class V>
[[gnu::flatten]] auto accumulate(const double* x, std::size_t size, double pivot) {
  constexpr std::size_t stride = 2 * kWidth<V>;
  constexpr std::size_t longest_run = 960 * stride;  // 960 mantissas cannot overflow
  auto totals = Accumulator<double>(pivot).totals();
  std::size_t i = 0;
  while (size - i >= stride) {
    Accumulator<V> first(pivot);
    Accumulator<V> second(pivot);
    for (const std::size_t end = std::min(size, i + longest_run); i + stride <= end; i += stride) {
      first.add(load<V>(x + i));
      second.add(load<V>(x + i + kWidth<V>));
    }
    totals.add(first.totals());
    totals.add(second.totals());
  }
  Accumulator<double> rest(pivot);
  for (; i < size; ++i) rest.add(x[i]);
  totals.add(rest.totals());
  return totals;
}

// Two sums and the least value seen, with which the caller checks the data in the same pass.
struct Totals {
  double first;
  double second;
  double least;

  void add(const Totals& other) {
    first += other.first;
    second += other.second;
    least = smaller(least, other.least);
  }
};

// A sum of logs with no log for each value: mantissas multiply and exponents add.
template <class V>
struct LogSum {
  V product = 1.0;
  V exponents = 0.0;

  void add(const V& x, double exponent_origin) {
    product = product * mantissa(x);
    exponents += exponent(x) - exponent_origin;
  }
  double total() const {
    return sum_lanes(log(mantissa(product)) + (exponents + exponent(product)) * kLogTwo);
  }
};

// The mean and standard deviation along a linear or a log axis.
template <Axis kOn>
struct Moments : CentredReduction {
  static constexpr Axis kAxis = kOn;
  static constexpr bool kSpreadIsDeviation = true;

  template <class V>
  static V gap(const V& y, const Frame&) {
    return y * y;
  }

  static double mean_log_jacobian(const Summary& summary, const Frame& frame) {
    return log_jacobian(frame, summary.origin) - (kAxis == Axis::log ? summary.offset : 0);
  }

  template <class V>
  struct Sums {
    double pivot;
    V sum = 0.0;
    V squares = 0.0;
    V least = kInfinity;

    explicit Sums(double at) : pivot(at) {}
    void add(const V& x) {
      const V y = kAxis == Axis::log ? log_ratio(x, pivot) : x - pivot;
      sum += y;
      squares += y * y;
      least = smaller(x, least);
    }
    Totals totals() const { return {sum_lanes(sum), sum_lanes(squares), min_lane(least)}; }
  };

  template <class V>
  static bool quick(const double* x, std::size_t size, Summary& summary) {
    if (!std::isfinite(x[0]) || (kAxis == Axis::log && x[0] <= 0)) return false;
    const Totals totals = accumulate<Sums, V>(x, size, x[0]);
    const auto n = static_cast<double>(size);
    const double mean = totals.first / n;
    const double variance = totals.second / n - mean * mean;
    summary = {n, x[0], mean, sqrt(variance), 0, totals.least, 0};
    return variance > 1e-280 && variance < 1e280 && mean * mean < 100 * variance;
  }
};

// The mean, and its log less the mean of the logs.
struct MeanAndMeanLog : CentredReduction {
  static constexpr Axis kAxis = Axis::log;
  static constexpr bool kCentreIsMeanOfData = true;

  template <class V>
  static V gap(const V& y, const Frame&) {
    return exp_remainder(y);
  }

  static double mean_log_jacobian(const Summary& summary, const Frame& frame) {
    return log_jacobian(frame, summary.origin) - summary.offset + summary.spread;
  }

  template <class V>
  struct Sums {
    double exponent_origin;
    V sum = 0.0;
    LogSum<V> logs;
    V least = kInfinity;

    explicit Sums(double at) : exponent_origin(at) {}
    void add(const V& x) {
      sum += x;
      logs.add(x, exponent_origin);
      least = smaller(x, least);
    }
    Totals totals() const { return {sum_lanes(sum), logs.total(), min_lane(least)}; }
  };

  template <class V>
  static bool quick(const double* x, std::size_t size, Summary& summary) {
    const double unit = power_of_two_near(x[0]);
    const Totals totals = accumulate<Sums, V>(x, size, exponent(unit));
    const auto n = static_cast<double>(size);
    const double mean = totals.first / n;
    if (!(totals.least >= kSmallestNormal && std::isfinite(mean))) return false;
    summary = {n, mean, 0, log_ratio(mean, unit) - totals.second / n, 0, totals.least, 0};
    return summary.spread > kLeastQuickSpread;
  }
};

// The mean logit, and how far the geometric means of x and 1 - x fall short of summing to 1.
struct MeanLogsOfShares : CentredReduction {
  static constexpr Axis kAxis = Axis::logit;

  template <class V>
  static V gap(const V& y, const Frame& frame) {
    return Coin<V>(V(logit(frame.origin))).divergence(y);
  }

  static double mean_log_jacobian(const Summary& summary, const Frame&) {
    const double centre = logit(summary.origin) + summary.offset;
    return softplus(centre) + softplus(-centre) + 2 * summary.spread;
  }

  template <class V>
  struct Sums {
    LogSum<V> logs;
    LogSum<V> complement_logs;
    V least = kInfinity;
    V poison = 0.0;  // NaN once any value is not finite

    explicit Sums(double) {}
    void add(const V& x) {
      const V complement = 1.0 - x;
      logs.add(x, 0);
      complement_logs.add(complement, 0);
      least = smaller(smaller(x, complement), least);
      poison += x * 0.0;
    }
    Totals totals() const {
      return {logs.total() + sum_lanes(poison), complement_logs.total(), min_lane(least)};
    }
  };

  template <class V>
  static bool quick(const double* x, std::size_t size, Summary& summary) {
    const Totals totals = accumulate<Sums, V>(x, size, 0);
    const auto n = static_cast<double>(size);
    const double centre = (totals.first - totals.second) / n;
    if (!(totals.least >= kSmallestNormal && abs(centre) < 30)) return false;
    const double origin = sigmoid(centre);
    const double spread = -totals.second / n - softplus(centre);
    summary = {n, origin, centre - logit(origin), spread, 0, totals.least, 0};
    return spread > kLeastQuickSpread;
  }
};

}  // namespace fisherlik

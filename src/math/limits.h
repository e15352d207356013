// Functions that are 0/0 in their textbook form at a limit, written to be smooth through it.
#pragma once

#include "math/special.h"

namespace fisherlik {

// log(1 + a x) / a, which is x at a = 0.
template <class T>
class ScaledLog {
 public:
  explicit ScaledLog(const T& a) : a_(a), inverse_(1.0 / a) {}

  T operator()(const T& x) const {
    const T u = a_ * x;
    // The derivatives in a lose about 1 / a^2 rounding errors in the textbook form.
    return branch(
        abs(u.value) < kSmall && abs(a_.value) < kSmall / 2, [&] { return x - x * gap(u); },
        [&] { return log1p(u) * inverse_; });
  }

  // x less that, given an accurate log(1 + a x).
  T shortfall(const T& x, const T& logged) const {
    const T u = a_ * x;
    return branch(
        abs(u.value) < kSmall, [&] { return x * gap(u); }, [&] { return x - logged * inverse_; });
  }

 private:
  static constexpr double kSmall = 0.04;

  // 1 - log(1 + u) / u
  static T gap(const T& u) {
    constexpr std::array<double, 14> value = series(0);
    constexpr std::array<double, 14> first = series(1);
    constexpr std::array<double, 14> second = series(2);
    return chain(u, polynomial(u.value, value), polynomial(u.value, first),
                 polynomial(u.value, second));
  }

  static constexpr std::array<double, 14> series(int derivative) {
    std::array<double, 14> coefficients{};
    for (int i = 0; i < 14; ++i) {
      const int power = i + derivative;
      coefficients[i] = power == 0 ? 0 : (power % 2 == 0 ? -1.0 : 1.0) / (power + 1);
      for (int k = 0; k < derivative; ++k) coefficients[i] *= power - k;
    }
    return coefficients;
  }

  T a_;
  T inverse_;
};

// (exp(a x) - 1) / a, which undoes ScaledLog.
template <class T>
inline T scaled_expm1(const T& a, const T& x) {
  const T u = a * x;
  return abs(value_of(u)) < 0.3 ? x + x * u * polynomial(u, kExpRemainder) : expm1(u) / a;
}

// (exp(u) - 1 - u) / u^2, which is a half at 0.
template <class V, int N>
inline Jet<V, N> exp_remainder_ratio(const Jet<V, N>& u) {
  return through(u, [](const Jet<V, 1>& one) {
    return branch(
        abs(one.value) < 0.35, [&] { return polynomial(one, kExpRemainder); },
        [&] { return (expm1(one) - one) / (one * one); });
  });
}

// (u - log(1 + u)) / u^2, which is a half at 0.
template <class V, int N>
inline Jet<V, N> log_remainder_ratio(const Jet<V, N>& u) {
  constexpr std::array<double, 14> series{1.0 / 2,  -1.0 / 3,  1.0 / 4,  -1.0 / 5, 1.0 / 6,
                                          -1.0 / 7, 1.0 / 8,   -1.0 / 9, 1.0 / 10, -1.0 / 11,
                                          1.0 / 12, -1.0 / 13, 1.0 / 14, -1.0 / 15};
  return through(u, [&](const Jet<V, 1>& one) {
    return branch(
        abs(one.value) < 0.07, [&] { return polynomial(one, series); },
        [&] { return (one - log1p(one)) / (one * one); });
  });
}

// stirling_error(1 / r), which is 0 at r = 0.
template <class V, int N>
inline Jet<V, N> stirling_error_at_inverse(const Jet<V, N>& r) {
  return through(r, [](const Jet<V, 1>& one) {
    return branch(
        one.value <= 0.1, [&] { return stirling_series(one); },
        [&] { return stirling_error_of_one(1.0 / one); });
  });
}

// log(1 - exp(-m)), the chance of at least one Poisson event, from the log of their mean m.
template <class V, int N>
inline Jet<V, N> log_some_event(const Jet<V, N>& log_mean) {
  const V mean = exp(larger(V(-700.0), smaller(V(6.5), log_mean.value)));
  const V none = exp(-mean);
  const V some = -expm1(-mean);
  const V slope = select(log_mean.value < 6.5, mean * none / some, V(0.0));
  const V value = branch(
      mean < 0.7, [&] { return log_mean.value + log(some / mean); }, [&] { return log1p(-none); });
  return chain(log_mean, value, slope, slope * ((1.0 - slope) - mean));
}

}  // namespace fisherlik

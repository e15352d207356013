// Special functions in the forms that keep their digits, for plain numbers, lanes and jets.
#pragma once

#include "math/jet.h"

namespace fisherlik {

inline double logit(double p) {
  // Near a half the ratio is near 1, so take its distance from 1 before the log.
  return p > 0.25 && p < 0.75 ? log1p((2 * p - 1) / (1 - p)) : log(p / (1 - p));
}

template <class V>
inline V sigmoid(const V& x) {
  const V small = exp(-abs(x));
  return select(x < 0.0, small, V(1.0)) / (1.0 + small);
}

// log(1 + exp(x))
template <class V>
inline V softplus(const V& x) {
  return larger(V(0.0), x) + log1p(exp(-abs(x)));
}

template <class V, int N>
inline Jet<V, N> softplus(const Jet<V, N>& x) {
  const V small = exp(-abs(x.value));
  const V share = 1.0 / (1.0 + small);
  return chain(x, larger(V(0.0), x.value) + log1p(small),
               select(x.value < 0.0, small * share, share), small * share * share);
}

template <class T>
inline T log_sigmoid(const T& x) {
  return -softplus(-x);
}

// exp(x) - 1 - x
template <class V>
inline V exp_remainder(const V& x) {
  return branch(
      abs(x) < 0.35, [&] { return x * x * polynomial(x, kExpRemainder); },
      [&] { return expm1(x) - x; });
}

template <class V, int N>
inline Jet<V, N> exp_remainder(const Jet<V, N>& x) {
  return chain(x, exp_remainder(x.value), expm1(x.value), exp(x.value));
}

// stirling_error(1 / r), for r <= 0.1. It is smooth through r = 0.
template <class T>
inline T stirling_series(const T& r) {
  constexpr std::array<double, 8> series{1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                         1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
  return r * polynomial(r * r, series);
}

// What Stirling's formula leaves out: lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2.
// Densities written with it have no large terms that cancel.
template <class T>
[[gnu::noinline, gnu::flatten]] T stirling_error_of_one(const T& a) {
  const auto shifted_by_ten = [&] {
    const T b = a + 10.0;
    const T pair = a * (a + 9.0);
    const T rising = pair * (pair + 8.0) * (pair + 14.0) * (pair + 18.0) * (pair + 20.0);
    const T inverse = 1.0 / b;
    const T square = inverse * inverse;
    const T fifth = square * square * inverse;
    return stirling_series(inverse) +
           ((0.5 - a) * log(a * inverse) - log(rising * fifth * fifth) - 10.0);
  };
  return branch(
      value_of(a) >= 10.0, [&] { return stirling_series(1.0 / a); }, shifted_by_ten);
}

template <class V>
inline V stirling_error(const V& a) {
  return stirling_error_of_one(a);
}

template <class V, int N>
inline Jet<V, N> stirling_error(const Jet<V, N>& a) {
  return through(a, stirling_error_of_one<Jet<V, 1>>);
}

template <class T>
inline T log_gamma(const T& a) {
  return (a - 0.5) * log(a) - a + kLogRootTwoPi + stirling_error(a);
}

// The log Poisson probability of a count at a mean equal to it.
template <class V>
inline V log_poisson_peak(const V& count) {
  const V positive = select(count > 0.0, count, V(1.0));
  const V peak = -0.5 * log(positive) - kLogRootTwoPi - stirling_error(positive);
  return select(count > 0.0, peak, V(0.0));
}

// How far the log Poisson probability at this mean lies below its peak.
template <class T>
inline T poisson_drop(const Plain<T>& count, const T& mean, const T& log_mean) {
  const auto from_ratio = [&] {
    const auto some = select(count > 0.0, count, Plain<T>(1.0));
    const auto change = (mean.value - some) / some;
    const auto log_ratio = branch(
        abs(change) < 0.5, [&] { return log1p(change); },
        [&] { return log_mean.value - log(some); });
    return chain(log_mean, count * exp_remainder(log_ratio), mean.value - count, mean.value);
  };
  return branch(count > 0.0, from_ratio, [&] { return mean; });
}

// A coin with these log odds of heads.
template <class T>
struct Coin {
  T log_odds;
  T log_heads;
  T log_tails;
  T heads;
  T tails;

  explicit Coin(const T& odds)
      : log_odds(odds),
        log_heads(log_sigmoid(odds)),
        log_tails(log_sigmoid(-odds)),
        heads(exp(log_heads)),
        tails(exp(log_tails)) {}

  // The Kullback-Leibler divergence from this coin to one whose log odds are `step` higher.
  T divergence(const T& step) const {
    const auto near = [&] {
      return log1p(tails * exp_remainder(-heads * step) + heads * exp_remainder(tails * step));
    };
    const auto far = [&] {
      const T to = log_odds + step;
      return heads * (log_heads - log_sigmoid(to)) + tails * (log_tails - log_sigmoid(-to));
    };
    return branch(abs(value_of(step)) < 2.0, near, far);
  }
};

}  // namespace fisherlik

// A double as a vector of one lane. Code written against these functions also runs on lanes.h.
#pragma once

#include "base/system_headers.h"

namespace fisherlik {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kSmallestNormal = std::numeric_limits<double>::min();
inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kLogTwo = 0.69314718055994530942;
inline constexpr double kLogRootTwoPi = 0.91893853320467274178;
inline constexpr double kEulerGamma = 0.57721566490153286061;

using std::abs;
using std::exp;
using std::expm1;
using std::fma;
using std::log;
using std::log1p;
using std::sqrt;

template <class V>
inline constexpr std::size_t kWidth = sizeof(V) / sizeof(double);

template <class V>
inline V load(const double* from) {
  V lanes;
  std::memcpy(static_cast<void*>(&lanes), from, sizeof(V));
  return lanes;
}

template <class V>
inline void store(const V& lanes, double* to) {
  std::memcpy(to, &lanes, sizeof(V));
}

// Lanes past the `available` values hold `filler`.
template <class V>
inline V load(const double* from, std::size_t available, double filler) {
  if (available >= kWidth<V>) return load<V>(from);
  double padded[kWidth<V>];
  for (std::size_t i = 0; i < kWidth<V>; ++i) padded[i] = i < available ? from[i] : filler;
  return load<V>(padded);
}

inline bool any(bool mask) { return mask; }
inline bool all(bool mask) { return mask; }
inline double select(bool mask, double yes, double no) { return mask ? yes : no; }
inline double smaller(double a, double b) { return a < b ? a : b; }
inline double larger(double a, double b) { return a > b ? a : b; }
inline double sum_lanes(double x) { return x; }
inline double min_lane(double x) { return x; }
inline double max_lane(double x) { return x; }
inline double value_of(double x) { return x; }

template <class Function>
inline double each_lane(double x, Function function) {
  return function(x);
}

// The two halves of a positive normal number: x = mantissa(x) * 2^exponent(x).
inline double mantissa(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  bits = (bits & 0x000FFFFFFFFFFFFF) | 0x3FF0000000000000;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

inline double exponent(double x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return static_cast<int>(bits >> 52U) - 1023;
}

// log(x / base), with full relative accuracy when they are close and no overflow when they are not.
inline double log_ratio(double x, double base) {
  const double ratio = x / base;
  if (ratio > 0.5 && ratio < 2) return log1p((x - base) / base);
  return std::isnormal(ratio) ? log(ratio) : log(x) - log(base);
}

// The polynomial with these coefficients, constant first, as two interleaved Horner chains.
template <class T, std::size_t N>
inline T polynomial(const T& x, const std::array<double, N>& coefficients) {
  static_assert(N % 2 == 0);
  const T square = x * x;
  T even(coefficients[N - 2]);
  T odd(coefficients[N - 1]);
#pragma GCC unroll 16
  for (std::size_t i = N - 2; i > 0; i -= 2) {
    even = even * square + coefficients[i - 2];
    odd = odd * square + coefficients[i - 1];
  }
  return odd * x + even;
}

// (exp(x) - 1 - x) / x^2, to double precision for |x| <= 0.35.
inline constexpr std::array<double, 12> kExpRemainder{
    1.0 / 2,     1.0 / 6,      1.0 / 24,      1.0 / 120,      1.0 / 720,       1.0 / 5040,
    1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};

}  // namespace fisherlik

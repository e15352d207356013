// The value and the two derivatives of each operation on one number or two.
#pragma once

#include "math/rmath.h"
#include "math/standard_laws.h"

namespace fisherlik::formulas {

using One = Jet<double, 1>;

// Hand-written, because a jet would let a NaN in a constant's derivative spoil the others.
struct Two {
  double value;
  double a = 0;
  double b = 0;
  double aa = 0;
  double ab = 0;
  double bb = 0;
};

inline One known(double value, double first, double second) {
  return chain(One::variable(0, 0), value, first, second);
}

inline One magnitude(const One& x) { return x.value < 0 ? -x : x; }
inline One exponential(const One& x) { return exp(x); }
inline One exponential_less_one(const One& x) { return expm1(x); }
inline One logarithm(const One& x) { return log(x); }
inline One logarithm_of_one_plus(const One& x) { return log1p(x); }
inline One root(const One& x) {
  return known(sqrt(x.value), 0.5 / sqrt(x.value), -0.25 / (x.value * sqrt(x.value)));
}
inline One sine(const One& x) {
  return known(std::sin(x.value), std::cos(x.value), -std::sin(x.value));
}
inline One cosine(const One& x) {
  return known(std::cos(x.value), -std::sin(x.value), -std::cos(x.value));
}
inline One hyperbolic_sine(const One& x) {
  return known(std::sinh(x.value), std::cosh(x.value), std::sinh(x.value));
}
inline One hyperbolic_cosine(const One& x) {
  return known(std::cosh(x.value), std::sinh(x.value), std::cosh(x.value));
}
inline One squared(const One& x) { return known(x.value * x.value, 2 * x.value, 2); }
inline One shrink(const One& x) { return std::isfinite(x.value) ? exp(-x) : One(kNaN); }
inline One slope_unknown(const One&) { return known(0, kNaN, 0); }
inline One frozen(const One& x) { return One(x.value); }
inline One nan_unless_positive(const One& x) {
  return One(x.value > 0 && x.value < kInfinity ? 0 : kNaN);
}
// About the log of the size of a number, if it has one.
inline One binade(const One& x) {
  return One(std::isnormal(x.value) ? kLogTwo * exponent(abs(x.value)) : 0);
}
inline One round_down(const One& x) { return One(std::floor(x.value)); }
inline One round_even(const One& x) { return One(std::nearbyint(x.value)); }
inline One sign(const One& x) { return One(x.value > 0 ? 1 : x.value < 0 ? -1 : x.value); }

// 0 for a number, 1 for NaN, and 2 for R's NA, which is a NaN whose low word is 1954.
inline One missing(const One& x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x.value, sizeof bits);
  return One(!std::isnan(x.value) ? 0 : static_cast<std::uint32_t>(bits) == 1954 ? 2 : 1);
}

// sin(pi (x + quarters / 2)), which is exactly 0 where that sum is whole.
inline double wave(double x, int quarters) {
  const double turn = std::remainder(std::remainder(x, 2) + 0.5 * quarters, 2);
  return std::sin(kPi * (abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}

template <int kQuarters>
inline One half_turns(const One& x) {
  const double value = wave(x.value, kQuarters);
  return known(value, kPi * wave(x.value, kQuarters + 1), -kPi * kPi * value);
}

inline One hyperbolic_tangent(const One& x) {
  const double slope = std::pow(std::cosh(x.value), -2);
  return known(std::tanh(x.value), slope, -2 * std::tanh(x.value) * slope);
}

// A function whose slope is (one + sign x^2)^-power.
inline One inverse_trigonometric(double value, double x, double one, double sign, double power) {
  const double base = one + sign * x * x;
  const double slope = std::pow(base, -power);
  return known(value, slope, -2 * power * sign * x * slope / base);
}

inline One arc_sine(const One& x) {
  return inverse_trigonometric(std::asin(x.value), x.value, 1, -1, 0.5);
}
inline One arc_cosine(const One& x) { return with_value(-arc_sine(x), std::acos(x.value)); }
inline One arc_tangent(const One& x) {
  return inverse_trigonometric(std::atan(x.value), x.value, 1, 1, 1);
}
inline One area_sine(const One& x) {
  return inverse_trigonometric(std::asinh(x.value), x.value, 1, 1, 0.5);
}
inline One area_cosine(const One& x) {
  return inverse_trigonometric(std::acosh(x.value), x.value, -1, 1, 0.5);
}
inline One area_tangent(const One& x) {
  return inverse_trigonometric(std::atanh(x.value), x.value, 1, -1, 1);
}

inline One logistic_density(const One& x) {
  return StandardLogistic::log_density(x.value > 0 ? -x : x);
}

inline One log_gamma(const One& x) {
  if (x.value > 0)
    return x.value == kInfinity ? x : (x - 0.5) * log(x) - x + kLogRootTwoPi + stirling_error(x);
  if (x.value == std::floor(x.value)) return One(kInfinity);
  const One mirror = 1.0 - x;
  return log(kPi) - log(magnitude(half_turns<0>(x))) -
         ((mirror - 0.5) * log(mirror) - mirror + kLogRootTwoPi + stirling_error(mirror));
}

// R's qnorm() neither warns nor keeps any state.
inline One normal_score(const One& p) {
  const double z = normal_quantile(p.value, Tail::lower);
  const double slope = exp(-StandardNormal::log_density(z));
  return known(z, slope, z * slope * slope);
}

inline One normal_score_of_log(const One& log_p) {
  const double z = normal_quantile_of_log(log_p.value, Tail::lower);
  const double slope = exp(log_p.value - StandardNormal::log_density(z));
  return known(z, slope, slope * (1 + z * slope));
}

inline One polygammas(double x, double order) {
  return known(polygamma(x, order), polygamma(x, order + 1), polygamma(x, order + 2));
}

// I(x) exp(-x), or K(x) exp(x). The derivatives of each are sums of the neighbouring orders.
template <int kSign>
inline One scaled_bessel(double x, double order) {
  const auto at = [&](int step) {
    return (kSign > 0 ? scaled_bessel_i : scaled_bessel_k)(x, order + step);
  };
  const double value = at(0);
  const double beside = (at(-1) + at(1)) / 2;
  return known(value, kSign * (beside - value), (at(-2) + at(2)) / 4 - 2 * beside + 1.5 * value);
}

inline Two angle(double y, double x, double) {
  const double inverse = 1 / (x * x + y * y);
  const double a = x * inverse;
  const double b = -y * inverse;
  return {std::atan2(y, x), a, b, 2 * a * b, b * b - a * a, -2 * a * b};
}

// By an index, because a branch on the data would be mispredicted.
inline Two choose(double a, double b, double first) {
  if (std::isnan(first)) return {first};
  const std::array sides{b, a};
  const int side = static_cast<int>(abs(first) > 0);
  return {sides[side], static_cast<double>(side), static_cast<double>(1 - side)};
}
inline Two least(double a, double b, double) {
  return choose(a, b, a <= b || std::isnan(a) ? 1 : 0);
}
inline Two greatest(double a, double b, double) {
  return choose(a, b, a >= b || std::isnan(a) ? 1 : 0);
}

inline Two divide(double a, double b, double) {
  const double inverse = 1 / b;
  const double ratio = a / b;
  return {ratio, inverse, -ratio * inverse, 0, -inverse * inverse, 2 * ratio * inverse * inverse};
}

// R's %%, which has the sign of the divisor.
inline Two modulo(double a, double b, double) {
  const double rest = std::fmod(a, b);
  const double value = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  return {value, 1, std::nearbyint((value - a) / b)};
}

inline Two quotient(double a, double b, double) {
  if (std::isinf(b) && std::isfinite(a)) return {a * b < 0 ? -1.0 : 0.0};
  return {std::isfinite(a / b) ? -modulo(a, b, 0).b : a / b};
}

// A count times a log, where a count of 0 gives 0 whatever the log is.
inline Two weigh(double count, double log_value, double) {
  return {count == 0 ? 0 : count * log_value, log_value, count, 0, 1};
}

inline Two power_of_constant(double a, double b, double) {
  // C, unlike R, gives a negative base some powers that are not whole.
  if (a < 0 && std::remainder(b, 1) != 0) return {kNaN + b};
  const double value = std::pow(a, b);
  if (std::isnormal(value)) return {value, b * value / a, 0, b * (b - 1) * (value / a) / a};
  return {value, b == 0 ? 0 : b * std::pow(a, b - 1), 0,
          b == 0 || b == 1 ? 0 : b * (b - 1) * std::pow(a, b - 2)};
}

inline Two power(double a, double b, double) {
  Two result = power_of_constant(a, b, 0);
  if (a == 0 && b > 0) return result;
  const double log_base = log(a);
  result.b = result.value * log_base;
  result.bb = result.b * log_base;
  result.ab = result.value / a * (1 + b * log_base);
  return result;
}

// a exp(b), where a may be 0 or tiny, and exp(b) beyond any double.
inline Two times_exp(double a, double b, double) {
  constexpr double safe = 300;  // the square of its exponential is a double
  const double e = exp(smaller(safe, b));
  const double value = b > safe && a != 0 ? a * exp(b / 2) * exp(b / 2) : a * e;
  const double slope = b > safe && a != 0 ? exp(b) : e;
  return {value, slope, value, 0, slope, value};
}

// About the log of the size of a exp(b). Any finite value would do, so it saves taking a log.
inline Two rough_log(double a, double b, double) {
  return {a == 0 ? -1e300 : std::clamp(b + kLogTwo * exponent(abs(a)), -1e300, 1e300)};
}

// A truth is 0 or 1, or NaN for R's NA.
template <class Test>
inline Two comparison(double a, double b, double) {
  return {std::isunordered(a, b) ? kNaN : Test()(a, b) ? 1.0 : 0.0};
}
inline Two both(double a, double b, double) {
  return {a == 0 || b == 0 ? 0 : std::isunordered(a, b) ? kNaN : 1};
}
inline Two either(double a, double b, double) {
  return {abs(a) > 0 || abs(b) > 0 ? 1 : std::isunordered(a, b) ? kNaN : 0};
}

}  // namespace fisherlik::formulas

// Several doubles in one register, with the functions that scalar.h gives one double. A header of
// registers must come before this one.
#pragma once

#include "math/scalar.h"

namespace fisherlik {

struct Lanes {
  Register::Doubles raw;

  Lanes() : raw(Register::filled(0)) {}
  Lanes(double x) : raw(Register::filled(x)) {}
  Lanes(Register::Doubles x) : raw(x) {}
};

struct Mask {
  Register::Truths raw;
};

using LaneBits = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));

inline LaneBits bits_of(Lanes x) { return reinterpret_cast<LaneBits>(x.raw); }
inline Lanes from_bits(LaneBits bits) { return reinterpret_cast<Register::Doubles>(bits); }

inline Lanes operator+(Lanes a, Lanes b) { return a.raw + b.raw; }
inline Lanes operator-(Lanes a, Lanes b) { return a.raw - b.raw; }
inline Lanes operator*(Lanes a, Lanes b) { return a.raw * b.raw; }
inline Lanes operator/(Lanes a, Lanes b) { return a.raw / b.raw; }
inline Lanes operator-(Lanes a) { return -a.raw; }
inline Lanes& operator+=(Lanes& a, Lanes b) { return a = a + b; }

inline Mask operator<(Lanes a, Lanes b) { return {Register::less(a.raw, b.raw)}; }
inline Mask operator<=(Lanes a, Lanes b) { return {Register::at_most(a.raw, b.raw)}; }
inline Mask operator==(Lanes a, Lanes b) { return {Register::equal(a.raw, b.raw)}; }
inline Mask operator>(Lanes a, Lanes b) { return b < a; }
inline Mask operator>=(Lanes a, Lanes b) { return b <= a; }
inline Mask operator&&(Mask a, Mask b) { return {Register::both(a.raw, b.raw)}; }
inline Mask operator||(Mask a, Mask b) { return {Register::either(a.raw, b.raw)}; }

inline bool any(Mask mask) { return Register::any(mask.raw); }
inline bool all(Mask mask) { return Register::all(mask.raw); }
inline Lanes select(Mask mask, Lanes yes, Lanes no) {
  return Register::select(mask.raw, yes.raw, no.raw);
}

// Like their scalar twins, these give `b` when either argument is NaN.
inline Lanes smaller(Lanes a, Lanes b) { return Register::smaller(a.raw, b.raw); }
inline Lanes larger(Lanes a, Lanes b) { return Register::larger(a.raw, b.raw); }

inline Lanes abs(Lanes x) { return from_bits(bits_of(x) & ~bits_of(-0.0)); }
inline Lanes fma(Lanes a, Lanes b, Lanes c) { return Register::fused(a.raw, b.raw, c.raw); }
inline Lanes sqrt(Lanes x) { return Register::root(x.raw); }
inline Lanes value_of(Lanes x) { return x; }

template <class Combine>
inline double across_lanes(Lanes x, Combine combine) {
  constexpr std::size_t last = kWidth<Lanes> - 1;
  const double pair = combine(x.raw[0], x.raw[1]);
  return last == 1 ? pair : combine(pair, combine(x.raw[last - 1], x.raw[last]));
}

inline double sum_lanes(Lanes x) {
  return across_lanes(x, [](double a, double b) { return a + b; });
}
inline double min_lane(Lanes x) {
  return across_lanes(x, [](double a, double b) { return smaller(a, b); });
}
inline double max_lane(Lanes x) { return -min_lane(-x); }

template <class Function>
[[gnu::noinline]] Lanes each_lane(Lanes x, Function function) {
  double values[kWidth<Lanes>];
  store(x, values);
  for (double& value : values) value = function(value);
  return load<Lanes>(values);
}

inline Lanes mantissa(Lanes x) {
  return from_bits((bits_of(x) & 0x000FFFFFFFFFFFFFU) | bits_of(1.0));
}

// Not every processor can convert 64-bit integers, so the exponent field is laid over the low bits
// of 2^52.
inline Lanes exponent(Lanes x) {
  return from_bits((bits_of(x) >> 52U) | bits_of(0x1p52)) - (0x1p52 + 1023);
}

// exp(x) = power * (1 + rest), for |x| < 708.
struct SplitExp {
  Lanes power;
  Lanes rest;

  explicit SplitExp(Lanes x) {
    const Lanes shifted = x * (1 / kLogTwo) + (0x1.8p52 + 1023);
    const Lanes k = shifted - (0x1.8p52 + 1023);
    const Lanes r = (x - k * 0x1.62e42feep-1) - k * 0x1.a39ef35793c76p-33;
    power = from_bits(bits_of(shifted) << 52U);
    rest = r * r * polynomial(r, kExpRemainder) + r;
  }
};

inline Lanes exp(Lanes x) {
  if (!all(abs(x) < 708)) return each_lane(x, [](double lane) { return std::exp(lane); });
  const SplitExp split(x);
  return split.power * split.rest + split.power;
}

inline Lanes expm1(Lanes x) {
  if (!all(abs(x) < 708)) return each_lane(x, [](double lane) { return std::expm1(lane); });
  const SplitExp split(x);
  return split.power * split.rest + (split.power - 1);
}

// log(2^k (1 + s) / (1 - s)), for |s| < 0.172.
inline Lanes log_from_parts(Lanes k, Lanes s) {
  constexpr std::array<double, 10> series{2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                          2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  const Lanes square = s * s;
  return k * kLogTwo + s * (square * polynomial(square, series) + 2);
}

// x = 2^k * reduced, where reduced is within a factor sqrt(2) of `near`, which is in [1, 2).
struct SplitLog {
  Lanes k;
  Lanes reduced;

  SplitLog(Lanes x, double near) {
    const LaneBits shifted = bits_of(x) + (bits_of(1.0) - bits_of(near * 0.70710678118654752));
    k = exponent(from_bits(shifted));
    reduced = from_bits(bits_of(x) - (shifted & bits_of(kInfinity)) + bits_of(1.0));
  }
};

inline bool all_moderate(Lanes x) { return all(x > 0x1p-1020 && x < 0x1p1020); }

inline Lanes log_ratio(Lanes x, double base) {
  if (!all_moderate(x) || base < kSmallestNormal) {
    return each_lane(x, [base](double lane) { return log_ratio(lane, base); });
  }
  const double near = mantissa(base);
  const SplitLog split(x, near);
  return log_from_parts(split.k - exponent(base), (split.reduced - near) / (split.reduced + near));
}

inline Lanes log(Lanes x) { return log_ratio(x, 1.0); }

inline Lanes log1p(Lanes x) {
  if (!all_moderate(x + 1)) return each_lane(x, [](double lane) { return std::log1p(lane); });
  const SplitLog split(x + 1, 1.0);
  const Lanes step = select(split.k == 0, x, split.reduced - 1);
  return log_from_parts(split.k, step / (step + 2));
}

}  // namespace fisherlik

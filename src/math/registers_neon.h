// Two doubles in a NEON register, which every 64-bit ARM processor has.
#pragma once

#include <arm_neon.h>

#include "base/system_headers.h"

namespace fisherlik {

struct Register {
  using Doubles = float64x2_t;
  using Truths = uint64x2_t;

  static Doubles filled(double x) { return vdupq_n_f64(x); }
  static Truths less(Doubles a, Doubles b) { return vcltq_f64(a, b); }
  static Truths at_most(Doubles a, Doubles b) { return vcleq_f64(a, b); }
  static Truths equal(Doubles a, Doubles b) { return vceqq_f64(a, b); }
  static Truths both(Truths a, Truths b) { return vandq_u64(a, b); }
  static Truths either(Truths a, Truths b) { return vorrq_u64(a, b); }
  static bool any(Truths a) { return vmaxvq_u32(vreinterpretq_u32_u64(a)) != 0; }
  static bool all(Truths a) { return vminvq_u32(vreinterpretq_u32_u64(a)) != 0; }
  static Doubles select(Truths a, Doubles yes, Doubles no) { return vbslq_f64(a, yes, no); }
  // NEON's own minimum and maximum treat NaN differently.
  static Doubles smaller(Doubles a, Doubles b) { return select(less(a, b), a, b); }
  static Doubles larger(Doubles a, Doubles b) { return select(less(b, a), a, b); }
  static Doubles root(Doubles a) { return vsqrtq_f64(a); }
  static Doubles fused(Doubles a, Doubles b, Doubles c) { return vfmaq_f64(c, a, b); }
};

}  // namespace fisherlik

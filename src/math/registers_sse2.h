// Two doubles in an SSE2 register, which every x86-64 processor has.
#pragma once

#include <emmintrin.h>

#include "base/system_headers.h"

namespace fisherlik {

struct Register {
  using Doubles = __m128d;
  using Truths = __m128d;

  static Doubles filled(double x) { return _mm_set1_pd(x); }
  static Truths less(Doubles a, Doubles b) { return _mm_cmplt_pd(a, b); }
  static Truths at_most(Doubles a, Doubles b) { return _mm_cmple_pd(a, b); }
  static Truths equal(Doubles a, Doubles b) { return _mm_cmpeq_pd(a, b); }
  static Truths both(Truths a, Truths b) { return _mm_and_pd(a, b); }
  static Truths either(Truths a, Truths b) { return _mm_or_pd(a, b); }
  static bool any(Truths a) { return _mm_movemask_pd(a) != 0; }
  static bool all(Truths a) { return _mm_movemask_pd(a) == 3; }
  static Doubles select(Truths a, Doubles yes, Doubles no) {
    return _mm_or_pd(_mm_and_pd(a, yes), _mm_andnot_pd(a, no));
  }
  static Doubles smaller(Doubles a, Doubles b) { return _mm_min_pd(a, b); }
  static Doubles larger(Doubles a, Doubles b) { return _mm_max_pd(a, b); }
  static Doubles root(Doubles a) { return _mm_sqrt_pd(a); }
  static Doubles fused(Doubles a, Doubles b, Doubles c) {
    return Doubles{std::fma(a[0], b[0], c[0]), std::fma(a[1], b[1], c[1])};
  }
};

}  // namespace fisherlik

// Four doubles in an AVX2 register. Only kernels_avx2.cpp includes this, after <immintrin.h>.
#pragma once

#include "base/system_headers.h"

namespace fisherlik {

struct Register {
  using Doubles = __m256d;
  using Truths = __m256d;

  static Doubles filled(double x) { return _mm256_set1_pd(x); }
  static Truths less(Doubles a, Doubles b) { return _mm256_cmp_pd(a, b, _CMP_LT_OQ); }
  static Truths at_most(Doubles a, Doubles b) { return _mm256_cmp_pd(a, b, _CMP_LE_OQ); }
  static Truths equal(Doubles a, Doubles b) { return _mm256_cmp_pd(a, b, _CMP_EQ_OQ); }
  static Truths both(Truths a, Truths b) { return _mm256_and_pd(a, b); }
  static Truths either(Truths a, Truths b) { return _mm256_or_pd(a, b); }
  static bool any(Truths a) { return _mm256_movemask_pd(a) != 0; }
  static bool all(Truths a) { return _mm256_movemask_pd(a) == 15; }
  static Doubles select(Truths a, Doubles yes, Doubles no) { return _mm256_blendv_pd(no, yes, a); }
  static Doubles smaller(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
  static Doubles larger(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
  static Doubles root(Doubles a) { return _mm256_sqrt_pd(a); }
  static Doubles fused(Doubles a, Doubles b, Doubles c) { return _mm256_fmadd_pd(a, b, c); }
};

}  // namespace fisherlik

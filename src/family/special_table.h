// The special functions by number, so that the tests can reach each on any lanes.
#pragma once

#include "family/builtin/norm.h"

namespace fisherlik {

template <class V>
Jet<V, 1> special_function(int which, const Jet<V, 1>& x) {
  using T = Jet<V, 1>;
  switch (which) {
    case 0:
      return exp(x);
    case 1:
      return expm1(x);
    case 2:
      return log(x);
    case 3:
      return log1p(x);
    case 4:
      return softplus(x);
    case 5:
      return exp_remainder(x);
    case 6:
      return stirling_error(x);
    case 7:
      return log_some_event(x);
    case 8:
      return StandardNormal::log_survival(x);
    case 9:
      return ScaledLog<T>(x)(T(V(1.0)));
    default:
      return T(logit_step(x.value, 0.25));
  }
}

// Each value, and then each slope. `size` is a multiple of four.
template <class V>
void special_values(int which, const double* x, std::size_t size, double* out) {
  for (std::size_t i = 0; i < size; i += kWidth<V>) {
    const Jet<V, 1> result = special_function(which, Jet<V, 1>::variable(load<V>(x + i), 0));
    store(result.value, out + i);
    store(result.gradient[0], out + size + i);
  }
}

}  // namespace fisherlik

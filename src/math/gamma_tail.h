// The incomplete gamma function with its derivatives, smooth through the Normal limit.
#pragma once

#include "math/limits.h"
#include "math/term.h"

namespace fisherlik {

// log P(W > w), where exp(q W) / q^2 has the gamma distribution of shape 1 / q^2. At q = 0, W is
// standard Normal. The derivatives are in w and q.
Jet<double, 2> log_gamma_survival(double w, double q);

template <int N>
inline Jet<double, N> log_gamma_survival(const Jet<double, N>& w, const Jet<double, N>& q) {
  return lifted(log_gamma_survival(w.value, q.value), w, q);
}

}  // namespace fisherlik

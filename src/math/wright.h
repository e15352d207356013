// Wright's function: the sum over k >= 1 of exp(k z) / (k! Gamma(k s)).
#pragma once

#include "math/special.h"

namespace fisherlik {

// Up to this (1 + s) times the greatest term's k, the terms' parts cancel by three digits at most.
constexpr double kWrightReach = 144;

// The logs of the denominators, with derivatives in log(s). Each thread keeps its latest, because
// rows usually share s.
class WrightDenominators {
 public:
  static constexpr int kCount = 320;
  struct Entry {
    double log_s, value, slope, curvature;
    bool known;
  };

  static WrightDenominators& of_thread() {
    static thread_local WrightDenominators own;
    return own;
  }

  const Entry& at(int k, double log_s) {
    Entry& entry = entries_[k - 1];
    if (!entry.known || entry.log_s != log_s) {
      const Jet<double, 1> term = log_gamma(exp(Jet<double, 1>::variable(log_s, 0)) * k);
      entry = {log_s, term.value + log_gamma(k + 1.0), term.gradient[0], term.hessian[0], true};
    }
    return entry;
  }

 private:
  Entry entries_[kCount];
};

// The terms are added outward from k = `first`, which is near the greatest, until they are
// `negligible` below it on the log scale.
template <int N>
Jet<double, N> log_wright(const Jet<double, N>& z, const Jet<double, N>& log_s, int first,
                          double negligible) {
  WrightDenominators& denominators = WrightDenominators::of_thread();
  const auto middle = denominators.at(first, log_s.value);
  // The derivatives are moments of the terms' own slopes, here taken about the first's.
  double total = 1;
  Jet<double, 2> moments;
  for (const int step : {1, -1}) {
    for (int k = first + step; k >= 1 && k <= WrightDenominators::kCount; k += step) {
      const auto& own = denominators.at(k, log_s.value);
      const double in_z = k - first;
      const double in_s = middle.slope - own.slope;
      const double gap = in_z * z.value - (own.value - middle.value);
      if (!(gap > -negligible)) break;
      const double share = exp(gap);
      total += share;
      moments.gradient[0] += share * in_z;
      moments.gradient[1] += share * in_s;
      moments.hessian[0] += share * in_z * in_z;
      moments.hessian[1] += share * in_z * in_s;
      moments.hessian[2] += share * (in_s * in_s + middle.curvature - own.curvature);
    }
  }
  moments = moments * (1 / total);
  const double in_z = moments.gradient[0];
  const double in_s = moments.gradient[1];
  return chain(z, first * z.value - middle.value + log(total), first + in_z,
               moments.hessian[0] - in_z * in_z) +
         chain(log_s, 0.0, in_s - middle.slope,
               moments.hessian[2] - in_s * in_s - middle.curvature) +
         with_value(z, 0.0) * with_value(log_s, 0.0) * (moments.hessian[1] - in_z * in_s);
}

}  // namespace fisherlik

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
// `negligible` below it on the log scale. All lanes have the same s.
template <class V, int N>
Jet<V, N> log_wright(const Jet<V, N>& z, const Jet<V, N>& log_s, const V& first,
                     double negligible) {
  using Entry = WrightDenominators::Entry;
  WrightDenominators& denominators = WrightDenominators::of_thread();
  const double shared = min_lane(log_s.value);
  const auto of_first = [&](double Entry::*part) {
    return each_lane(first,
                     [&](double k) { return denominators.at(static_cast<int>(k), shared).*part; });
  };
  const V value = of_first(&Entry::value);
  const V slope = of_first(&Entry::slope);
  const V curvature = of_first(&Entry::curvature);
  // The derivatives are moments of the terms' own slopes, here taken about the first's.
  Jet<V, 2> moments;
  const auto add = [&](int k) {
    const Entry& own = denominators.at(k, shared);
    const V in_z = static_cast<double>(k) - first;
    const V in_s = slope - own.slope;
    const V gap = in_z * z.value - (own.value - value);
    const V share = select(gap > -negligible, exp(larger(gap, V(-negligible))), V(0.0));
    moments.value += share;
    moments.gradient[0] += share * in_z;
    moments.gradient[1] += share * in_s;
    moments.hessian[0] += share * in_z * in_z;
    moments.hessian[1] += share * in_z * in_s;
    moments.hessian[2] += share * (in_s * in_s + curvature - own.curvature);
    return any(gap > -negligible);
  };
  const int least = static_cast<int>(min_lane(first));
  const int most = static_cast<int>(max_lane(first));
  for (int k = least; k <= WrightDenominators::kCount && (add(k) || k < most);) ++k;
  for (int k = least - 1; k >= 1 && add(k);) --k;
  const V total = moments.value;
  moments = moments * (1.0 / total);
  const V in_z = moments.gradient[0];
  const V in_s = moments.gradient[1];
  Jet<V, 2> sum(first * z.value - value + log(total));
  sum.gradient[0] = first + in_z;
  sum.gradient[1] = in_s - slope;
  sum.hessian[0] = moments.hessian[0] - in_z * in_z;
  sum.hessian[1] = moments.hessian[1] - in_z * in_s;
  sum.hessian[2] = moments.hessian[2] - in_s * in_s - curvature;
  return chain(z, log_s, sum);
}

}  // namespace fisherlik

#include "math/gamma_tail.h"

#include "math/standard_laws.h"

namespace fisherlik {
namespace {

using Pair = Jet<double, 2>;

// Within these, Temme's expansion has every digit after this many terms.
constexpr double kLargestSmallQ = 0.3;
constexpr double kLargestEta = 1;
constexpr int kTemmeTerms = 30;
// Below this the continued fraction is slow, and the series loses nothing by its complement.
constexpr double kLeastForFraction = 2.5;

// The Taylor coefficients of eta / (lambda - 1), where eta^2 / 2 = lambda - 1 - log(lambda).
std::array<double, kTemmeTerms + 1> temme_coefficients() {
  std::array<double, kTemmeTerms + 2> excess{0, 1};
  for (int n = 2; n <= kTemmeTerms + 1; ++n) {
    double sum = excess[n - 1];
    for (int j = 2; j < n; ++j) sum -= j * excess[j] * excess[n + 1 - j];
    excess[n] = sum / (n + 1);
  }
  std::array<double, kTemmeTerms + 1> ratio{1};
  for (int n = 1; n <= kTemmeTerms; ++n) {
    for (int j = 1; j <= n; ++j) ratio[n] -= excess[j + 1] * ratio[n - j];
  }
  return ratio;
}

// For a signed root z of the deviance that is not negative.
Pair by_temme(const Pair& z, const Pair& q) {
  static const auto coefficients = temme_coefficients();
  const Pair eta = q * z;
  const Pair square = q * q;
  std::array<Pair, 2> ahead;
  Pair sum;
  for (int n = kTemmeTerms; n >= 0; --n) {
    Pair& term = ahead[n % 2];
    term = square * term * (n + 1.0) + coefficients[n];
    if (n > 0) sum = sum * eta + term;
  }
  const Pair normal = StandardNormal::log_survival(z);
  return normal + log1p(q * sum / ahead[0] * exp(StandardNormal::log_density(z) - normal));
}

// Each of these is a tail of the gamma, over the density of its log.
Pair lower_series(const Pair& shape, const Pair& x) {
  Pair term(1.0);
  Pair sum(1.0);
  for (double n = 1; term.value * n * n > kEpsilon * sum.value; ++n)
    sum += term = term * x / (shape + n);
  return log(sum) - log(shape);
}

Pair upper_fraction(const Pair& shape, const Pair& x) {
  const Pair gap = x - shape;
  Pair rest;
  for (auto n = static_cast<int>(16 + 60 / x.value + smaller(shape.value, 12)); n > 0; --n)
    rest = (shape - n) * n / (gap + rest + (2.0 * n + 1));
  return -log(gap + rest + 1.0);
}

}  // namespace

Jet<double, 2> log_gamma_survival(double w, double q) {
  constexpr double overflowing = 300;
  if (std::isnan(w * q)) return Pair(kNaN);
  if (w * q > overflowing || abs(w) > 1e100) return Pair(w > 0 ? -kInfinity : 0);
  const Pair place = Pair::variable(w, 0);
  const Pair skew = Pair::variable(q, 1);
  const Pair step = place * skew;
  const Pair ratio = exp_remainder_ratio(step);
  if (abs(q) <= kLargestSmallQ && 2 * ratio.value * step.value * step.value <= kLargestEta) {
    const Pair z = place * exp(log(ratio * 2.0) * 0.5);
    return w >= 0 ? by_temme(z, skew) : log_complement(by_temme(-z, -skew));
  }
  const Pair shape = 1.0 / (skew * skew);
  const Pair x = shape * exp(step);
  const bool low = x.value < larger(shape.value + 1, kLeastForFraction);
  const Pair tail = log(shape) * 0.5 - kLogRootTwoPi - stirling_error(shape) -
                    place * place * ratio +
                    (low ? lower_series(shape, x) : upper_fraction(shape, x));
  return low == (q < 0) ? tail : log_complement(tail);
}

}  // namespace fisherlik

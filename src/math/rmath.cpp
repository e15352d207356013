#include "math/rmath.h"

#include "math/roots.h"
#include "math/special.h"

#include <R_ext/Random.h>
#include <Rmath.h>

namespace fisherlik {
namespace {

int is_lower(Tail tail) { return static_cast<int>(tail == Tail::lower); }

// qbeta() and qgamma() lose digits at shapes like 1e15, where pbeta() and pgamma() do not.
template <class Probability>
double invert(Probability tail_at, double probability, Tail tail, double guess, double step) {
  const double sign = tail == Tail::lower ? 1 : -1;
  return find_root([&](double at) { return sign * (tail_at(at) - probability); }, guess, step,
                   kEpsilon / 4);
}

}  // namespace

double normal_quantile(double probability, Tail tail) {
  return qnorm(probability, 0, 1, is_lower(tail), 0);
}

double student_quantile(double probability, double df, Tail tail) {
  return qt(probability, df, is_lower(tail), 0);
}

double gamma_quantile(double probability, double shape, Tail tail) {
  if (shape <= 0) return 0;
  const auto tail_at = [&](double at) {
    return pgamma(shape * exp(at), shape, 1, is_lower(tail), 0);
  };
  return shape * exp(invert(tail_at, probability, tail, 0, 1 / sqrt(shape)));
}

double beta_quantile(double probability, double shape1, double shape2, Tail tail) {
  if (shape1 <= 0) return 0;
  if (shape2 <= 0) return 1;
  const auto tail_at = [&](double at) {
    return at < 0 ? pbeta(sigmoid(at), shape1, shape2, is_lower(tail), 0)
                  : pbeta(sigmoid(-at), shape2, shape1, 1 - is_lower(tail), 0);
  };
  return sigmoid(
      invert(tail_at, probability, tail, log(shape1 / shape2), sqrt(1 / shape1 + 1 / shape2)));
}

double normal_quantile_of_log(double log_probability, Tail tail) {
  return qnorm(log_probability, 0, 1, is_lower(tail), 1);
}

double rough_quantile(Shaped law, double probability, double shape1, double shape2, Tail tail) {
  if (law == Shaped::gamma_law) return qgamma(probability, shape1, 1, is_lower(tail), 0);
  return law == Shaped::beta_law ? qbeta(probability, shape1, shape2, is_lower(tail), 0)
                                 : student_quantile(probability, shape1, tail);
}

double polygamma(double x, double order) { return psigamma(x, order); }

double scaled_bessel_i(double x, double order) {
  return x >= 0 ? bessel_i(x, order == std::floor(order) ? abs(order) : order, 2) : kNaN;
}

double scaled_bessel_k(double x, double order) { return x >= 0 ? bessel_k(x, order, 2) : kNaN; }

double gamma_tail(double x, double shape, Tail tail) {
  return pgamma(x, shape, 1, is_lower(tail), 0);
}
double beta_tail(double x, double shape1, double shape2, Tail tail) {
  return pbeta(x, shape1, shape2, is_lower(tail), 0);
}
double student_tail(double x, double df, Tail tail) { return pt(x, df, is_lower(tail), 0); }
double poisson_tail(double count, double mean, Tail tail) {
  return ppois(count, mean, is_lower(tail), 0);
}
double binomial_tail(double count, double trials, double probability, Tail tail) {
  return pbinom(count, trials, probability, is_lower(tail), 0);
}
double negative_binomial_tail(double count, double size, double mean, Tail tail) {
  return pnbinom_mu(count, size, mean, is_lower(tail), 0);
}

// One of R's uniforms has 32 bits, which would put ties in a large sample.
double draw_uniform() {
  const double leading = std::floor(unif_rand() * 0x1p20);
  return (leading + unif_rand()) * 0x1p-20;
}

double draw_normal() { return norm_rand(); }
double draw_exponential() { return -log(draw_uniform()); }
double draw_gamma(double shape) { return rgamma(shape, 1); }
double draw_poisson(double mean) { return rpois(mean); }
double draw_binomial(double trials, double probability) { return rbinom(trials, probability); }

}  // namespace fisherlik

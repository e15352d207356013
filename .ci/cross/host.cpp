// What R gives the core, as far as these tests need it.
#include <cstdlib>
#include <iostream>

#include "base/threads.h"
#include "math/rmath.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

[[noreturn]] double only_in_r(const char* name) {
  std::cout << name << " is R's own, and these tests have no stand-in for it\n";
  std::exit(2);
}

}  // namespace

int requested_threads() { return 2; }
void host_check_interrupt() {}
void host_show_activity() {}
void host_show_progress(const char*, double, double, bool) {}

double normal_quantile(double probability, Tail tail) {
  const auto excess = [&](double z) { return std::erfc(-z / sqrt(2.0)) / 2 - probability; };
  return (tail == Tail::lower ? 1 : -1) * find_root(excess, 0, 1, 0);
}
double normal_quantile_of_log(double log_probability, Tail tail) {
  return normal_quantile(exp(log_probability), tail);
}

double student_quantile(double, double, Tail) { only_in_r(__func__); }
double gamma_quantile(double, double, Tail) { only_in_r(__func__); }
double beta_quantile(double, double, double, Tail) { only_in_r(__func__); }
double rough_quantile(Shaped, double, double, double, Tail) { only_in_r(__func__); }
double polygamma(double, double) { only_in_r(__func__); }
double scaled_bessel_i(double, double) { only_in_r(__func__); }
double scaled_bessel_k(double, double) { only_in_r(__func__); }
double gamma_tail(double, double, Tail) { only_in_r(__func__); }
double beta_tail(double, double, double, Tail) { only_in_r(__func__); }
double student_tail(double, double, Tail) { only_in_r(__func__); }
double poisson_tail(double, double, Tail) { only_in_r(__func__); }
double binomial_tail(double, double, double, Tail) { only_in_r(__func__); }
double negative_binomial_tail(double, double, double, Tail) { only_in_r(__func__); }
double draw_uniform() { only_in_r(__func__); }
double draw_normal() { only_in_r(__func__); }
double draw_exponential() { only_in_r(__func__); }
double draw_gamma(double) { only_in_r(__func__); }
double draw_poisson(double) { only_in_r(__func__); }
double draw_binomial(double, double) { only_in_r(__func__); }

}  // namespace fisherlik

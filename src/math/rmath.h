// What the core takes from R's own mathematics library, without that library's macros.
// These may warn or use R's random stream, so none of them runs inside a thread.
#pragma once

namespace fisherlik {

enum class Tail { lower, upper };

double normal_quantile(double probability, Tail tail);
double student_quantile(double probability, double df, Tail tail);
// A shape of 0 is a point mass at the end of the range.
double gamma_quantile(double probability, double shape, Tail tail);
double beta_quantile(double probability, double shape1, double shape2, Tail tail);

double normal_quantile_of_log(double log_probability, Tail tail);

enum class Shaped { gamma_law, beta_law, student_law };
// R's own, which a Newton step or two would finish.
double rough_quantile(Shaped law, double probability, double shape1, double shape2, Tail tail);

double polygamma(double x, double order);
// I(x) exp(-x) and K(x) exp(x). NaN below 0.
double scaled_bessel_i(double x, double order);
double scaled_bessel_k(double x, double order);

double gamma_tail(double x, double shape, Tail tail);
double beta_tail(double x, double shape1, double shape2, Tail tail);
double student_tail(double x, double df, Tail tail);
double poisson_tail(double count, double mean, Tail tail);
double binomial_tail(double count, double trials, double probability, Tail tail);
double negative_binomial_tail(double count, double size, double mean, Tail tail);

double draw_uniform();
double draw_normal();
double draw_exponential();
double draw_gamma(double shape);
double draw_poisson(double mean);
double draw_binomial(double trials, double probability);

}  // namespace fisherlik

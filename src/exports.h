// All that R can call. The list stands here because Rcpp looks for it only at the top of src/.
#pragma once

#include <Rcpp/Lightest>

// r/distribution.cpp

// [[Rcpp::export(rng = false)]]
void core_check_values(SEXP specification);
// [[Rcpp::export(rng = false)]]
SEXP core_log_density(SEXP specification, SEXP x, const Rcpp::NumericVector& window);
// [[Rcpp::export(rng = false)]]
SEXP core_cdf(SEXP specification, SEXP x, const Rcpp::NumericVector& window);
// [[Rcpp::export(rng = false)]]
SEXP core_quantile(SEXP specification, SEXP probabilities, const Rcpp::NumericVector& window);
// [[Rcpp::export]]
SEXP core_draw(SEXP specification, double count, const Rcpp::NumericVector& window);
// [[Rcpp::export(rng = false)]]
SEXP core_row_logliks(SEXP specification, SEXP data);
// [[Rcpp::export(rng = false)]]
SEXP core_residuals(SEXP specification, SEXP data, const Rcpp::NumericVector& shares);

// r/fit.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_family_names();
// [[Rcpp::export(rng = false)]]
double core_integral(SEXP specification);
// [[Rcpp::export(rng = false)]]
SEXP core_family(SEXP description);
// [[Rcpp::export(rng = false)]]
SEXP core_memberships(SEXP specification, SEXP data);
// [[Rcpp::export(rng = false)]]
SEXP core_summarise(SEXP specification, SEXP data);
// [[Rcpp::export(rng = false)]]
SEXP core_merge(SEXP specification, SEXP summaries);
// [[Rcpp::export(rng = false)]]
SEXP core_fit_summary(SEXP specification, SEXP summary);
// [[Rcpp::export(rng = false)]]
SEXP core_fit(SEXP specification, SEXP data);

// r/groups.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_fit_groups(SEXP specification, SEXP data, const Rcpp::IntegerVector& rows,
                     const Rcpp::IntegerVector& ends);

// r/inference.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_information(SEXP fit, bool expected, SEXP at);
// [[Rcpp::export(rng = false)]]
SEXP core_expected_covariance(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_scores(SEXP fit, bool influence);
// [[Rcpp::export(rng = false)]]
SEXP core_ranges(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_limits(SEXP fit, SEXP parameters, double level, const std::string& method);
// [[Rcpp::export(rng = false)]]
SEXP core_test(SEXP fit, SEXP parameters, SEXP values, const std::string& method, bool expected);
// [[Rcpp::export(rng = false)]]
SEXP core_check_unchanged(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_exact_limits(SEXP fit, SEXP parameters, double level);
// [[Rcpp::export(rng = false)]]
SEXP core_relative_loglik(SEXP fit, SEXP parameters, SEXP values);
// [[Rcpp::export(rng = false)]]
SEXP core_function_error(SEXP fit, SEXP quantity, SEXP uses, SEXP elements);
// [[Rcpp::export(rng = false)]]
SEXP core_function_limits(SEXP fit, SEXP quantity, SEXP uses, SEXP elements, double level,
                          const std::string& method);

// r/measures.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_quantile_error(SEXP fit, double probability, const Rcpp::NumericVector& window);
// [[Rcpp::export(rng = false)]]
SEXP core_measure(SEXP fit, const std::string& what, const Rcpp::NumericVector& at,
                  const Rcpp::NumericVector& window, double level, const std::string& method);
// [[Rcpp::export(rng = false)]]
SEXP core_average(const Rcpp::List& fits, const Rcpp::NumericVector& weights, bool quantiles,
                  const Rcpp::NumericVector& at, const Rcpp::NumericVector& window, bool rounded,
                  double level);

// r/lecture.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_bernoulli_likelihood(const Rcpp::NumericVector& theta, const Rcpp::NumericVector& s,
                               const Rcpp::NumericVector& n, bool logged);
// [[Rcpp::export(rng = false)]]
SEXP core_logit(const Rcpp::NumericVector& theta);
// [[Rcpp::export(rng = false)]]
SEXP core_anti_logit(const Rcpp::NumericVector& eta);
// [[Rcpp::export(rng = false)]]
SEXP core_logistic_density(const Rcpp::NumericVector& eta);

// r/posterior.cpp

// [[Rcpp::export]]
SEXP core_posterior(SEXP fit, SEXP prior);
// [[Rcpp::export]]
SEXP core_posterior_sample(SEXP fit, SEXP prior, int count, bool whole);
// [[Rcpp::export(rng = false)]]
double core_posterior_probability(SEXP stored, double lower, double upper);
// [[Rcpp::export(rng = false)]]
SEXP core_posterior_quantile(SEXP stored, SEXP probabilities);
// [[Rcpp::export(rng = false)]]
SEXP core_posterior_density(SEXP stored, SEXP values);

// r/records.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_whole_records(const Rcpp::RawVector& bytes, bool last, const std::string& lead,
                        char line_end, const std::string& blanks);

// r/marginal.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_fit_marginal(SEXP specification, SEXP rows, SEXP sharer);
// [[Rcpp::export(rng = false)]]
SEXP core_marginal_part(SEXP fit, SEXP rows);
// [[Rcpp::export(rng = false)]]
SEXP core_marginal_score(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_marginal_influence(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_effect_variances(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_laplace_error(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_marginal_limits(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level,
                          const std::string& method);
// [[Rcpp::export(rng = false)]]
SEXP core_predictor_errors(SEXP fit, SEXP rows, int predictor);
// [[Rcpp::export(rng = false)]]
SEXP core_level_freedoms(SEXP specification, SEXP rows, const Rcpp::IntegerVector& level,
                         int levels);
// [[Rcpp::export(rng = false)]]
SEXP core_level_motion(SEXP fit);

// r/regression.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_fit_regression(SEXP specification, SEXP rows);
// [[Rcpp::export(rng = false)]]
SEXP core_predict(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level);
// [[Rcpp::export(rng = false)]]
SEXP core_new_value_limits(SEXP fit, SEXP rows, double level);
// [[Rcpp::export(rng = false)]]
SEXP core_prediction_limits(SEXP fit, SEXP rows, const std::string& what, SEXP at, double level,
                            const std::string& method);
// [[Rcpp::export(rng = false)]]
SEXP core_leverages(SEXP fit);

// r/resampling.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_refit_family(SEXP fit, SEXP samples);
// [[Rcpp::export(rng = false)]]
SEXP core_refit_regression(SEXP fit, SEXP rows, SEXP samples, bool by_row);
// [[Rcpp::export]]
SEXP core_multinomial(const Rcpp::NumericVector& weights, double total, int count);
// [[Rcpp::export(rng = false)]]
SEXP core_distances(const Rcpp::NumericMatrix& scores, SEXP weights);

// r/source.cpp

// [[Rcpp::export(rng = false)]]
int core_threads();
// [[Rcpp::export(rng = false)]]
SEXP core_fit_source(SEXP specification);
// [[Rcpp::export(rng = false)]]
SEXP core_part_sizes(SEXP specification, SEXP data);
// [[Rcpp::export(rng = false)]]
SEXP core_part_likelihood(SEXP specification, SEXP data, const Rcpp::NumericVector& law);
// [[Rcpp::export(rng = false)]]
SEXP core_part_answer(SEXP request, SEXP rows);
// [[Rcpp::export(rng = false)]]
void core_part_check(SEXP specification, SEXP rows);

// r/tape.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_tape(SEXP inputs, int latent, bool audited);
// [[Rcpp::export(rng = false)]]
bool core_tape_finish(SEXP handle, SEXP result, double slack);
// [[Rcpp::export(rng = false)]]
void core_tape_release(SEXP handle);
// [[Rcpp::export(rng = false)]]
SEXP core_tape_terms(SEXP handle, SEXP inputs);
// [[Rcpp::export(rng = false)]]
SEXP core_tape_fault(SEXP handle, SEXP likelihood, SEXP inputs, SEXP plain);

// r/test_hooks.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_special(int which, const Rcpp::NumericVector& x);
// [[Rcpp::export(rng = false)]]
SEXP core_maximise(SEXP objective, SEXP start, SEXP lower, SEXP upper);
// [[Rcpp::export(rng = false)]]
SEXP core_profile_limits(SEXP objective, SEXP maximum, SEXP lower, SEXP upper, SEXP target,
                         double goal);
// [[Rcpp::export(rng = false)]]
SEXP core_cone_direction(SEXP target, SEXP generators);
// [[Rcpp::export(rng = false)]]
SEXP core_wide_term(const Rcpp::NumericVector& x);
// [[Rcpp::export(rng = false)]]
SEXP core_log_term(SEXP specification, double x, int piece);

// r/trace_moves.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_traced(SEXP handle, SEXP slots);
// [[Rcpp::export(rng = false)]]
SEXP core_constants(SEXP handle, SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_outline(SEXP handle, SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_length(SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_attribute(SEXP x, SEXP name);
// [[Rcpp::export(rng = false)]]
SEXP core_places(SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_peek(SEXP handle, SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_pick(SEXP handle, SEXP x, SEXP index);
// [[Rcpp::export(rng = false)]]
SEXP core_put(SEXP handle, SEXP x, SEXP index, SEXP value, bool is_users);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_values(SEXP handle, SEXP x, SEXP outcomes);
// [[Rcpp::export(rng = false)]]
bool core_trace_is(SEXP handle, SEXP x, const std::string& what);
// [[Rcpp::export(rng = false)]]
int core_trace_mix(SEXP values);

// r/trace_statements.cpp

// [[Rcpp::export(rng = false)]]
bool core_trace_statement(SEXP handle, SEXP assignment, SEXP frame);

// r/trace_steps.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_operate(SEXP handle, SEXP name, SEXP operands, SEXP datum, SEXP family);
// [[Rcpp::export(rng = false)]]
SEXP core_arithmetic(SEXP handle, SEXP name, SEXP left, SEXP right, bool is_unary);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_density(SEXP handle, SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_runs(SEXP handle, const std::string& what, SEXP x,
                     const Rcpp::IntegerVector& sizes);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_scan(SEXP handle, SEXP name, SEXP x);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_recursion(SEXP handle, SEXP x, SEXP weights, SEXP past);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_product(SEXP handle, SEXP left, SEXP right, int rows);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_lower_solve(SEXP handle, SEXP lower, SEXP right, int rows, bool unit);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_cholesky(SEXP handle, SEXP square, int rows);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_elimination(SEXP handle, SEXP square, int rows);
// [[Rcpp::export(rng = false)]]
SEXP core_trace_hosted(SEXP handle, SEXP x, SEXP values_of, int size);

// r/user.cpp

// [[Rcpp::export(rng = false)]]
SEXP core_latent_errors(SEXP fit, SEXP handle, bool with_covariances);
// [[Rcpp::export(rng = false)]]
SEXP core_latent_laplace_error(SEXP fit);
// [[Rcpp::export(rng = false)]]
SEXP core_has_minimum(SEXP specification);
// [[Rcpp::export(rng = false)]]
SEXP core_fit_user(SEXP specification, int starts);

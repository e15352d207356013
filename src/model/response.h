// A regression's response, checked, and the term that each row adds under a law of its own.
#pragma once

#include "data/row_law.h"
#include "model/predictors.h"

namespace fisherlik {

class Response {
 public:
  // Throws if a row is not valid. `trials` gives each binomial row its own number, or is null.
  Response(const Observations& data, const double* trials);

  // Other values or weights for the same rows.
  Response with(const Observations& data) const { return {data, trials_}; }

  const Observations& data() const { return data_; }
  double size() const { return n_; }
  // A censored row says about half as much of a spread as an exact one.
  double effective_size() const { return (n_ + exact_n_) / 2; }
  bool censored() const { return censored_; }
  bool truncated() const { return truncated_; }
  double weight(std::size_t row) const { return data_.weights.present() ? data_.weights[row] : 1; }
  double trials(std::size_t row) const { return trials_ != nullptr ? trials_[row] : data_.trials; }
  // The sum of the log Jacobians of the exact values.
  double log_jacobians(const Frame& frame) const;

  RowLaw law_of(const Predictors& predictors, const Workspace& work, std::size_t i) const;
  // The terms of a strip that has been placed, with their derivatives in the levels. A row of no
  // weight has zeros.
  void observe(const Predictors& predictors, const Batch& batch, double softness, Workspace& work,
               StripTerms& terms) const;
  void weigh(const Workspace& work, StripTerms& terms) const;
  // A continuous log density can be small only because its terms have cancelled.
  double hidden_noise() const { return 16 * kEpsilon * (data_.discrete() ? smaller(n_, 1) : n_); }
  // As observe(), with minus the expected information as each Hessian, and nothing else.
  void expect(const Predictors& predictors, const Workspace& work, StripTerms& terms) const;

 private:
  void observe_incomplete(const Predictors& predictors, const Batch& batch, const Frame& frame,
                          Workspace& work, StripTerms& terms) const;

  Observations data_;
  const double* trials_;
  double n_ = 0;
  double exact_n_ = 0;
  bool censored_ = false;
  bool truncated_ = false;
};

Term term_at(const StripTerms& terms, const Workspace& work, std::size_t i);

}  // namespace fisherlik

// The uncertainty of rows' levels given the data, when they include effects. The effects are Normal
// about their mode, which moves with the estimates (Kass and Steffey's first-order rule).
#pragma once

#include "fit/errors.h"
#include "marginal/marginal_model.h"
#include "model/prediction.h"

namespace fisherlik {

class LevelErrors {
 public:
  // `rows` and `terms` are of the rows asked about. Their levels hold the effects as offsets. A
  // term with no rows is left out.
  LevelErrors(const MarginalModel& model, const Vector& maximum, const Predictors& rows,
              std::vector<EffectTerm> terms);

  const Predictors& rows() const { return rows_; }
  // The errors in a row's levels, one at each place.
  struct Parts {
    Matrix given;      // their covariance given the estimates
    Matrix estimated;  // a column for each: the rest, as a combination of standard Normal variables
    // What new groups add to the main one's variance, and the error in that as such a combination.
    double fresh = 0;
    Vector fresh_error;

    Matrix covariance() const { return given + product(estimated.transpose(), estimated); }
  };
  // For row i of a strip.
  Parts of_row(const Workspace& work, std::size_t i) const;
  const MarginalModel& model() const { return model_; }

 private:
  struct Entry {
    Index effect;
    int place;
    double loaded;
  };
  void add_conditional(const std::vector<Entry>& entries, Matrix& covariance) const;

  const MarginalModel& model_;
  const Predictors& rows_;
  std::vector<EffectTerm> terms_;
  std::vector<Matrix> loadings_;
  Errors errors_;
  Mode mode_;
  Vector inverse_;
  Matrix motion_;
};

// In the user's units.
Vector predictor_errors(const LevelErrors& errors, const Predictor& predictor,
                        const Vector& maximum);

// Columns of standard errors and limits. Those are the prediction's least and greatest values for
// levels within `goal` standard errors, which are Wald's if it is linear in them.
Matrix conditional_limits(const Prediction& prediction, const LevelErrors& errors,
                          const Vector& maximum, double goal);

// Columns of lower and upper quantiles of a new response, whose levels are as uncertain as that.
// The rows' `trials` are recycled.
Matrix new_response_limits(const LevelErrors& errors, const Vector& trials, const Vector& maximum,
                           double level);

}  // namespace fisherlik

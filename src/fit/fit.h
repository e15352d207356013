// A checked maximum, as the user will read it.
#pragma once

#include "model/model.h"

namespace fisherlik {

enum class Status { interior, boundary, nonregular };

const char* status_name(Status status);

struct Fit {
  Status status = Status::interior;
  Vector point;
  double log_likelihood = kNaN;
  Vector estimate;
  // Kept apart, because a variance can overflow where a standard error does not. NaN for a
  // parameter that the usual theory does not cover.
  Vector std_error;
  Matrix correlation;

  void withdraw_std_error(Index parameter);
  // The point only stands in for one at which this link coordinate is infinite, with this sign.
  void mark_limit(const Model& model, Index parameter, double direction);
  // The usual theory covers no parameter.
  void mark_nonregular();
};

// A parameter on a bound makes the status `boundary`, and the others' errors conditional on it.
Fit describe_maximum(const Model& model, const Evaluation& maximum);
Fit describe_maximum(const Model& model, const Evaluation& maximum, const Box& box);

// A row of scores in the point, times these, gives those in the user's parameters, or the change in
// the estimates that one more such observation would make.
Matrix score_map(const Model& model, const Vector& point);
Matrix influence_map(const Model& model, const Evaluation& maximum);

// Information about the point, restated for the user's parameters.
Matrix information_for_user(const Model& model, const Vector& point, const Matrix& information);

}  // namespace fisherlik

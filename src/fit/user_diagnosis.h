// Why a search of a user's log-likelihood ended with no maximum.
#pragma once

#include "base/refusal.h"
#include "model/user_model.h"
#include "optim/newton.h"

namespace fisherlik {

// Whether it has a minimum that is not in a corner of the bounds, as a negated one would.
bool has_minimum(const UserModel& model, const Vector& start);

// Whether the information is positive definite by more than the error in its derivatives.
bool is_identified(const UserModel& model, const Evaluation& at);

// The direction of least curvature, about as long as the point.
Vector level_direction(const UserModel& model, const Evaluation& at);

// Whether the search has gone to the end of a parameter's range and is still climbing steeply.
bool has_run_away(const UserModel& model, const Evaluation& at);

Refusal not_differentiable(const UserModel& model, const Vector& start);
Refusal diagnose(const UserModel& model, const Vector& start, const Solution& failure);

}  // namespace fisherlik

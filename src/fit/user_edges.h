// Maxima of a written log-likelihood on which Newton's method cannot settle. Each is looked for
// from the place where a climb failed.
#pragma once

#include "fit/fit.h"
#include "fit/user_landscape.h"

namespace fisherlik {

// The first place inward from a bound that is clearly lower than it, or the highest before that if
// it is higher than the bound.
Evaluation inward_from(const WrittenModel& model, const Evaluation& top, Index j);

// It levels off toward a bound at which it cannot itself be computed, as 0 * log(0) cannot. If the
// likelihood rises inward from there, the fit is the peak that it rises to.
std::optional<Fit> fit_on_open_bounds(const WrittenModel& model, const Solution& failure);

// It has a kink in one parameter, as at a median or a change point. The model keeps that kink.
std::optional<Fit> fit_on_kink(WrittenModel& model, const Solution& failure);

// It is highest at the edge of where it is finite.
std::optional<Fit> fit_on_wall(const WrittenModel& model, const Solution& failure);

}  // namespace fisherlik

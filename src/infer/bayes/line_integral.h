// The integral of a density along a line, from a guess at where its peak is.
#pragma once

#include "infer/bayes/density_table.h"

namespace fisherlik {

struct Peak {
  double centre;
  double width;
};

// Moves `peak` to the top, and gives the height there: -Inf if the density is zero wherever it
// looked. It goes no further from 0 than `far`.
double climb_line(const LogDensity& log_density, Peak& peak, double far);

struct Accuracy {
  double relative;
  double log_absolute;  // an error that would not matter, however small the integral
};

// The log of the integral within `far` of 0. It leaves `peak` at the top, and calls `restart`
// before each walk away from there.
double log_line_integral(const LogDensity& log_density, Peak& peak, double far,
                         const Accuracy& accuracy, const std::function<void()>& restart);

// The last place with some density, between one that has some and one that has none.
double find_wall(const LogDensity& log_density, double inside, double outside, int halvings);

}  // namespace fisherlik

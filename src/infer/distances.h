// How far a sample is from the uniform distribution.
#pragma once

#include <array>
#include <cstddef>

namespace fisherlik {

// The Kolmogorov-Smirnov, Cramer-von Mises and Anderson-Darling statistics of values given as
// Normal scores, which keep the digits of both tails. Null weights mean one each. NaN is left out.
std::array<double, 3> distances_from_uniform(const double* scores, const double* weights,
                                             std::size_t size);

}  // namespace fisherlik

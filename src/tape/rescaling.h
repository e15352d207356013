// The same function by steps that cannot underflow. What is built of exponentials is carried as
// factor * exp(exponent) through sums and products, until its log is taken.
#pragma once

#include "tape/graph.h"

namespace fisherlik {

// A product of two matrices that both depend on latent variables is spelt out too, which shows
// which of those meet.
Graph rescaled(const Graph& graph);

}  // namespace fisherlik

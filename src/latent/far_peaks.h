// The peaks of each block's density that are too far from its mode for one rule to cover both.
#pragma once

#include <functional>
#include <vector>

#include "math/linear_algebra.h"

namespace fisherlik {

// At most one peak of each block. A block that has none has a height of minus infinity.
struct BlockPeaks {
  Eigen::ArrayXd centres;
  Eigen::ArrayXd widths;  // the standard deviation that the curvature gives
  Eigen::ArrayXd heights;

  // Of the Normal curve that fits a block's peak.
  double log_curve(Index block, double x) const {
    const double distance = (x - centres[block]) / widths[block];
    return heights[block] - distance * distance / 2;
  }
};

// Each block's log density, with its one variable at the given value.
using BlockDensities = std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)>;

// Walks out from the modes by ever longer steps, and closes in wherever a density rises again.
std::vector<BlockPeaks> far_peaks(const BlockDensities& densities, const BlockPeaks& modes);

}  // namespace fisherlik

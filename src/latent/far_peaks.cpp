#include "latent/far_peaks.h"

#include "math/scalar.h"

namespace fisherlik {
namespace {

using Eigen::ArrayXd;

// In widths of the mode: the first step, and how many there are, each this much longer.
constexpr double kFirstStride = 3;
constexpr int kStrides = 38;
constexpr double kStrideGrowth = 1.6;
// Nearer than this, a peak is among the mode's own nodes.
constexpr double kNearestFarPeak = 7;
// A peak whose mass is this many logs below the mode's changes no digit.
constexpr double kNegligiblePeak = 30;
constexpr std::size_t kMostFarPeaks = 6;
constexpr int kMostClosings = 80;

// Three values of a variable. The density is highest at the middle one.
struct Bend {
  std::array<double, 3> places;
  std::array<double, 3> heights;

  bool is_peak() const { return heights[1] > heights[0] && heights[1] > heights[2]; }
  double drop() const { return heights[1] - smaller(heights[0], heights[2]); }
  int longer_side() const {
    return abs(places[0] - places[1]) > abs(places[2] - places[1]) ? 0 : 2;
  }
  double next_place() const { return places[1] + 0.382 * (places[longer_side()] - places[1]); }

  // A step of the golden section search.
  void close_in(double place, double height) {
    int side = longer_side();
    if (height > heights[1]) {
      std::swap(place, places[1]);
      std::swap(height, heights[1]);
      side = 2 - side;
    }
    places[side] = place;
    heights[side] = height;
  }

  // Of the parabola through them.
  double slope_to(int k) const { return (heights[k] - heights[1]) / (places[k] - places[1]); }
  double variance() const { return (places[2] - places[0]) / (slope_to(0) - slope_to(2)) / 2; }
  double centre() const {
    return places[1] + (places[0] - places[1]) / 2 + slope_to(0) * variance();
  }
};

ArrayXd finite_or_lowest(const ArrayXd& heights) {
  return heights.isFinite().select(heights, -kInfinity);
}

// For each block, the places where its density stood above those of the steps on either side.
std::vector<std::vector<Bend>> bends_of(const BlockDensities& densities, const BlockPeaks& modes) {
  std::vector<std::vector<Bend>> bends(modes.centres.size());
  for (const double side : {-1.0, 1.0}) {
    std::array<double, 3> strides{};
    std::array<ArrayXd, 3> heights{modes.heights, modes.heights, modes.heights};
    for (int step = 0; step < kStrides && heights[2].isFinite().any(); ++step) {
      strides = {strides[1], strides[2], side * kFirstStride * std::pow(kStrideGrowth, step)};
      std::rotate(heights.begin(), heights.begin() + 1, heights.end());
      heights[2] = finite_or_lowest(densities(modes.centres + strides[2] * modes.widths));
      for (Index k = 0; k < modes.centres.size(); ++k) {
        Bend bend{{}, {heights[0][k], heights[1][k], heights[2][k]}};
        if (!bend.is_peak()) continue;
        for (int j = 0; j < 3; ++j)
          bend.places[j] = modes.centres[k] + strides[j] * modes.widths[k];
        bends[k].push_back(bend);
      }
    }
  }
  return bends;
}

}  // namespace

std::vector<BlockPeaks> far_peaks(const BlockDensities& densities, const BlockPeaks& modes) {
  std::vector<std::vector<Bend>> bends = bends_of(densities, modes);
  const Index blocks = modes.centres.size();
  std::vector<BlockPeaks> found;
  for (std::size_t rank = 0; rank < kMostFarPeaks; ++rank) {
    std::vector<Index> open;
    for (Index k = 0; k < blocks; ++k) {
      if (bends[k].size() > rank) open.push_back(k);
    }
    const auto is_wide = [&](Index k) { return bends[k][rank].drop() > 1; };
    for (int round = 0; round < kMostClosings && std::any_of(open.begin(), open.end(), is_wide);
         ++round) {
      ArrayXd places = modes.centres;
      for (const Index k : open) places[k] = bends[k][rank].next_place();
      const ArrayXd heights = finite_or_lowest(densities(places));
      for (const Index k : open) {
        if (is_wide(k)) bends[k][rank].close_in(places[k], heights[k]);
      }
    }
    BlockPeaks peaks{modes.centres, modes.widths, ArrayXd::Constant(blocks, -kInfinity)};
    for (const Index k : open) {
      const Bend& bend = bends[k][rank];
      const double width = sqrt(bend.variance());
      const double log_mass = bend.heights[1] + log(width / modes.widths[k]);
      if (!std::isfinite(log_mass) || log_mass < modes.heights[k] - kNegligiblePeak ||
          abs(bend.places[1] - modes.centres[k]) < kNearestFarPeak * modes.widths[k])
        continue;
      peaks.centres[k] = bend.centre();
      peaks.widths[k] = width;
      peaks.heights[k] = bend.heights[1];
    }
    if (peaks.heights.isFinite().any()) found.push_back(std::move(peaks));
  }
  return found;
}

}  // namespace fisherlik

// The integral over a leaf's innermost effect. Given the effects, a row's levels are linear in the
// point, so the derivatives are moments over the nodes (Louis's identity).
#pragma once

#include "marginal/blocks.h"
#include "marginal/line.h"
#include "model/strip_sums.h"

namespace fisherlik {

// A log integral, with its derivatives in the point. The Hessian is a lower triangle.
struct Integral : StripSums {
  explicit Integral(Index size = 0) : StripSums(size, true) {}
  // Adds the mean of the nodes' scores, a column for each node, and their variance.
  void add_moments(const Values& shares, Eigen::Ref<Matrix> scores);
};

// What one point gives each row, in the blocks' order.
struct RowLevels {
  Matrix fixed;   // its level at each place
  Matrix loaded;  // its multiplier of each effect
};

using OuterEffects = std::array<double, Blocks::kMostEffects>;

class LeafIntegral {
 public:
  LeafIntegral(const RegressionModel& fixed, const Effects& effects, const Blocks& blocks,
               const RowLevels& levels);

  // Adds it to `total`. False if it cannot be had.
  bool add(const Blocks::Leaf& leaf, const OuterEffects& outer, const Line::Plan& plan,
           Integral& total);

 private:
  // A coordinate of the point multiplies one of the blocks' columns, and perhaps an effect.
  struct Coordinate {
    Index column;
    int effect;
  };
  // Some rows, each at some nodes, in one strip.
  struct Tile {
    std::size_t first_row;
    std::size_t rows;
    std::size_t first_node;
    std::size_t nodes;
  };

  StripTerms& observe(const Tile& tile, std::size_t slot);
  void evaluate(std::size_t first_node);
  void add_tile(const Tile& tile, const StripTerms& terms);
  void expect_curvatures();
  void add_curvatures(Matrix& hessian);
  double outer_factor(const Coordinate& coordinate) const {
    return coordinate.effect > 0 ? outer_[coordinate.effect] : 1;
  }

  const RegressionModel& fixed_;
  const Effects& effects_;
  const Blocks& blocks_;
  const RowLevels& levels_;
  std::vector<Coordinate> coordinates_;
  std::vector<int> moment_of_pair_;

  Blocks::Leaf leaf_{};
  OuterEffects outer_{};
  Line line_;
  Workspace work_;
  std::array<int, kStripRows> listed_{};
  std::vector<Tile> tiles_;
  std::vector<StripTerms> kept_;
  std::vector<Values> sums_;  // for each column, and each node: its sum times the rows' slopes
  // For each row, and each pair of places: the mean curvature, times the effect to the power 0
  // to 2.
  Values curvatures_;
  Values scores_;
  Vector row_;
};

}  // namespace fisherlik

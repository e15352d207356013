// A graph of many rows, evaluated a tile of rows at a time. Nothing is written for every row but
// its term, so the time is that of the arithmetic, and not of the memory.
#pragma once

#include "tape/evaluator.h"
#include "tape/tile_graph.h"

namespace fisherlik {

class Tiles {
 public:
  // Null unless the rows are many and each stands by itself. `whole` must outlive it.
  static std::unique_ptr<Tiles> of(const Evaluator& whole, const std::vector<Span>& watched);
  Tiles(const Graph& whole, TileGraph tile);

  // False if a guard flips or a watched value is out of range, which is for the whole to handle.
  bool replay(const Vector& inputs, const std::optional<Wanted>& wanted);
  // Finds some derivatives at the last inputs, unless it has them.
  void need_adjoints();
  // Those of the whole graph's result.
  Eigen::Map<const Vector> terms() const;
  double total() const { return total_; }
  // As add_derivatives() gives them, from the last replay that had any.
  const Evaluation& derivatives() const { return sum_.derivatives; }
  Losses losses() const { return sum_.losses; }

 private:
  struct Sum {
    Evaluation derivatives;
    Losses losses = Losses::none;
    bool served = true;
  };

  Sum run_part(std::size_t part, const Vector& inputs, const std::optional<Wanted>& wanted);

  const Graph& whole_;
  TileGraph tile_;
  Vector terms_;
  std::size_t count_;
  std::vector<std::unique_ptr<Evaluator>> parts_;
  double total_ = kNaN;
  Sum sum_;
  // What the last replay was of, if it served.
  std::optional<Vector> inputs_;
  std::optional<Wanted> wanted_;
};

}  // namespace fisherlik

// The record of one call of a user's log-likelihood, which can be replayed at other parameters.
#pragma once

#include "tape/tiles.h"

namespace fisherlik {

// It does R's own arithmetic, except where that would underflow on the way to a log. There a
// rescaled copy takes over.
class Tape {
 public:
  // Refuses if the derivatives in the parameters would pass the limit of size.
  Tape(Graph graph, double slack);

  const Graph& graph() const { return plain_.replay().graph(); }

  // How far R's own terms may be out, as they are where it integrates.
  double slack() const { return slack_; }

  // Moves to other inputs. False if a guard has flipped, so that the function must be recorded
  // again. It saves time to know which derivatives will be wanted.
  bool replay(const Vector& inputs, const std::optional<Wanted>& wanted = std::nullopt);
  bool is_rescaled() const { return in_use_ != &plain_; }
  Eigen::Map<const Vector> terms() const {
    return by_tiles_ ? tiles_->terms() : in_use_->replay().terms();
  }
  double total() const { return by_tiles_ ? tiles_->total() : in_use_->replay().total(); }
  // How much of the total may be rounding.
  double noise();

  // Of the total.
  Evaluation differentiate(const Wanted& wanted);
  // Each term's gradient, in a row.
  Matrix scores(const Vector& units);
  // Whether it has a Gauss-Newton matrix.
  bool has_losses();
  // About how many nanoseconds its derivatives take.
  double cost() const { return cost_; }

 private:
  Evaluator plain_;
  std::vector<Span> watched_;
  std::unique_ptr<Tiles> tiles_;
  std::unique_ptr<Evaluator> rescaled_;
  Evaluator* in_use_ = &plain_;
  bool by_tiles_ = false;
  Vector inputs_;
  double slack_;
  double cost_;
};

// The slopes of a graph's terms, in a row for each.
Matrix scores_of(const Slopes& slopes);

}  // namespace fisherlik

// The record of one call of a user's log-likelihood, which can be replayed at other parameters.
#pragma once

#include "math/evaluation.h"
#include "tape/slopes.h"

namespace fisherlik {

// It does R's own arithmetic, except where that would underflow on the way to a log. There a
// rescaled copy takes over.
class Tape {
 public:
  // Refuses if the derivatives in the parameters would pass the limit of size.
  Tape(Graph graph, double slack);

  const Graph& graph() const { return plain_.replay.graph(); }

  // How far R's own terms may be out, as they are where it integrates.
  double slack() const { return slack_; }

  // Moves to other inputs. False if a guard has flipped, so that the function must be recorded
  // again. It saves time to know whether derivatives will be wanted.
  bool replay(const Vector& inputs, bool with_derivatives);
  bool is_rescaled() const { return in_use_ != &plain_; }
  Eigen::Map<const Vector> terms() const { return in_use_->replay.terms(); }
  double total() const { return in_use_->replay.total(); }
  // How much of the total may be rounding.
  double noise() { return in_use_->replay.pull_back(); }

  // The total, where each parameter has these slopes in the solver's coordinate. With
  // `losses_only`, the Hessian is the Gauss-Newton one.
  Evaluation differentiate(const Vector& units, bool losses_only);
  // Each term's gradient, in a row.
  Matrix scores(const Vector& units);
  bool has_losses();
  // About how many nanoseconds its derivatives take.
  double cost() const { return cost_; }

 private:
  struct Version {
    Replay replay;
    std::optional<Slopes> slopes;

    Version(Graph graph, bool with_guards);
    Version(const Version&) = delete;
    Version(Version&&) = delete;
    Version& operator=(const Version&) = delete;
    Version& operator=(Version&&) = delete;
    ~Version() = default;
    void move_to(const Vector& inputs, bool with_derivatives);
  };

  bool is_in_range() const;

  Version plain_;
  std::unique_ptr<Version> rescaled_;
  Version* in_use_ = &plain_;
  std::vector<Span> watched_;
  double slack_;
  double cost_ = 0;
};

// The slopes of a graph's terms, in a row for each.
Matrix scores_of(const Slopes& slopes);

}  // namespace fisherlik

// The joint log density of the data and the latent variables, with the derivatives that Laplace's
// approximation needs. Those are at the values that were last given to expand().
#pragma once

#include "latent/structure.h"
#include "tape/tape.h"

namespace fisherlik {

class JointDensity {
 public:
  explicit JointDensity(std::shared_ptr<Tape> tape);
  JointDensity(const JointDensity&) = delete;
  JointDensity(JointDensity&&) = delete;
  JointDensity& operator=(const JointDensity&) = delete;
  JointDensity& operator=(JointDensity&&) = delete;
  ~JointDensity() = default;

  Tape& tape() const { return *tape_; }
  const Slopes& slopes() const { return slopes_; }
  const LatentStructure& structure() const { return structure_; }

  // None if a guard has flipped.
  std::optional<double> move_to(const Vector& parameters, const Vector& latent);
  // Finds the gradient there, and returns the rounding error in the value.
  double expand();
  // In the parameters, and then the latent variables.
  Vector gradient() const { return of_inputs(replay_.adjoints()); }
  // Minus the Hessian in the latent variables, in the structure's pattern.
  Vector curvature();
  // The Hessian in all the inputs, times a direction in them.
  Vector bend_along(const Vector& direction);
  // The gradient of trace(covariance * Hessian), for a fixed covariance in that pattern. It follows
  // curvature().
  Vector slope_of_trace(const Vector& covariance);

 private:
  // Of the deviations in a node's arguments: a column for each pair, by pair_index().
  using Covariances = Eigen::Matrix<double, Eigen::Dynamic, 6>;

  Vector of_inputs(const double* slots) const {
    return Eigen::Map<const Vector>(slots + 1, inputs_);
  }
  void clear_sweeps();
  void push_forward(const Node& node);
  Vector pull_back_bends();
  Covariances spread_through(const Node& node, const Vector& covariance);
  void add_third_derivatives(const Node& node, const Covariances& covariances);
  void pass_slope_seeds(const Node& node);
  double* slope_seeds_of(const Slopes::Row& row) {
    return slope_seeds_.data() + (row.values - slopes_.numbers().data());
  }

  std::shared_ptr<Tape> tape_;
  Replay replay_;
  Slopes slopes_;
  LatentStructure structure_;
  Index inputs_;
  unsigned changed_ = kParameters | kLatent;  // since the slopes were found
  Vector forward_;                            // a change in each slot
  Vector seeds_;                              // for the slots' values
  Vector slope_seeds_;                        // for their slopes
};

}  // namespace fisherlik

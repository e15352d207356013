// The record of one call of a user's log-likelihood, which can be replayed at other parameters.
#pragma once

#include <deque>

#include "tape/node.h"

namespace fisherlik {

// Gradients go forward and adjoints back. The Hessian is then a sum over the curved operations of
// adjoint * curvature * (gradient)(gradient)', so linear steps cost it nothing.
class Tape {
 public:
  static constexpr std::size_t kMostNodes = 300000;
  static constexpr double kMostBytes = 8e9;

  // The first nodes are the parameters, one each.
  explicit Tape(const Vector& parameters);

  // Every row of every node has a slot, and slots count from 0. Returns the node's first slot.
  std::size_t add(Node node);
  Node::Source source_of(std::size_t slot);
  // At the parameters of the recording.
  static const std::vector<double>& value_of(Node& node);
  // The record holds only while this node keeps the value that it has now.
  void guard(Node& node);
  void finish(Node& result);

  // Moves to other parameters, each with its slope in the solver's coordinate. False if a guard
  // has flipped, so that the function must be recorded again.
  bool replay(const Vector& parameters, const Vector& slopes);
  const std::vector<double>& terms() const { return result_->value; }
  double total() const { return result_->total(); }
  // The sum of the terms. With `losses_only`, the Hessian is the Gauss-Newton one.
  Evaluation differentiate(bool losses_only);
  bool has_losses() const;
  std::size_t slots() const { return slots_; }
  // Each term's gradient, in a row.
  Matrix scores();

 private:
  void mark_needs();

  std::deque<Node> nodes_;
  std::vector<std::size_t> first_slots_;
  std::vector<std::pair<Node*, std::vector<double>>> guards_;
  Node* result_ = nullptr;
  Index parameters_;
  std::size_t slots_ = 0;
  double bytes_ = 0;
};

}  // namespace fisherlik

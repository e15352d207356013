// A graph with the room to find its value, gradient and Hessian in the parameters.
#pragma once

#include "math/evaluation.h"
#include "tape/slopes.h"

namespace fisherlik {

// Derivatives in coordinates in which each parameter has these slopes. With `losses_only`, the
// Hessian is the Gauss-Newton one.
struct Wanted {
  Vector units;
  bool losses_only = false;
};

// A loss that counts against the total, as a density in a difference does, makes no Gauss-Newton
// matrix. Of several parts, the greatest holds for the whole.
enum class Losses : std::uint8_t { none, all_count, some_count_against };

class Evaluator {
 public:
  // Refuses if the derivatives would pass the limit of size.
  Evaluator(Graph graph, bool with_guards);
  Evaluator(const Evaluator&) = delete;
  Evaluator(Evaluator&&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  Evaluator& operator=(Evaluator&&) = delete;
  ~Evaluator() = default;

  Replay& replay() { return replay_; }
  const Replay& replay() const { return replay_; }
  // About how many nanoseconds its derivatives take.
  double cost() const;

  void move_to(const Vector& inputs, bool with_derivatives);
  // Whether these values are far from underflow and overflow.
  bool is_in_range(const std::vector<Span>& watched) const;
  // Adds the noise, the gradient and the Hessian's lower triangle of the terms' weighted sum.
  void add_derivatives(const Wanted& wanted, const double* weights, Evaluation& sum);
  // By the last adjoints.
  Losses losses() const;

 private:
  Replay replay_;
  std::optional<Slopes> slopes_;  // none if there are latent variables
};

}  // namespace fisherlik

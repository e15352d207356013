// One vector on a tape, and how it passes values forward and sensitivities back.
#pragma once

#include "math/evaluation.h"
#include "tape/operations.h"

namespace fisherlik {

struct Node {
  enum class Kind { constant, parameter, elementwise, gather, sum, cumsum, product };

  struct Source {
    Node* node;
    std::size_t row;
  };

  Kind kind = Kind::constant;
  std::size_t size = 0;
  std::vector<Node*> arguments;
  const Operation* operation = nullptr;
  RowFunction function;         // for the operation of that name
  std::vector<double> data;     // for the operation, or the matrix of a product
  std::vector<Source> sources;  // of a gather's rows

  std::vector<int> depends_on;  // parameters, ascending
  bool live = false;            // whether the result or a guard needs it
  bool needs_slopes = false;    // whether a curved operation needs its gradient

  std::vector<double> value;
  std::array<std::vector<double>, 3> first;
  std::array<std::vector<double>, 6> second;
  // The gradient: a column for each parameter in `depends_on`.
  std::vector<double> slopes;
  // The derivative of the log-likelihood in each row.
  std::vector<double> adjoint;

  bool active() const { return !depends_on.empty(); }
  bool computed() const { return value.size() == size; }
  bool curved_in(int a, int b) const;
  // The derivative in an argument, and the second derivative in two.
  Operand partial(std::size_t a) const;
  Operand bend(int a, int b) const;
  // The column of `slopes` for this parameter, or null if it does not depend on it.
  const double* slope_in(int parameter) const;

  double total() const;
  void compute_values();
  void compute_slopes();
  void reset_adjoint(double to);
  // Passes the adjoint to the arguments, and returns what this node's rounding does to the result.
  double pass_back();
  // Adds this node's own curvature to the lower triangle of `hessian`.
  void add_curvature(Matrix& hessian) const;
};

}  // namespace fisherlik

// The values of one node, from those before it.
#pragma once

#include "tape/graph.h"

namespace fisherlik {

// Where an operation is to put its derivatives: a bit for each that is wanted, first the slopes and
// then the pairs, and room for all the rows of one after another.
struct Parts {
  static constexpr unsigned kSlopes = 3;

  unsigned wanted = 0;
  double* room = nullptr;

  static std::size_t count(unsigned bits) {
    bits = bits - ((bits >> 1U) & 0x5555U);
    bits = (bits & 0x3333U) + ((bits >> 2U) & 0x3333U);
    return (bits & 15U) + ((bits >> 4U) & 15U) + (bits >> 8U);
  }
  // Of a part that is wanted.
  double* place(unsigned part, Slot rows) const {
    return room + count(wanted & ((1U << part) - 1)) * rows;
  }
  double* of(unsigned part, Slot rows) const {
    return ((wanted >> part) & 1U) == 0 ? nullptr : place(part, rows);
  }
};

// What an operation reads and writes, with no place for any derivative.
Run run_of(const Graph& graph, const Node& node, double* out);

void compute_values(Graph& graph, const Node& node, const Parts& parts);

// The shape of a product of matrices, which are stored by columns.
struct ProductShape {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;

  explicit ProductShape(const Node& node)
      : rows(node.detail), inner(node.inner()), columns(node.size / node.detail) {}

  // With `sparse`, the zeros of `right` are passed over.
  void add_product(const double* left, const double* right, double* out, bool sparse) const;
  // These add out right' to `left`, and left' out to `right`.
  void add_to_left(double* left, const double* right, const double* out) const;
  void add_to_right(const double* left, double* right, const double* out) const;
};

}  // namespace fisherlik

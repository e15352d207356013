// Recording what R does to matrices and series in compiled code. Factors are found by halves, so
// that nearly all their work is in products.
#pragma once

#include "tape/graph.h"

namespace fisherlik {

using SlotMatrix = Eigen::Matrix<Slot, Eigen::Dynamic, Eigen::Dynamic>;

// Only the lower triangle is read, and with `unit` its diagonal is taken for 1.
SlotMatrix record_lower_solve(Graph& graph, const SlotMatrix& lower, const SlotMatrix& right,
                              bool unit);

// The lower factor, from the lower triangle.
SlotMatrix record_cholesky(Graph& graph, const SlotMatrix& symmetric);

// Overwrites a square matrix with L below its diagonal and U, and returns the order of its rows.
// Guards see to it that the pivots, which suit the present values, stay large enough.
std::vector<int> record_elimination(Graph& graph, SlotMatrix& square);

// Each row's list, combined in pairs. An empty one gives `empty`.
Slots record_fold(Graph& graph, const Operation* operation, Lists lists, double empty);

// The first value, that and the second, and so on.
Slots record_scan(Graph& graph, const Operation* operation, Slots values);

// y[i] = x[i] + sum of weights[k] * y[i - 1 - k]. The `past` begins with the latest.
Slots record_recursion(Graph& graph, const Slots& x, const Slots& weights, const Slots& past);

}  // namespace fisherlik

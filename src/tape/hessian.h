// A Hessian is the sum, over the curved steps, of adjoint * curvature * (gradient)(gradient)'.
#pragma once

#include "tape/slopes.h"

namespace fisherlik {

// For one node, add(i, j, entry) with i >= j.
template <class Add>
void for_each_curvature(const Slopes& slopes, const Node& node, Add add) {
  const double* adjoints = slopes.replay().adjoints();
  slopes.replay().for_each_bend(node, slopes.which(),
                                [&](Slot slot, Slot one, Slot other, double second, bool same) {
                                  const double weight = strict_times(adjoints[slot], second);
                                  if (weight == 0) return;
                                  const Slopes::Row a = slopes.row(one);
                                  const Slopes::Row b = slopes.row(other);
                                  for (int k = 0; k < b.size; ++k) {
                                    const double scaled = strict_times(weight, b[k]);
                                    const int j = b.inputs[k];
                                    for (int m = same ? k : 0; m < a.size && scaled != 0; ++m) {
                                      const int i = a.inputs[m];
                                      add(std::max(i, j), std::min(i, j),
                                          strict_times(scaled, a[m]) * (!same && i == j ? 2 : 1));
                                    }
                                  }
                                });
}

// Adds to the lower triangle, from the last adjoints and slopes. With `losses_only`, it is the
// Gauss-Newton matrix.
void add_hessian(const Slopes& slopes, bool losses_only, Matrix& hessian);

}  // namespace fisherlik

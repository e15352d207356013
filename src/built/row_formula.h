// The user's function of one value and its parameters, for many rows at once.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "family/definition.h"
#include "family/link.h"

namespace fisherlik {

struct FormulaRows {
  const double* x;
  std::size_t size;
  // Those of parameter j start at j * stride. With `one_law` only the first row's are read.
  const double* coordinates;
  std::size_t stride;
  bool one_law;
  const std::vector<Link>& links;
  // Derivatives are in this many of the coordinates and, after them, the log of x.
  int variables;

  double coordinate(int j, std::size_t i) const {
    return coordinates[j * stride + (one_law ? 0 : i)];
  }
};

class RowFormula {
 public:
  virtual ~RowFormula() = default;
  // Part k of row i goes to out[k * stride + i].
  virtual void evaluate(const FormulaRows& rows, double* out, std::size_t stride) const = 0;
};

// Takes a matrix with a column for x and one for each parameter, and gives a value for each row.
using HostFunction = std::function<Values(const Values& matrix, std::size_t rows)>;

// By calls of the function itself, and central differences. Main thread only.
std::unique_ptr<RowFormula> called_formula(HostFunction function);

}  // namespace fisherlik

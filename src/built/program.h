// The record of a user's function of one row, as a program that any thread can run on many.
#pragma once

#include <string>

#include "built/row_formula.h"
#include "tape/operations.h"

namespace fisherlik {

// One node of a tape, as it was added. Slots count on from x and the parameters.
struct RecordedNode {
  std::string name;
  std::size_t size;
  std::vector<std::size_t> arguments;
  Values data;
  RowFunction function;
};

// One way through the function's branches, which holds where its guards have these values.
struct RecordedPath {
  std::vector<RecordedNode> nodes;
  std::vector<std::pair<std::size_t, double>> guards;
  std::size_t result;
};

// A row that takes none of the paths gives NaN.
std::unique_ptr<RowFormula> program_of(const std::vector<RecordedPath>& paths, int parameters);

}  // namespace fisherlik

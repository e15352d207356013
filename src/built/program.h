// The record of a user's function of one row, as a program that any thread can run on many.
#pragma once

#include "built/row_formula.h"
#include "tape/graph.h"

namespace fisherlik {

// Each graph is one way through the function's branches, which holds where its guards do. Its
// inputs are x and the parameters. A row that takes none of them gives NaN.
std::unique_ptr<RowFormula> program_of(const std::vector<const Graph*>& paths);

}  // namespace fisherlik

// A few rows that stand for a large sample, to start from and to search on.
#pragma once

#include "data/sample.h"

namespace fisherlik {

// About this many rows, spread evenly and weighted to stand for all, with the extremes among them.
Sample thinned(const Sample& sample, std::size_t rows);

// Each run of neighbouring values as its middle one. Runs are short at the ends, and in the middle
// hold this share of the rows.
RowBuffer grouped(const RowBuffer& rows, double share);

// One representative value for each of about this many rows.
Pilot pilot_of(const Sample& sample, Support support, std::size_t rows);

}  // namespace fisherlik

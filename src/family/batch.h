// The one way to a family's terms for many rows at once.
#pragma once

#include "family/definition.h"

namespace fisherlik {

struct Total {
  Term sum;
  double magnitude = 0;  // of what was added up, which sets the size of its rounding error
};

// Tails may be asked for only if the family has closed ones.
class Batch {
 public:
  virtual ~Batch() = default;

  // Each row's log density or log survival under its own law.
  virtual void terms(Piece piece, const StripRows& rows, const Frame& frame,
                     StripTerms& terms) const = 0;
  // The weighted sum under one law, with derivatives in at least its first `variables` coordinates.
  virtual Total total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
                      int variables) const = 0;
};

}  // namespace fisherlik

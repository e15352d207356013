// A batch that needs no kernels: it asks the family for each row's Distribution.
#pragma once

#include "family/family.h"

namespace fisherlik {

class RowBatch : public Batch {
 public:
  explicit RowBatch(const Family& family) : family_(family) {}

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override;
  Total total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
              int variables) const override;

 protected:
  void write_term(Piece piece, const StripRows& rows, std::size_t i, Frame frame,
                  StripTerms& terms) const;
  // The total of the densities by way of terms(), if a row's coordinates are the law's.
  Total total_by_strips(const Rows& rows, const Frame& frame, const Values& law) const;

 private:
  const Family& family_;
};

// Gives the places past a strip's last row the values of its first.
void pad(StripRows& rows);
// A strip of up to kStripRows values, all under one law.
StripRows strip_of(const double* x, std::size_t size, const Values& law, double trials);

}  // namespace fisherlik

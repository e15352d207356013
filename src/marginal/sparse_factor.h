// A sparse positive definite matrix in LDL' form, and the entries of its inverse that it has
// itself. Columns are eliminated in the order given. Once they have filled in, the rest is a dense
// tail.
#pragma once

#include "marginal/dense_factor.h"

namespace fisherlik {

// Where the entries of a lower triangle lie in one array: by columns, the diagonal first.
class Pattern {
 public:
  // `below[j]` lists the rows under the diagonal of column j, in any order. The last `full` rows
  // have entries in every column. Without `with_tail`, they alone are dense.
  Pattern(std::vector<std::vector<int>> below, Index full, bool with_tail);

  Index size() const { return size_; }
  Index entries() const { return starts_.back() + tail() * tail(); }
  Index sparse() const { return static_cast<Index>(starts_.size()) - 1; }
  Index tail() const { return size_ - sparse(); }

  Index diagonal(Index column) const {
    return column < sparse() ? starts_[column]
                             : starts_.back() + (column - sparse()) * (tail() + 1);
  }
  // Just past a column's last entry.
  Index end(Index column) const {
    return column < sparse() ? starts_[column + 1] : diagonal(column) + size_ - column;
  }
  // Of an entry of a sparse column.
  Index row_at(Index position) const { return rows_[position]; }
  // For either triangle. -1 if there is no such entry.
  Index position(Index a, Index b) const {
    const auto [column, row] = std::minmax(a, b);
    return column == row || column >= sparse() ? diagonal(column) + row - column
                                               : sparse_position(column, row);
  }

  // For a position `a` under a sparse column's diagonal, and each later one: visit(b, the position
  // at which their rows meet).
  template <class Visit>
  void for_each_later(Index column, Index a, Visit visit) const {
    const Index last = starts_[column + 1];
    const int* rows = rows_.data();
    Index meeting = diagonal(rows[a]);
    if (rows[a] >= sparse()) {
      meeting -= rows[a];
      for (Index b = a + 1; b < last; ++b) visit(b, meeting + rows[b]);
      return;
    }
    for (Index b = a + 1; b < last; ++b) {
      while (rows[meeting] != rows[b]) ++meeting;
      visit(b, meeting);
    }
  }

 private:
  Index sparse_position(Index column, Index row) const;

  Index size_;
  std::vector<Index> starts_{0};
  std::vector<int> rows_;
};

class SparseFactor {
 public:
  // None unless the matrix is positive definite. The pattern must outlive the factor.
  static std::optional<SparseFactor> of(const Pattern& pattern, Vector values,
                                        const StripAlgebra& algebra);

  double log_determinant() const { return log_determinant_; }
  Vector solve(Vector x) const;
  // Turns independent variables of variance 1 into ones whose covariance is the inverse.
  Vector colour(Vector x) const;
  Vector selected_inverse() const;

  // Read as a Normal law's precision: a sparse column's variable has this precision given the later
  // ones, and its mean moves by this much when those deviate from theirs.
  double pivot(Index column) const { return values_[pattern_->diagonal(column)]; }
  template <class Deviation>
  double conditional_shift(Index column, Deviation deviation) const {
    double shift = 0;
    for (Index a = pattern_->diagonal(column) + 1; a < pattern_->end(column); ++a)
      shift -= values_[a] * deviation(pattern_->row_at(a));
    return shift;
  }

 private:
  const Pattern* pattern_ = nullptr;
  Vector values_;
  DenseFactor tail_;
  double log_determinant_ = 0;
};

}  // namespace fisherlik

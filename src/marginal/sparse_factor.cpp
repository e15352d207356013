#include "marginal/sparse_factor.h"

#include <algorithm>

#include "base/refusal.h"
#include "base/threads.h"
#include "math/scalar.h"

namespace fisherlik {
namespace {

// The dense kernels are so much the quicker that a column this full is better among them.
constexpr double kFullEnough = 0.2;
// A tail of this size takes 2 GB, and half a minute for each evaluation.
constexpr Index kLargestTail = 8000;
// A pivot that has lost all but this share of its diagonal is rounding.
constexpr double kLeastPivot = 1e-15;

}  // namespace

Pattern::Pattern(std::vector<std::vector<int>> below, Index full, bool with_tail)
    : size_(static_cast<Index>(below.size()) + full) {
  for (Index column = 0; column < size_ - full; ++column) {
    std::vector<int> rows = std::move(below[column]);
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    const auto count = static_cast<double>(rows.size() + full);
    if (with_tail && count > kFullEnough * static_cast<double>(size_ - column)) break;
    // Eliminating a column joins all its rows, and the first of them passes that on.
    if (!rows.empty()) below[rows[0]].insert(below[rows[0]].end(), rows.begin() + 1, rows.end());
    rows_.push_back(static_cast<int>(column));
    rows_.insert(rows_.end(), rows.begin(), rows.end());
    for (Index row = size_ - full; row < size_; ++row) rows_.push_back(static_cast<int>(row));
    starts_.push_back(static_cast<Index>(rows_.size()));
  }
  if (tail() > kLargestTail) {
    throw bad_input("the effects are crossed so that " + std::to_string(tail()) +
                    " of them all depend on each other, and the limit is " +
                    std::to_string(kLargestTail) +
                    ".\nUse fewer, as by merging levels of the factors other than the largest.");
  }
}

Index Pattern::sparse_position(Index column, Index row) const {
  const auto last = rows_.begin() + starts_[column + 1];
  const auto found = std::lower_bound(rows_.begin() + starts_[column], last, row);
  return found != last && *found == row ? found - rows_.begin() : -1;
}

std::optional<SparseFactor> SparseFactor::of(const Pattern& pattern, Vector values,
                                             const StripAlgebra& algebra) {
  SparseFactor factor;
  factor.pattern_ = &pattern;
  const Vector given = Vector::NullaryExpr(
      pattern.sparse(), [&](Index column) { return values[pattern.diagonal(column)]; });
  double* entries = values.data();
  for (Index column = 0; column < pattern.sparse(); ++column) {
    if (column % 1024 == 1023) check_interrupt();
    const Index diagonal = pattern.diagonal(column);
    const double pivot = values[diagonal];
    if (!(pivot > kLeastPivot * abs(given[column])) || std::isinf(pivot)) return std::nullopt;
    factor.log_determinant_ += log(pivot);
    values.segment(diagonal + 1, pattern.end(column) - diagonal - 1) *= 1 / pivot;
    for (Index a = diagonal + 1, end = pattern.end(column); a < end; ++a) {
      const double weight = entries[a] * pivot;
      entries[pattern.diagonal(pattern.row_at(a))] -= weight * entries[a];
      pattern.for_each_later(
          column, a, [=](Index b, Index meeting) { entries[meeting] -= weight * entries[b]; });
    }
  }
  const Index sparse_entries = values.size() - pattern.tail() * pattern.tail();
  std::optional<DenseFactor> tail = DenseFactor::of(
      Eigen::Map<Matrix>(entries + sparse_entries, pattern.tail(), pattern.tail()), algebra);
  if (!tail) return std::nullopt;
  factor.log_determinant_ += tail->log_determinant();
  factor.tail_ = std::move(*tail);
  values.conservativeResize(sparse_entries);
  factor.values_ = std::move(values);
  return factor;
}

Vector SparseFactor::solve(Vector x) const {
  const Pattern& pattern = *pattern_;
  for (Index column = 0; column < pattern.sparse(); ++column) {
    const double own = x[column];
    for (Index a = pattern.diagonal(column) + 1, end = pattern.end(column); a < end; ++a)
      x[pattern.row_at(a)] -= values_[a] * own;
  }
  tail_.solve(x.tail(pattern.tail()));
  for (Index column = pattern.sparse() - 1; column >= 0; --column)
    x[column] =
        x[column] / pivot(column) + conditional_shift(column, [&](Index row) { return x[row]; });
  return x;
}

Vector SparseFactor::colour(Vector x) const {
  tail_.colour(x.tail(pattern_->tail()));
  for (Index column = pattern_->sparse() - 1; column >= 0; --column)
    x[column] = x[column] / sqrt(pivot(column)) +
                conditional_shift(column, [&](Index row) { return x[row]; });
  return x;
}

// Takahashi's recurrence.
Vector SparseFactor::selected_inverse() const {
  const Pattern& pattern = *pattern_;
  Vector result = Vector::Zero(pattern.entries());
  tail_.invert(Eigen::Map<Matrix>(result.data() + values_.size(), pattern.tail(), pattern.tail()));
  double* entries = result.data();
  const double* multipliers = values_.data();
  for (Index column = pattern.sparse() - 1; column >= 0; --column) {
    const Index diagonal = pattern.diagonal(column);
    for (Index a = diagonal + 1, end = pattern.end(column); a < end; ++a) {
      const double multiplier = multipliers[a];
      double sum = entries[pattern.diagonal(pattern.row_at(a))] * multiplier;
      pattern.for_each_later(column, a, [&](Index b, Index meeting) {
        const double entry = entries[meeting];
        entries[b] -= entry * multiplier;
        sum += entry * multipliers[b];
      });
      entries[a] -= sum;
    }
    result[diagonal] = 1 / values_[diagonal];
    for (Index a = diagonal + 1; a < pattern.end(column); ++a)
      result[diagonal] -= values_[a] * result[a];
  }
  return result;
}

}  // namespace fisherlik

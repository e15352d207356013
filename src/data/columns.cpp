#include "data/columns.h"

#include "data/passes.h"
#include "family/frame.h"

namespace fisherlik {
namespace {

constexpr std::size_t kMostKept = 1U << 20U;
// How much larger than its result the terms of a combination may be: before it needs twice the
// precision, before one round cannot be trusted, and before the result is the data's own rounding.
constexpr double kCancels = 1e4;
constexpr double kDoubtful = 1e5;
constexpr double kAliased = 1e13;

// The mean products of the columns. Only the lower triangle is set.
Matrix mean_products(const Columns& columns, const std::function<bool(std::size_t)>& counts,
                     const StripAlgebra& algebra) {
  const Strips strips{columns.view().rows};
  const Index width = columns.width();
  // The number of rows that count rides in an extra corner.
  const Matrix sums =
      sum_over_strips(strips, width * width, [&](std::size_t first, std::size_t last) {
        Matrix part = Matrix::Zero(width + 1, width + 1);
        std::vector<double> scratch;
        std::array<double, kStripRows> weights{};
        for (std::size_t index = first; index < last; ++index) {
          double counted = 0;
          for (std::size_t i = 0; i < strips.rows_in(index); ++i) {
            counted += weights[i] = counts(index * kStripRows + i) ? 1 : 0;
          }
          part(width, width) += counted;
          const StripColumns z = columns.strip(index, scratch);
          algebra.add_products(z, weights.data(), z, true, part.data(), width + 1);
        }
        return part;
      });
  return sums.topLeftCorner(width, width) / sums(width, width);
}

// Gram-Schmidt on the products. A column that cancels too much for them to show its size is only
// freed of the others, and the next round measures it.
struct Round {
  Matrix combinations;
  bool settled = true;

  explicit Round(const Matrix& lower) : combinations(Matrix::Identity(lower.rows(), lower.rows())) {
    const Matrix products = lower.selfadjointView<Eigen::Lower>();
    const Vector sizes = products.diagonal().cwiseSqrt();
    std::vector<Index> trusted;
    for (Index j = 0; j < products.rows(); ++j) {
      check_interrupt();
      double rest = products(j, j);
      for (const Index k : trusted) {
        const double shared = combinations.col(k).head(k + 1).dot(products.col(j).head(k + 1));
        combinations.col(j).head(k + 1) -= shared * combinations.col(k).head(k + 1);
        rest -= shared * shared;
      }
      if (combinations.col(j).cwiseAbs().dot(sizes) < kDoubtful * sqrt(larger(rest, 0))) {
        combinations.col(j) /= sqrt(rest);
        trusted.push_back(j);
      } else {
        settled = false;
      }
    }
  }
};

// From the first row that counts, so that a constant column has its own value exactly.
Vector means_of(const MatrixView& x, const std::function<bool(std::size_t)>& counts) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < x.rows; ++i) {
    if (counts(i)) rows.push_back(i);
  }
  return Vector::NullaryExpr(static_cast<Index>(x.columns), [&](Index j) {
    const double* column = x.values + j * x.rows;
    double sum = 0;
    for (const std::size_t i : rows) sum += column[i] - column[rows.front()];
    return column[rows.at(0)] + sum / static_cast<double>(rows.size());
  });
}

Matrix with_columns(const Matrix& matrix, const std::vector<Index>& columns) {
  Matrix part(matrix.rows(), columns.size());
  for (Index k = 0; k < part.cols(); ++k) part.col(k) = matrix.col(columns[k]);
  return part;
}

}  // namespace

Columns::Columns(const MatrixView& x, Basis basis, const StripAlgebra& algebra)
    : x_(x), basis_(std::move(basis)), algebra_(algebra) {
  for (Index k = 0; k < width(); ++k) {
    Index length = basis_.matrix.rows();
    while (length > 0 && basis_.matrix(length - 1, k) == 0) --length;
    lengths_.push_back(length);
  }
  if (x.rows * width() <= kMostKept) keep();
}

void Columns::keep() {
  if (kept_) return;
  const Strips strips{x_.rows};
  const std::size_t each = kStripRows * width();
  const auto kept = std::make_shared<std::vector<double>>(strips.count() * each);
  over_strips(strips, 0, [&](std::size_t first, std::size_t last) {
    std::vector<double> padded;
    for (std::size_t index = first; index < last; ++index)
      fill(index, kept->data() + index * each, padded);
    return 0;
  });
  kept_ = kept;
}

void Columns::fill(std::size_t index, double* out, std::vector<double>& padded) const {
  if (width() == 0) return;
  StripColumns source{x_.values + index * kStripRows, x_.columns, x_.rows};
  if (const std::size_t rows = x_.rows - index * kStripRows; rows < kStripRows) {
    padded.assign(x_.columns * kStripRows, 0);
    for (std::size_t j = 0; j < x_.columns; ++j)
      std::copy_n(source[j], rows, &padded[j * kStripRows]);
    source = {padded.data(), x_.columns};
  }
  const bool ahead = (index + 2) * kStripRows <= x_.rows;
  const StripAlgebra::Combine combine =
      basis_.cancels ? algebra_.combine_exactly : algebra_.combine;
  for (Index k = 0; k < width(); ++k) {
    // The processor cannot follow this many streams by itself.
    for (std::size_t i = 0; ahead && i < kStripRows; i += 8)
      __builtin_prefetch(source[k] + kStripRows + i, 0, 2);
    const double* coefficients = basis_.matrix.col(k).data();
    std::size_t first = 0;
    while (first < lengths_[k] && coefficients[first] == 0) ++first;
    combine({source[first], lengths_[k] - first, source.stride}, coefficients + first,
            out + k * kStripRows);
    if (basis_.centres.size() == 0) continue;
    const double shift = basis_.centres.dot(basis_.matrix.col(k));
    for (std::size_t i = 0; i < Strips{x_.rows}.rows_in(index); ++i)
      out[k * kStripRows + i] -= shift;
  }
}

StripColumns Columns::strip(std::size_t index, std::vector<double>& scratch) const {
  const auto count = static_cast<std::size_t>(width());
  if (count > kStripRows) check_interrupt();
  if (kept_) return kept_strip(index);
  constexpr std::size_t line = 8;
  scratch.resize(count * kStripRows + line);
  void* out = scratch.data();
  std::size_t room = scratch.size() * sizeof(double);
  std::align(line * sizeof(double), count * kStripRows * sizeof(double), out, room);
  std::vector<double> padded;
  fill(index, static_cast<double*>(out), padded);
  return {static_cast<double*>(out), count};
}

Vector extents_of(const MatrixView& x) {
  Vector extents(x.columns);
  for_each_block(x.columns, x.rows > 20000 ? 2 : x.columns + 1, [&](std::size_t j) {
    // Without its sign, a double orders as its bits do, and NaN comes above infinity.
    const auto size_at = [&](std::size_t i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, x.values + j * x.rows + i, sizeof bits);
      return bits << 1U;
    };
    std::uint64_t even = 0;
    std::uint64_t odd = 0;
    for (std::size_t i = 0; i < x.rows; i += 2) {
      even = std::max(even, size_at(i));
      odd = std::max(odd, size_at(std::min(i + 1, x.rows - 1)));
    }
    const std::uint64_t most = std::max(even, odd) >> 1U;
    std::memcpy(&extents[static_cast<Index>(j)], &most, sizeof most);
  });
  return extents;
}

Basis orthonormal_basis(const MatrixView& x, const Vector& extents,
                        const std::function<bool(std::size_t)>& counts, const StripAlgebra& algebra,
                        bool centred) {
  const Vector units =
      extents.unaryExpr([](double size) { return size > 0 ? power_of_two_near(size) : 1; });
  Basis basis{units.cwiseInverse().asDiagonal()};
  if (centred) basis.centres = means_of(x, counts);
  Vector sizes;
  for (int round = 0; round < 8 + extents.size() && basis.matrix.cols() > 0; ++round) {
    const Matrix products = mean_products(Columns(x, basis, algebra), counts, algebra);
    if (round == 0) sizes = products.diagonal().cwiseSqrt().cwiseProduct(units);
    if (round == 0 && centred) sizes += basis.centres.cwiseAbs();
    std::vector<Index> kept;
    for (Index k = 0; k < products.rows(); ++k) {
      if (basis.matrix.col(k).cwiseAbs().dot(sizes) < kAliased * sqrt(products(k, k)))
        kept.push_back(k);
    }
    const Round next(with_columns(with_columns(products, kept).transpose(), kept).transpose());
    basis.matrix = product(with_columns(basis.matrix, kept), next.combinations);
    const Vector terms = transpose_times(basis.matrix.cwiseAbs(), sizes);
    basis.cancels = !next.settled || (terms.array() > kCancels).any();
    if (next.settled) break;
  }
  return basis;
}

}  // namespace fisherlik

#include "marginal/dense_factor.h"

#include "base/threads.h"
#include "math/scalar.h"

namespace fisherlik {
namespace {

constexpr auto kBlock = static_cast<Index>(kStripRows);
// A thread takes this many columns of a product at a time: a multiple of the kernel's tile.
constexpr Index kColumnsEach = 33;

// The kernel sums over whole strips, so rows of zeros fill the last.
Matrix in_whole_strips(const Matrix& x) {
  Matrix padded = Matrix::Zero((x.rows() + kBlock - 1) / kBlock * kBlock, x.cols());
  padded.topRows(x.rows()) = x;
  return padded;
}

using View = Eigen::Ref<const Matrix>;

// Adds sign * a' b. With `lower`, what is above the diagonal may be left out.
void add_product(const StripAlgebra& algebra, const View& a, const View& b, double sign, bool lower,
                 Eigen::Ref<Matrix> out) {
  const Vector signs = Vector::Constant(kBlock, sign);
  const auto columns = [](const View& x, Index row, Index first, Index count) {
    return StripColumns{x.data() + first * x.outerStride() + row, static_cast<std::size_t>(count),
                        static_cast<std::size_t>(x.outerStride())};
  };
  const std::size_t least_shared = a.size() * b.cols() > kBlock * kBlock * kBlock ? 2 : b.cols();
  for_each_block(block_count(b.cols(), kColumnsEach), least_shared, [&](std::size_t k) {
    const Index first = static_cast<Index>(k) * kColumnsEach;
    const Index count = std::min(kColumnsEach, b.cols() - first);
    // A block of `a` at a time stays in the cache.
    for (Index top = lower ? first : 0; top < a.cols(); top += kBlock) {
      for (Index row = 0; row < a.rows(); row += kBlock) {
        algebra.add_products(columns(a, row, top, std::min(kBlock, a.cols() - top)), signs.data(),
                             columns(b, row, first, count), false, &out(top, first),
                             out.outerStride());
      }
    }
  });
}

// a' b
Matrix across(const StripAlgebra& algebra, const Matrix& a, const Matrix& b) {
  if (a.rows() < kBlock / 8) return product(a.transpose(), b);
  Matrix result = Matrix::Zero(a.cols(), b.cols());
  if (a.rows() == kBlock) {
    add_product(algebra, a, b, 1, false, result);
  } else {
    add_product(algebra, in_whole_strips(a), in_whole_strips(b), 1, false, result);
  }
  return result;
}

}  // namespace

// The first block is the short one, so that all that lies below any block is whole strips.
std::optional<DenseFactor> DenseFactor::of(Eigen::Ref<Matrix> lower, const StripAlgebra& algebra) {
  DenseFactor factor;
  factor.algebra_ = algebra;
  factor.size_ = lower.rows();
  for (Index first = 0; first < factor.size_;) {
    const Index width = (factor.size_ - first - 1) % kBlock + 1;
    const Index below = factor.size_ - first - width;
    std::optional<Matrix> whitening = whitener(lower.block(first, first, width, width));
    if (!whitening) return std::nullopt;
    factor.log_determinant_ -= 2 * whitening->diagonal().array().log().sum();
    Matrix multipliers(0, width);
    if (below > 0) {
      const Matrix panel =
          across(algebra, *whitening, lower.block(first + width, first, below, width).transpose());
      const Matrix padded = in_whole_strips(panel);
      add_product(algebra, padded, padded, -1, true, lower.bottomRightCorner(below, below));
      multipliers = across(algebra, panel, whitening->transpose());
    }
    factor.blocks_.push_back({first, std::move(*whitening), std::move(multipliers)});
    first += width;
  }
  return factor;
}

void DenseFactor::solve(Eigen::Ref<Vector> x) const {
  for (const Block& block : blocks_) {
    auto part = x.segment(block.first, block.whitener.rows());
    for (Index j = 0; j < part.size(); ++j)
      x.tail(block.multipliers.rows()) -= part[j] * block.multipliers.col(j);
    part = transpose_times(block.whitener, part);
  }
  colour(x);
}

void DenseFactor::colour(Eigen::Ref<Vector> x) const {
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    auto part = x.segment(block->first, block->whitener.rows());
    part = times(block->whitener, part) -
           transpose_times(block->multipliers, x.tail(block->multipliers.rows()));
  }
}

// Takahashi's recurrence, by blocks.
void DenseFactor::invert(Eigen::Ref<Matrix> result) const {
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    const Index width = block->whitener.rows();
    const Index below = block->multipliers.rows();
    const Matrix root = block->whitener.transpose();
    auto diagonal = result.block(block->first, block->first, width, width);
    diagonal = across(algebra_, root, root);
    if (below == 0) continue;
    auto panel = result.block(block->first + width, block->first, below, width);
    add_product(algebra_, result.bottomRightCorner(below, below), block->multipliers, -1, false,
                panel);
    add_product(algebra_, block->multipliers, panel, -1, false, diagonal);
    result.block(block->first, block->first + width, width, below) = panel.transpose();
  }
}

}  // namespace fisherlik

#include "tape/hessian.h"

#include "base/threads.h"

namespace fisherlik {
namespace {

void add_entry(Matrix& hessian, int i, int j, bool same, double entry) {
  hessian(std::max(i, j), std::min(i, j)) += !same && i == j ? 2 * entry : entry;
}

// Adds the sum over rows of weight * (gradient of a) (gradient of b)', made symmetric.
void add_outer(const Slopes& slopes, Span one, Span other, bool same, const double* weights,
               std::size_t first, std::size_t rows, Matrix& hessian) {
  // Sums against a single number need no products to be stored.
  if (one.size == 1) std::swap(one, other);
  const Slopes::Row a = slopes.row(one[static_cast<Slot>(first)]);
  const Slopes::Row b = slopes.row(other[static_cast<Slot>(first)]);
  std::array<double, kRowsAtOnce> scaled;
  for (int i = 0; i < a.size; ++i) {
    const Operand slope = operand(&a[i], {0, one.size});
    const double total = other.size == 1 ? weighted_sum(weights, slope, 0, rows)
                                         : weighted(weights, slope, 0, rows, scaled.data());
    for (int j = 0; j < (same ? i + 1 : b.size); ++j) {
      add_entry(hessian, a.inputs[i], b.inputs[j], same,
                other.size == 1 ? total * b[j] : dot_of(scaled.data(), &b[j], rows));
    }
  }
}

void add_by_columns(const Slopes& slopes, const Node& node, Matrix& hessian) {
  const Replay& replay = slopes.replay();
  const auto add_block = [&](std::size_t first, std::size_t last, Matrix& total) {
    std::array<double, kRowsAtOnce> weights;
    for (int a = 0; a < node.arity; ++a) {
      for (int b = 0; b <= a; ++b) {
        if (!replay.is_curved(node, a, b, slopes.which())) continue;
        const double* adjoints = replay.adjoints() + node.first;
        const bool is_product = node.operation->partials == Partials::times;
        if (!is_product)
          weighted(adjoints, replay.bend(node, a, b), first, last - first, weights.data());
        add_outer(slopes, node.arguments[a], node.arguments[b], a == b,
                  is_product ? adjoints + first : weights.data(), first, last - first, total);
      }
    }
  };
  const std::size_t size = node.size;
  if (size <= kRowsAtOnce) return add_block(0, size, hessian);
  // A fixed number of parts, however many rows, bounds the memory.
  constexpr std::size_t parts = 8;
  std::vector<Matrix> totals(parts, Matrix::Zero(hessian.rows(), hessian.cols()));
  for_each_block(parts, 2, [&](std::size_t part) {
    for (std::size_t first = part * kRowsAtOnce; first < size; first += parts * kRowsAtOnce)
      add_block(first, std::min(size, first + kRowsAtOnce), totals[part]);
  });
  for (const Matrix& total : totals) hessian += total;
}

void add_of_product(const Slopes& slopes, const Node& node, Matrix& hessian) {
  const Slopes::Row a = slopes.row(node.arguments[0].first);
  const Slopes::Row b = slopes.row(node.arguments[1].first);
  Vector pulled(node.arguments[0].size);
  for (int j = 0; j < b.size; ++j) {
    ProductShape(node).add_to_left(pulled.setZero().data(), &b[j],
                                   slopes.replay().adjoints() + node.first);
    for (int i = 0; i < a.size; ++i)
      add_entry(hessian, a.inputs[i], b.inputs[j], false,
                dot_of(pulled.data(), &a[i], pulled.size()));
  }
}

}  // namespace

void add_hessian(const Slopes& slopes, bool losses_only, Matrix& hessian) {
  for (const int place : slopes.nonlinear()) {
    const Node& node = slopes.replay().graph().nodes()[place];
    const bool elementwise = node.kind == Node::Kind::elementwise;
    if (losses_only && !(elementwise && node.operation->has(Operation::kLoss))) continue;
    const bool columns = node.size >= kFewForVectors &&
                         std::all_of(node.arguments.begin(), node.arguments.end(),
                                     [&](Span span) { return slopes.is_columns(span); });
    if (columns && elementwise) {
      add_by_columns(slopes, node, hessian);
    } else if (columns && slopes.replay().is_whole_product(node)) {
      add_of_product(slopes, node, hessian);
    } else {
      for_each_curvature(slopes, node, [&](int i, int j, double entry) { hessian(i, j) += entry; });
    }
  }
}

}  // namespace fisherlik

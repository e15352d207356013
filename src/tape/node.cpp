#include "tape/node.h"

#include <numeric>

#include "math/threads.h"

namespace fisherlik {
namespace {

constexpr std::size_t kBlockRows = 2048;
using Kind = Node::Kind;

template <class Work>
void over_rows(std::size_t size, Work work) {
  if (size <= kBlockRows) return work(0, 0, size);
  for_each_block(block_count(size, kBlockRows), 4, [&](std::size_t block) {
    work(block, block * kBlockRows, std::min(size, (block + 1) * kBlockRows));
  });
}

Operand operand(const double* values, std::size_t size) { return {values, size == 1 ? 0U : 1U}; }

// A row that does not count, such as the side that ifelse() left, may hold NaN.
inline double counted(double weight, double value) { return weight == 0 ? 0 : weight * value; }

double dot(const double* a, const double* b, std::size_t size) {
  double total = 0;
#pragma omp simd reduction(+ : total)
  for (std::size_t i = 0; i < size; ++i) total += a[i] * b[i];
  return total;
}

void add_multiple(double* to, const double* from, double factor, std::size_t size) {
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

// In blocks, to keep the rounding error small.
double total_of(const double* values, std::size_t size) {
  if (size <= 64) return std::accumulate(values, values + size, 0.0);
  return total_of(values, size / 2) + total_of(values + size / 2, size - size / 2);
}

// A sum, a running sum or a matrix product of `from`: the same map takes values and slopes.
void apply_linear(const Node& node, const double* from, double* to) {
  const std::size_t inputs = node.arguments[0]->size;
  if (node.kind == Kind::sum) *to = total_of(from, inputs);
  if (node.kind == Kind::cumsum) std::partial_sum(from, from + inputs, to);
  if (node.kind != Kind::product) return;
  over_rows(node.size, [&](std::size_t, std::size_t first, std::size_t last) {
    std::fill(to + first, to + last, 0.0);
    for (std::size_t k = 0; k < inputs; ++k) {
      if (from[k] != 0)
        add_multiple(to + first, node.data.data() + k * node.size + first, from[k], last - first);
    }
  });
}

// Non-finite entries become 0: if they matter, the adjoint will not be finite either.
void chain_slopes(const Node& node, int parameter, double* to, std::size_t first,
                  std::size_t last) {
  std::fill(to + first, to + last, 0.0);
  for (std::size_t a = 0; a < node.arguments.size(); ++a) {
    const double* inner = node.arguments[a]->slope_in(parameter);
    if (inner == nullptr) continue;
    const double* outer = node.first[a].data();
    if (node.arguments[a]->size == 1) {
      add_multiple(to + first, outer + first, *inner, last - first);
      continue;
    }
#pragma omp simd
    for (std::size_t i = first; i < last; ++i) to[i] += outer[i] * inner[i];
  }
  if (std::isfinite(dot(to + first, to + first, last - first))) return;
  std::replace_if(
      to + first, to + last, [](double x) { return !std::isfinite(x); }, 0.0);
}

// Adds the sum over rows of weight * (gradient of a) (gradient of b)', made symmetric.
void add_outer(const Node& a, const Node& b, bool same_argument, const double* weights,
               std::size_t first, std::size_t rows, Matrix& hessian) {
  std::array<double, kBlockRows> scaled;
  for (std::size_t i = 0; i < a.depends_on.size(); ++i) {
    const Operand left = operand(a.slopes.data() + i * a.size + (a.size == 1 ? 0 : first), a.size);
    for (std::size_t row = 0; row < rows; ++row) scaled[row] = weights[row] * left[row];
    const double total = b.size == 1 ? total_of(scaled.data(), rows) : 0;
    for (std::size_t j = 0; j < (same_argument ? i + 1 : b.depends_on.size()); ++j) {
      const double* right = b.slopes.data() + j * b.size;
      const double entry = b.size == 1 ? total * *right : dot(scaled.data(), right + first, rows);
      const auto [column, row] = std::minmax(a.depends_on[i], b.depends_on[j]);
      hessian(row, column) += !same_argument && row == column ? 2 * entry : entry;
    }
  }
}

}  // namespace

bool Node::curved_in(int a, int b) const {
  return kind == Kind::elementwise && active() &&
         ((operation->curved >> pair_index(a, b)) & 1U) != 0 && arguments[a]->active() &&
         arguments[b]->active();
}

const double* Node::slope_in(int parameter) const {
  const auto found = std::lower_bound(depends_on.begin(), depends_on.end(), parameter);
  return found == depends_on.end() || *found != parameter
             ? nullptr
             : slopes.data() + (found - depends_on.begin()) * size;
}

void Node::compute_values() {
  if (kind == Kind::constant || kind == Kind::parameter) return;
  value.resize(size);
  if (kind == Kind::gather) {
    for (std::size_t i = 0; i < size; ++i) value[i] = sources[i].node->value[sources[i].row];
    return;
  }
  if (kind != Kind::elementwise)
    return apply_linear(*this, arguments[0]->value.data(), value.data());

  const auto place = [this](std::vector<double>& store) {
    store.resize(size);
    return store.data();
  };
  Run run{{},           data.empty() ? Operand{&trials, 0} : operand(data.data(), data.size()),
          value.data(), {},
          {},           family,
          trials};
  for (int a = 0; a < static_cast<int>(arguments.size()); ++a) {
    run.arguments[a] = operand(arguments[a]->value.data(), arguments[a]->size);
    if (active() && arguments[a]->active()) run.first[a] = place(first[a]);
    for (int b = 0; b <= a; ++b) {
      if (curved_in(a, b)) run.second[pair_index(a, b)] = place(second[pair_index(a, b)]);
    }
  }
  over_rows(size, [&](std::size_t, std::size_t first_row, std::size_t last_row) {
    operation->apply(run, first_row, last_row);
  });
}

void Node::compute_slopes() {
  if (kind == Kind::parameter) return;
  slopes.resize(size * depends_on.size());
  if (kind == Kind::elementwise) {
    return over_rows(size, [&](std::size_t, std::size_t first_row, std::size_t last_row) {
      for (std::size_t k = 0; k < depends_on.size(); ++k) {
        chain_slopes(*this, depends_on[k], slopes.data() + k * size, first_row, last_row);
      }
    });
  }
  for (std::size_t k = 0; k < depends_on.size(); ++k) {
    double* column = slopes.data() + k * size;
    if (kind != Kind::gather) apply_linear(*this, arguments[0]->slope_in(depends_on[k]), column);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const double* from = sources[i].node->slope_in(depends_on[k]);
      column[i] = from != nullptr ? from[sources[i].row] : 0;
    }
  }
}

double Node::pass_back() {
  if (kind == Kind::gather) {
    for (std::size_t i = 0; i < size; ++i) {
      if (sources[i].node->active()) sources[i].node->adjoint[sources[i].row] += adjoint[i];
    }
    return 0;
  }
  if (kind == Kind::sum) {
    for (double& entry : arguments[0]->adjoint) entry += adjoint[0];
  }
  double later = 0;
  for (std::size_t i = size; kind == Kind::cumsum && i-- > 0;)
    arguments[0]->adjoint[i] += later += adjoint[i];

  // For each block: the rounding, then a share for each single value that many rows used.
  const std::size_t shares = 1 + (kind == Kind::product ? arguments[0]->size : arguments.size());
  std::vector<double> totals(block_count(size, kBlockRows) * shares);
  over_rows(size, [&](std::size_t block, std::size_t first_row, std::size_t last_row) {
    double* total = totals.data() + block * shares;
    double rounding = 0;
    for (std::size_t i = first_row; i < last_row; ++i)
      rounding += abs(counted(adjoint[i], value[i]));
    total[0] = rounding;
    for (std::size_t k = 0; kind == Kind::product && k + 1 < shares; ++k) {
      total[k + 1] =
          dot(data.data() + k * size + first_row, adjoint.data() + first_row, last_row - first_row);
    }
    for (std::size_t a = 0; kind == Kind::elementwise && a < arguments.size(); ++a) {
      if (!arguments[a]->active()) continue;
      double shared = 0;
      double* to = arguments[a]->size == 1 ? &shared : arguments[a]->adjoint.data();
      const std::size_t stride = arguments[a]->size == 1 ? 0 : 1;
      for (std::size_t i = first_row; i < last_row; ++i)
        to[i * stride] += counted(adjoint[i], first[a][i]);
      total[a + 1] = shared;
    }
  });
  for (std::size_t i = shares; i < totals.size(); ++i) totals[i % shares] += totals[i];
  for (std::size_t k = 0; k + 1 < shares; ++k) {
    if (kind == Kind::product) arguments[0]->adjoint[k] += totals[k + 1];
    if (kind == Kind::elementwise && arguments[k]->active() && arguments[k]->size == 1)
      arguments[k]->adjoint[0] += totals[k + 1];
  }
  return std::isfinite(totals[0]) ? kEpsilon * totals[0] : 0;
}

void Node::add_curvature(Matrix& hessian) const {
  const auto add_block = [&](std::size_t first_row, std::size_t last_row, Matrix& total) {
    std::array<double, kBlockRows> weights;
    for (int a = 0; a < static_cast<int>(arguments.size()); ++a) {
      for (int b = 0; b <= a; ++b) {
        if (!curved_in(a, b)) continue;
        const std::vector<double>& bend = second[pair_index(a, b)];
        for (std::size_t i = first_row; i < last_row; ++i)
          weights[i - first_row] = counted(adjoint[i], bend[i]);
        add_outer(*arguments[a], *arguments[b], a == b, weights.data(), first_row,
                  last_row - first_row, total);
      }
    }
  };
  if (std::all_of(second.begin(), second.end(), [](const auto& bend) { return bend.empty(); }))
    return;
  if (size <= kBlockRows) return add_block(0, size, hessian);
  // A fixed number of parts, however many rows, bounds the memory.
  constexpr std::size_t parts = 8;
  std::vector<Matrix> totals(parts, Matrix::Zero(hessian.rows(), hessian.cols()));
  for_each_block(parts, 2, [&](std::size_t part) {
    for (std::size_t first_row = part * kBlockRows; first_row < size;
         first_row += parts * kBlockRows) {
      add_block(first_row, std::min(size, first_row + kBlockRows), totals[part]);
    }
  });
  for (const Matrix& total : totals) hessian += total;
}

}  // namespace fisherlik

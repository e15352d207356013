#include "tape/node.h"

#include <numeric>

#include "base/threads.h"

namespace fisherlik {
namespace {

constexpr std::size_t kRowsAtOnce = 2048;
using Kind = Node::Kind;

template <class Work>
void over_rows(std::size_t size, Work work) {
  if (size <= kRowsAtOnce) return work(0, 0, size);
  for_each_block(block_count(size, kRowsAtOnce), 4, [&](std::size_t block) {
    work(block, block * kRowsAtOnce, std::min(size, (block + 1) * kRowsAtOnce));
  });
}

Operand operand(const double* values, std::size_t size) { return {values, size == 1 ? 0U : 1U}; }

// Eight running sums, so that no addition waits for the one before.
template <class Term>
double sum_of(std::size_t size, Term term) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + 8 <= size; i += 8) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < 8; ++k) sums[k] += term(i + k);
  }
  for (; i < size; ++i) sums[0] += term(i);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

// weight * value for these rows. A zero gives 0 whatever it multiplies: the side that ifelse() left
// may hold NaN, and the root of a zero in the data has an infinite slope. Returns the sum.
double weighted(const double* weights, const Operand& values, std::size_t first, std::size_t rows,
                double* to) {
  with_reader(values, [&](auto value) {
#pragma omp simd
    for (std::size_t i = 0; i < rows; ++i) to[i] = weights[first + i] * value(first + i);
  });
  const double total = sum_of(rows, [to](std::size_t i) { return to[i]; });
  if (!std::isnan(total)) return total;
  for (std::size_t i = 0; i < rows; ++i)
    to[i] = weights[first + i] == 0 || values[first + i] == 0 ? 0 : to[i];
  return sum_of(rows, [to](std::size_t i) { return to[i]; });
}

double dot(const double* a, const double* b, std::size_t size) {
  return sum_of(size, [=](std::size_t i) { return a[i] * b[i]; });
}

void add_multiple(double* to, const double* from, double factor, std::size_t size) {
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

// In blocks, to keep the rounding error small.
double total_of(const double* values, std::size_t size) {
  if (size <= 512) return sum_of(size, [values](std::size_t i) { return values[i]; });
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
  double kept = 0;  // of what is there, which the last replay left finite
  for (std::size_t a = 0; a < node.arguments.size(); ++a) {
    const double* column = node.arguments[a]->slope_in(parameter);
    if (column == nullptr) continue;
    with_reader(node.partial(a), [&](auto outer) {
      with_reader(operand(column, node.arguments[a]->size), [&](auto inner) {
#pragma omp simd
        for (std::size_t i = first; i < last; ++i) to[i] = kept * to[i] + outer(i) * inner(i);
      });
    });
    kept = 1;
  }
  if (std::isfinite(dot(to + first, to + first, last - first))) return;
  std::replace_if(
      to + first, to + last, [](double x) { return !std::isfinite(x); }, 0.0);
}

// Adds the sum over rows of weight * (gradient of a) (gradient of b)', made symmetric.
void add_outer(const Node& a, const Node& b, bool same_argument, const double* weights,
               std::size_t first, std::size_t rows, Matrix& hessian) {
  std::array<double, kRowsAtOnce> scaled;
  for (std::size_t i = 0; i < a.depends_on.size(); ++i) {
    const Operand left = operand(a.slopes.data() + i * a.size + (a.size == 1 ? 0 : first), a.size);
    const double total = weighted(weights, left, 0, rows, scaled.data());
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

Operand Node::partial(std::size_t a) const {
  static constexpr std::array<double, 2> signs{1, -1};
  if (operation->partials == Partials::stored) return {first[a].data(), 1};
  if (operation->partials == Partials::times)
    return operand(arguments[1 - a]->value.data(), arguments[1 - a]->size);
  return {&signs[operation->partials == Partials::minus ? a : 0], 0};
}

Operand Node::bend(int a, int b) const {
  static constexpr double one = 1;
  return operation->partials == Partials::times ? Operand{&one, 0}
                                                : Operand{second[pair_index(a, b)].data(), 1};
}

const double* Node::slope_in(int parameter) const {
  const auto found = std::lower_bound(depends_on.begin(), depends_on.end(), parameter);
  return found == depends_on.end() || *found != parameter
             ? nullptr
             : slopes.data() + (found - depends_on.begin()) * size;
}

double Node::total() const { return total_of(value.data(), size); }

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
  static constexpr double no_data = 0;
  const Operand datum = data.empty() ? Operand{&no_data, 0} : operand(data.data(), data.size());
  Run run{{}, datum, value.data(), {}, {}, &function};
  for (int a = 0; a < static_cast<int>(arguments.size()); ++a) {
    run.arguments[a] = operand(arguments[a]->value.data(), arguments[a]->size);
    if (operation->partials != Partials::stored) continue;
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

void Node::reset_adjoint(double to) {
  adjoint.resize(size);
  over_rows(size, [&](std::size_t, std::size_t first_row, std::size_t last_row) {
    std::fill(adjoint.data() + first_row, adjoint.data() + last_row, to);
  });
}

double Node::pass_back() {
  if (kind == Kind::gather) {
    for (std::size_t i = 0; i < size; ++i) {
      if (sources[i].node->active()) sources[i].node->adjoint[sources[i].row] += adjoint[i];
    }
    return 0;
  }
  if (kind == Kind::sum) {
    over_rows(arguments[0]->size, [&](std::size_t, std::size_t first_row, std::size_t last_row) {
      for (std::size_t i = first_row; i < last_row; ++i) arguments[0]->adjoint[i] += adjoint[0];
    });
  }
  double later = 0;
  for (std::size_t i = size; kind == Kind::cumsum && i-- > 0;)
    arguments[0]->adjoint[i] += later += adjoint[i];

  // For each block: the rounding, then a share for each single value that many rows used.
  const std::size_t shares = 1 + (kind == Kind::product ? arguments[0]->size : arguments.size());
  std::vector<double> totals(block_count(size, kRowsAtOnce) * shares);
  over_rows(size, [&](std::size_t block, std::size_t first_row, std::size_t last_row) {
    double* total = totals.data() + block * shares;
    const std::size_t rows = last_row - first_row;
    std::array<double, kRowsAtOnce> scaled;
    weighted(adjoint.data(), {value.data(), 1}, first_row, rows, scaled.data());
    total[0] = sum_of(rows, [&](std::size_t i) { return abs(scaled[i]); });
    for (std::size_t k = 0; kind == Kind::product && k + 1 < shares; ++k) {
      total[k + 1] =
          dot(data.data() + k * size + first_row, adjoint.data() + first_row, last_row - first_row);
    }
    for (std::size_t a = 0; kind == Kind::elementwise && a < arguments.size(); ++a) {
      if (!arguments[a]->active()) continue;
      total[a + 1] = weighted(adjoint.data(), partial(a), first_row, rows, scaled.data());
      if (arguments[a]->size > 1)
        add_multiple(arguments[a]->adjoint.data() + first_row, scaled.data(), 1, rows);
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
    std::array<double, kRowsAtOnce> weights;
    for (int a = 0; a < static_cast<int>(arguments.size()); ++a) {
      for (int b = 0; b <= a; ++b) {
        if (!curved_in(a, b)) continue;
        weighted(adjoint.data(), bend(a, b), first_row, last_row - first_row, weights.data());
        add_outer(*arguments[a], *arguments[b], a == b, weights.data(), first_row,
                  last_row - first_row, total);
      }
    }
  };
  if (kind != Kind::elementwise || operation->curved == 0 ||
      (operation->partials == Partials::times && !curved_in(1, 0)))
    return;
  if (size <= kRowsAtOnce) return add_block(0, size, hessian);
  // A fixed number of parts, however many rows, bounds the memory.
  constexpr std::size_t parts = 8;
  std::vector<Matrix> totals(parts, Matrix::Zero(hessian.rows(), hessian.cols()));
  for_each_block(parts, 2, [&](std::size_t part) {
    for (std::size_t first_row = part * kRowsAtOnce; first_row < size;
         first_row += parts * kRowsAtOnce) {
      add_block(first_row, std::min(size, first_row + kRowsAtOnce), totals[part]);
    }
  });
  for (const Matrix& total : totals) hessian += total;
}

}  // namespace fisherlik

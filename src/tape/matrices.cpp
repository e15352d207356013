#include "tape/matrices.h"

#include <numeric>

namespace fisherlik {
namespace {

// A pivot this much smaller than what it eliminates costs two digits.
constexpr double kLargestMultiplier = 100;

Span span_of(Graph& graph, const SlotMatrix& x) {
  return graph.gather(x.data(), static_cast<Slot>(x.size()));
}

SlotMatrix shaped(Span span, Index rows) {
  SlotMatrix x(rows, span.size / rows);
  std::iota(x.data(), x.data() + x.size(), span.first);
  return x;
}

SlotMatrix each_of(Graph& graph, const Operation* operation, const SlotMatrix& x, Span other) {
  return shaped(graph.apply(operation, {span_of(graph, x), other}), x.rows());
}

// x - a b
SlotMatrix less_product(Graph& graph, const SlotMatrix& x, const SlotMatrix& a,
                        const SlotMatrix& b) {
  const Span left = span_of(graph, a);
  return each_of(graph, operations().minus, x,
                 graph.product(left, span_of(graph, b), static_cast<Slot>(a.rows())));
}

void eliminate_column(Graph& graph, SlotMatrix& x, Index j, std::vector<int>& order) {
  const Index below = x.rows() - j - 1;
  if (below == 0) return;
  const double* values = graph.values_so_far();
  Index pivot = j;
  for (Index i = j + 1; i < x.rows(); ++i) {
    if (abs(values[x(i, j)]) > abs(values[x(pivot, j)])) pivot = i;
  }
  x.row(j).swap(x.row(pivot));
  std::swap(order[j], order[pivot]);
  const Operations& known = operations();
  const SlotMatrix multipliers = each_of(graph, known.divide, x.col(j).tail(below), {x(j, j)});
  x.col(j).tail(below) = multipliers;
  const Span sizes = graph.apply(known.abs, {span_of(graph, multipliers)});
  const Span small = graph.apply(known.at_most, {sizes, graph.constant(kLargestMultiplier)});
  for (Slot k = 0; k < small.size; ++k) graph.guard(small[k], graph.values_so_far()[small[k]]);
}

// Toledo's recursion, on `width` columns from the diagonal down.
void eliminate(Graph& graph, SlotMatrix& x, Index first, Index width, std::vector<int>& order) {
  if (width == 1) return eliminate_column(graph, x, first, order);
  const Index half = width / 2;
  const Index middle = first + half;
  const Index below = x.rows() - middle;
  eliminate(graph, x, first, half, order);
  auto upper = x.block(first, middle, half, width - half);
  upper = record_lower_solve(graph, x.block(first, first, half, half), upper, true);
  auto rest = x.block(middle, middle, below, width - half);
  rest = less_product(graph, rest, x.block(middle, first, below, half), upper);
  eliminate(graph, x, middle, width - half, order);
}

}  // namespace

SlotMatrix record_lower_solve(Graph& graph, const SlotMatrix& lower, const SlotMatrix& right,
                              bool unit) {
  if (lower.rows() == 1)
    return unit ? right : each_of(graph, operations().divide, right, {lower(0, 0)});
  const Index half = lower.rows() / 2;
  const Index rest = lower.rows() - half;
  SlotMatrix x(right.rows(), right.cols());
  x.topRows(half) =
      record_lower_solve(graph, lower.topLeftCorner(half, half), right.topRows(half), unit);
  x.bottomRows(rest) =
      record_lower_solve(graph, lower.bottomRightCorner(rest, rest),
                         less_product(graph, right.bottomRows(rest),
                                      lower.bottomLeftCorner(rest, half), x.topRows(half)),
                         unit);
  return x;
}

SlotMatrix record_cholesky(Graph& graph, const SlotMatrix& symmetric) {
  if (symmetric.rows() == 1) return shaped(graph.apply(operations().root, {{symmetric(0, 0)}}), 1);
  const Index half = symmetric.rows() / 2;
  const Index rest = symmetric.rows() - half;
  SlotMatrix lower = SlotMatrix::Zero(symmetric.rows(), symmetric.cols());
  lower.topLeftCorner(half, half) = record_cholesky(graph, symmetric.topLeftCorner(half, half));
  const SlotMatrix across =
      record_lower_solve(graph, lower.topLeftCorner(half, half),
                         symmetric.bottomLeftCorner(rest, half).transpose(), false);
  lower.bottomLeftCorner(rest, half) = across.transpose();
  lower.bottomRightCorner(rest, rest) = record_cholesky(
      graph,
      less_product(graph, symmetric.bottomRightCorner(rest, rest), across.transpose(), across));
  return lower;
}

std::vector<int> record_elimination(Graph& graph, SlotMatrix& square) {
  std::vector<int> order(square.rows());
  std::iota(order.begin(), order.end(), 0);
  eliminate(graph, square, 0, square.cols(), order);
  return order;
}

Slots record_fold(Graph& graph, const Operation* operation, Lists lists, double empty) {
  for (;;) {
    Slots left;
    Slots right;
    for (Slot row = 0; row < lists.rows(); ++row) {
      for (Slot k = lists.start(row); k + 1 < lists.start(row + 1); k += 2) {
        left.push_back(lists.slots[k]);
        right.push_back(lists.slots[k + 1]);
      }
    }
    if (left.empty()) break;
    Slot next = graph.apply(operation, {graph.gather(left), graph.gather(right)}).first;
    Lists halved{{}, {0}};
    for (Slot row = 0; row < lists.rows(); ++row) {
      for (Slot k = lists.start(row); k < lists.start(row + 1); k += 2)
        halved.slots.push_back(k + 1 < lists.start(row + 1) ? next++ : lists.slots[k]);
      halved.starts.push_back(static_cast<Slot>(halved.slots.size()));
    }
    lists = std::move(halved);
  }
  Slots results(lists.rows());
  for (Slot row = 0; row < lists.rows(); ++row)
    results[row] = lists.start(row) < lists.start(row + 1) ? lists.slots[lists.start(row)]
                                                           : graph.constant(empty).first;
  return results;
}

Slots record_scan(Graph& graph, const Operation* operation, Slots values) {
  for (std::size_t k = 1; k < values.size(); ++k)
    values[k] = graph.apply(operation, {{values[k - 1]}, {values[k]}}).first;
  return values;
}

Slots record_recursion(Graph& graph, const Slots& x, const Slots& weights, const Slots& past) {
  Slots y(past.rbegin(), past.rend());
  for (const Slot start : x) {
    Span sum{start};
    for (std::size_t k = 0; k < weights.size(); ++k)
      sum = graph.apply(
          operations().plus,
          {sum, graph.apply(operations().times, {{y[y.size() - 1 - k]}, {weights[k]}})});
    y.push_back(sum.first);
  }
  return {y.begin() + static_cast<std::ptrdiff_t>(past.size()), y.end()};
}

}  // namespace fisherlik

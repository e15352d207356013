#include "tape/node_values.h"

#include "tape/rows.h"

namespace fisherlik {
namespace {

void compute_lists(const Graph& graph, const Node& node, double* out) {
  const Lists& lists = graph.lists_of(node);
  const double* values = graph.values();
  over_rows(node.size, [&](std::size_t, std::size_t first, std::size_t last) {
    for (std::size_t row = first; row < last; ++row) {
      if (lists.starts.empty()) {
        out[row] = values[lists.slots[row]];
        continue;
      }
      const Slot* slots = lists.slots.data() + lists.starts[row];
      const std::size_t count = lists.starts[row + 1] - lists.starts[row];
      if (node.kind == Node::Kind::sums) {
        out[row] = sum_of(count, [=](std::size_t k) { return values[slots[k]]; });
        continue;
      }
      out[row] = -kInfinity;
      for (std::size_t k = 0; k < count && !std::isnan(out[row]); ++k)
        out[row] = larger(out[row], values[slots[k]]);
    }
  });
}

void compute_by_host(const Graph& graph, const Node& node, double* out) {
  const Lists& lists = graph.lists_of(node);
  const Vector found = lists.hosted->values(
      Vector::NullaryExpr(static_cast<Index>(lists.slots.size()),
                          [&](Index k) { return graph.values()[lists.slots[k]]; }));
  for (Slot row = 0; row < node.size; ++row)
    out[row] = found.size() == node.size ? found[row] : kNaN;
}

void compute_operation(const Graph& graph, const Node& node, const Parts& parts, double* out) {
  const Partials kind = node.operation->partials;
  if (node.size == 1 && kind != Partials::stored) {
    const double a = graph.values()[node.arguments[0].first];
    const double b = graph.values()[node.arguments[1].first];
    *out = kind == Partials::times ? a * b : kind == Partials::plus ? a + b : a - b;
    return;
  }
  Run run = run_of(graph, node, out);
  double* room = parts.room;
  for (unsigned part = 0; parts.wanted >> part != 0; ++part) {
    if (((parts.wanted >> part) & 1U) == 0) continue;
    (part < Parts::kSlopes ? run.first[part] : run.second[part - Parts::kSlopes]) = room;
    room += node.size;
  }
  if (node.operation->has(Operation::kMainThread)) return node.operation->apply(run, 0, node.size);
  over_rows(node.size, [&](std::size_t, std::size_t first, std::size_t last) {
    node.operation->apply(run, first, last);
  });
}

}  // namespace

Run run_of(const Graph& graph, const Node& node, double* out) {
  Run run{{}, operand(graph.values(), node.datum), out, {}, {}, graph.function_of(node)};
  for (int a = 0; a < node.arity; ++a)
    run.arguments[a] = operand(graph.values(), node.arguments[a]);
  return run;
}

void compute_values(Graph& graph, const Node& node, const Parts& parts) {
  double* out = graph.values() + node.first;
  const double* from = graph.values() + node.arguments[0].first;
  switch (node.kind) {
    case Node::Kind::elementwise:
      return compute_operation(graph, node, parts, out);
    case Node::Kind::sums:
    case Node::Kind::greatest:
      return compute_lists(graph, node, out);
    case Node::Kind::hosted:
      return compute_by_host(graph, node, out);
    case Node::Kind::total:
      *out = total_of(from, node.arguments[0].size);
      return;
    case Node::Kind::running:
      std::partial_sum(from, from + node.size, out);
      return;
    case Node::Kind::product:
      std::fill_n(out, node.size, 0.0);
      return ProductShape(node).add_product(from, graph.values() + node.arguments[1].first, out,
                                            false);
    default:
      return;
  }
}

void ProductShape::add_product(const double* left, const double* right, double* out,
                               bool sparse) const {
  over_rows(rows, [&](std::size_t, std::size_t first, std::size_t last) {
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t k = 0; k < inner; ++k) {
        const double factor = right[k + j * inner];
        if (factor != 0 || !sparse)
          add_multiple(out + j * rows + first, left + k * rows + first, factor, last - first);
      }
    }
  });
}

void ProductShape::add_to_left(double* left, const double* right, const double* out) const {
  for (std::size_t k = 0; k < inner; ++k) {
    for (std::size_t j = 0; j < columns; ++j) {
      if (right[k + j * inner] != 0)
        add_multiple(left + k * rows, out + j * rows, right[k + j * inner], rows);
    }
  }
}

void ProductShape::add_to_right(const double* left, double* right, const double* out) const {
  for_each_block(inner, rows > 4 * kRowsAtOnce ? 2 : inner + 1, [&](std::size_t k) {
    for (std::size_t j = 0; j < columns; ++j)
      right[k + j * inner] += dot_of(left + k * rows, out + j * rows, rows);
  });
}

}  // namespace fisherlik

// A graph at other values of its inputs: values go forward, and adjoints back.
#pragma once

#include "tape/node_values.h"
#include "tape/rows.h"

namespace fisherlik {

class Replay {
 public:
  // Without `with_guards`, what only those need is left out.
  Replay(Graph graph, bool with_guards);

  const Graph& graph() const { return graph_; }
  // The places of the nodes that the result needs, and that depend on an input.
  const std::vector<int>& live() const { return live_; }
  const double* values() const { return graph_.values(); }
  Eigen::Map<const Vector> values_of(Span span) const { return {values() + span.first, span.size}; }
  Eigen::Map<const Vector> terms() const { return values_of(graph_.result()); }
  double total() const { return total_of(terms().data(), terms().size()); }

  void set(Inputs which, const Eigen::Ref<const Vector>& values);
  // For constants that only nodes with inputs read.
  void set_constants(Span span, const double* values);
  // Computes what has changed.
  void run(bool with_partials);
  // The inputs on which the guards that have flipped depend.
  unsigned flipped() const;

  // Finds the adjoints of the terms' weighted sum, and returns what rounding may do to that.
  double pull_back(const double* weights = nullptr);
  const double* adjoints() const { return adjoints_.data(); }
  // The same sweep for any `seeds`, with one for each slot.
  void pass_back(double* seeds) const;

  // Puts 0 in the slots of the inputs and the live nodes.
  void clear(double* slots) const;

  // Whether an argument has derivatives.
  bool varies(const Node& node, int a, unsigned inputs = kParameters | kLatent) const {
    return (node.argument_variables[a] & inputs) != 0;
  }
  bool is_curved(const Node& node, int a, int b, unsigned inputs) const {
    const bool bends = node.kind == Node::Kind::product ? a != b
                                                        : node.kind == Node::Kind::elementwise &&
                                                              node.operation->is_curved(a, b);
    return bends && varies(node, a, inputs) && varies(node, b, inputs);
  }
  // An operation's derivative in an argument, and its second derivative in two.
  Operand partial(const Node& node, int a) const {
    static constexpr std::array<double, 2> signs{1, -1};
    const Partials kind = node.operation->partials;
    if (kind == Partials::stored) return {parts_of(node).place(a, node.size), 1};
    if (kind == Partials::times) return operand(values(), node.arguments[1 - a]);
    return {&signs[kind == Partials::minus ? a : 0], 0};
  }
  Operand bend(const Node& node, int a, int b) const {
    static constexpr double one = 1;
    if (node.operation->partials == Partials::times) return {&one, 0};
    const int pair = pair_index(std::max(a, b), std::min(a, b));
    return {parts_of(node).place(Parts::kSlopes + pair, node.size), 1};
  }
  // Whether the kernels for whole matrices suit a product. They would spread a NaN that is dropped.
  bool is_whole_product(const Node& node) const {
    return node.kind == Node::Kind::product &&
           node.size * static_cast<double>(node.inner()) > 8 * kFewForVectors &&
           std::isfinite(total_of(values() + node.first, node.size));
  }

  // visit(slot, source, the derivative of one in the other), for sources that vary with `inputs`
  // and perhaps others. With `kBack`, running sums are taken from their end.
  template <bool kBack = false, class Visit>
  void for_each_link(const Node& node, unsigned inputs, Visit visit) const {
    const Span left = node.arguments[0];
    if (node.kind == Node::Kind::elementwise) {
      for (int a = 0; a < node.arity; ++a) {
        if (!varies(node, a, inputs)) continue;
        const Operand slope = partial(node, a);
        const Span from = node.arguments[a];
        for (Slot row = 0; row < node.size; ++row) visit(node.first + row, from[row], slope[row]);
      }
    } else if (node.has_lists()) {
      for_each_listed(node, visit);
    } else if (node.kind == Node::Kind::product) {
      const bool by_left = varies(node, 0, inputs);
      const bool by_right = varies(node, 1, inputs);
      for_each_pair(node, [&](Slot slot, Slot a, Slot b) {
        if (by_left) visit(slot, a, values()[b]);
        if (by_right) visit(slot, b, values()[a]);
      });
    } else if (node.kind != Node::Kind::input) {
      for (Slot k = 0; k < left.size; ++k) {
        const Slot row = kBack ? left.size - 1 - k : k;
        visit(node.span()[row], left[row], 1.0);
        if (node.size > 1 && row > 0) visit(node.first + row, node.first + row - 1, 1.0);
      }
    }
  }

  // visit(slot, a, b, its second derivative in those two sources, whether they are one argument),
  // once for each pair of arguments that vary with `inputs`.
  template <class Visit>
  void for_each_bend(const Node& node, unsigned inputs, Visit visit) const {
    for (int a = 0; a < node.arity; ++a) {
      for (int b = 0; b <= a; ++b) {
        if (!is_curved(node, a, b, inputs)) continue;
        if (node.kind == Node::Kind::product)
          return for_each_pair(node,
                               [&](Slot slot, Slot x, Slot y) { visit(slot, x, y, 1.0, false); });
        const Operand second = bend(node, a, b);
        for (Slot row = 0; row < node.size; ++row)
          visit(node.first + row, node.arguments[a][row], node.arguments[b][row], second[row],
                a == b);
      }
    }
  }

 private:
  const Parts& parts_of(const Node& node) const { return parts_[&node - graph_.nodes().data()]; }
  void plan_parts();
  void pass_through(const Node& node, double* seeds) const;

  template <class Visit>
  void for_each_listed(const Node& node, Visit visit) const {
    const Lists& lists = graph_.lists_of(node);
    for (Slot row = 0; row < node.size; ++row) {
      for (Slot k = lists.start(row), last = lists.start(row + 1); k < last; ++k) {
        if (node.kind == Node::Kind::sums) {
          visit(node.first + row, lists.slots[k], 1.0);
        } else if (values()[lists.slots[k]] == values()[node.first + row]) {
          visit(node.first + row, lists.slots[k], 1.0);
          break;
        }
      }
    }
  }

  template <class Visit>
  static void for_each_pair(const Node& node, Visit visit) {
    const Slot rows = node.detail;
    const Slot inner = node.inner();
    for (Slot j = 0, columns = node.size / rows; j < columns; ++j) {
      for (Slot k = 0; k < inner; ++k) {
        for (Slot i = 0; i < rows; ++i)
          visit(node.first + i + j * rows, node.arguments[0].first + i + k * rows,
                node.arguments[1].first + k + j * inner);
      }
    }
  }

  Graph graph_;
  std::vector<int> live_;
  std::vector<int> computed_;  // those, and what the guards need
  std::vector<Span> runs_;     // of slots, which cover the live nodes
  std::vector<Parts> parts_;
  Vector partials_;
  Vector adjoints_;
  unsigned stale_values_ = kParameters | kLatent;
  unsigned stale_partials_ = kParameters | kLatent;
};

}  // namespace fisherlik

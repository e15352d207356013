// What one call of a user's function did to its inputs: nodes, each of which fills a run of slots.
#pragma once

#include "math/linear_algebra.h"
#include "tape/operations.h"

namespace fisherlik {

using Slot = std::int32_t;
using Slots = std::vector<Slot>;

// Slots of one node. A single one stands for every row.
struct Span {
  Slot first = 0;
  Slot size = 1;

  Slot operator[](Slot row) const { return size == 1 ? first : first + row; }
  bool operator==(const Span& other) const { return first == other.first && size == other.size; }
};

// The two groups of inputs, as bits.
enum Inputs : std::uint8_t { kParameters = 1, kLatent = 2 };

struct HostedFunction {
  Slot size;
  std::function<Vector(const Vector&)> values;
};

// The slots of each row. With no `starts`, each has one.
struct Lists {
  Slots slots;
  Slots starts;
  std::shared_ptr<const HostedFunction> hosted;

  Slot start(Slot row) const { return starts.empty() ? row : starts[row]; }
  Slot rows() const { return static_cast<Slot>(starts.empty() ? slots.size() : starts.size() - 1); }
};

struct Node {
  enum class Kind : std::uint8_t {
    input,
    constant,
    elementwise,
    sums,      // of each row's list, which for lists of one only gathers them
    greatest,  // of each row's list
    total,
    running,  // sums
    hosted,   // what a function of the host's makes of one list, with no derivatives
    product,  // of two matrices
  };

  Kind kind = Kind::constant;
  std::uint8_t arity = 0;
  std::uint8_t inputs = 0;     // those that its values depend on
  std::uint8_t variables = 0;  // those in which it has derivatives
  std::array<std::uint8_t, 3> argument_variables{};
  bool exponential = false;  // whether it is built of exponentials, and so may underflow
  bool density = false;      // whether it is a density or a mixture of them, and not a log
  Slot first = 0;
  Slot size = 0;
  int detail = -1;  // the place of its lists or its function, or the rows of a product
  const Operation* operation = nullptr;
  std::array<Span, 3> arguments{};
  Span datum;  // which an operation reads, and has no derivative in

  Span span() const { return {first, size}; }
  bool has_lists() const {
    return kind == Kind::sums || kind == Kind::greatest || kind == Kind::hosted;
  }
  // A product's dimension that is summed over.
  Slot inner() const { return arguments[0].size / detail; }
};

// Slot 0 holds the number 0, and then come the parameters and the latent variables. Each way of
// adding a node may give one that is already there.
class Graph {
 public:
  static constexpr std::size_t kMostNodes = 5000000;
  static constexpr double kMostBytes = 4e9;

  // The last `latent` of the values are the latent variables.
  Graph(const Vector& values, Slot latent);

  Span constant(double value) { return constants(&value, 1); }
  Span constants(const double* values, Slot size);
  // Constants that are yet to be given, and so are shared with no others.
  Span blank_constants(Slot size);
  Span apply(const Operation* operation, std::initializer_list<Span> arguments, Span datum = {}) {
    return apply(operation, arguments.begin(), static_cast<int>(arguments.size()), datum, nullptr);
  }
  Span apply(const Operation* operation, const Span* arguments, int arity, Span datum,
             const RowFunction* function);
  Span gather(const Slot* slots, Slot size);
  Span gather(const Slots& slots) { return gather(slots.data(), static_cast<Slot>(slots.size())); }
  Span over_lists(Node::Kind kind, Lists lists);
  // A total, or running sums.
  Span over_span(Node::Kind kind, Span of);
  // Both matrices are stored by columns.
  Span product(Span left, Span right, Slot rows);
  void mark_density(Slot slot) { nodes_[owners_[slot]].density = true; }

  // The record holds only while this slot has this value.
  void guard(Slot slot, double value);
  void finish(Span result) { result_ = result; }
  // Computes the values of the nodes that have been added since it was last called.
  const double* values_so_far();

  const std::vector<Node>& nodes() const { return nodes_; }
  int place_of(Slot slot) const { return owners_[slot]; }
  const Node& node_of(Slot slot) const { return nodes_[owners_[slot]]; }
  const Lists& lists_of(const Node& node) const { return lists_[node.detail]; }
  const RowFunction* function_of(const Node& node) const {
    return node.detail < 0 ? nullptr : &functions_[node.detail];
  }
  Slot slots() const { return static_cast<Slot>(owners_.size()); }
  Span inputs(Inputs which) const {
    return which == kParameters ? Span{1, parameters_} : Span{1 + parameters_, latent_};
  }
  Span result() const { return result_; }
  const std::vector<std::pair<Slot, double>>& guards() const { return guards_; }
  double* values() { return values_.data(); }
  const double* values() const { return values_.data(); }
  // Whether it is the constant 0, or a copy of that.
  bool is_zero(Slot slot) const;
  // For each node, whether the result needs it, or a guard if those count.
  std::vector<bool> needed(bool by_guards) const;
  // Refuses if the record and so many more bytes would pass the limit.
  void check_room(double bytes) const;

  // visit(the place of each node that this one reads), perhaps more than once.
  template <class Visit>
  void for_each_operand(const Node& node, Visit visit) const {
    for (int a = 0; a < node.arity; ++a) visit(owners_[node.arguments[a].first]);
    if (node.datum.first != 0) visit(owners_[node.datum.first]);
    if (!node.has_lists()) return;
    int last = -1;
    for (const Slot slot : lists_of(node).slots) {
      if (owners_[slot] != last) visit(last = owners_[slot]);
    }
  }

  // visit(each slot that can change this row).
  template <class Visit>
  void for_each_source(const Node& node, Slot row, Visit visit) const {
    const Span left = node.arguments[0];
    const Span right = node.arguments[1];
    const auto factors = [&](Slot a, Slot b) {
      if (is_zero(a) || is_zero(b)) return;
      visit(a);
      visit(b);
    };
    if (node.has_lists()) {
      const Lists& lists = lists_of(node);
      if (lists.hosted) row = 0;
      for (Slot k = lists.start(row); k < lists.start(row + 1); ++k) visit(lists.slots[k]);
    } else if (node.kind == Node::Kind::total) {
      for (Slot k = 0; k < left.size; ++k) visit(left[k]);
    } else if (node.kind == Node::Kind::product) {
      for (Slot k = 0, rows = node.detail, inner = node.inner(); k < inner; ++k)
        factors(left.first + row % rows + k * rows, right.first + row / rows * inner + k);
    } else if (node.kind == Node::Kind::elementwise &&
               node.operation->partials == Partials::times) {
      factors(left[row], right[row]);
    } else if (node.operation == operations().choose && node_of(node.datum.first).inputs == 0) {
      const double chosen = values_[node.datum[row]];
      if (!std::isnan(chosen)) visit(node.arguments[chosen != 0 ? 0 : 1][row]);
    } else {
      for (int a = 0; a < node.arity; ++a) visit(node.arguments[a][row]);
      if (node.datum.first != 0) visit(node.datum[row]);
      if (node.kind == Node::Kind::running && row > 0) visit(node.first + row - 1);
    }
  }

 private:
  static constexpr std::size_t kRemembered = 1024;

  Span add(Node node, double size);
  // The node that was last added under this hash, if it is `same`. Otherwise make() adds it.
  template <class Same, class Make>
  Span remembered(std::uint64_t hash, Same same, Make make);
  Span add_unless_known(const Node& node, double size);
  std::optional<Span> shortcut(const Operation* operation, const Span* arguments);
  template <class Function>
  std::optional<Span> of_exponent(Span x, Function function);

  std::vector<Node> nodes_;
  std::vector<int> owners_;
  Vector values_;
  std::vector<Lists> lists_;
  std::vector<RowFunction> functions_;
  std::vector<std::pair<Slot, double>> guards_;
  std::array<int, kRemembered> recent_{};
  Slot parameters_;
  Slot latent_;
  Span result_;
  std::size_t computed_ = 0;
  double bytes_ = 0;
};

}  // namespace fisherlik

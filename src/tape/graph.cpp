#include "tape/graph.h"

#include "base/refusal.h"
#include "base/threads.h"
#include "tape/node_values.h"

namespace fisherlik {
namespace {

using Kind = Node::Kind;

// With the adjoint and the partial derivatives that a replay adds.
constexpr double kBytesOfNode = 150;
constexpr double kBytesOfSlot = 36;
constexpr double kBytesOfConstant = 12;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ (hash >> 32U);
}

// Of the size and a few of the values, since all are compared anyway.
template <class T>
std::uint64_t hash_of(const T* values, Slot size) {
  std::uint64_t hash = mixed(sizeof(T), size);
  for (Slot k = 0; k < size; k += 1 + size / 16) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, values + k, sizeof(T));
    hash = mixed(hash, bits);
  }
  return hash;
}

// A sum of densities, or a product or ratio of one and a weight, is another.
bool is_density(const Graph& graph, const Node& node) {
  if (node.arity != 2) return false;
  const auto density = [&](int a) { return graph.node_of(node.arguments[a].first).density; };
  const auto weight = [&](int a) {
    return node.arguments[a].size == 1 || graph.node_of(node.arguments[a].first).inputs == 0;
  };
  if (node.operation == operations().plus) return density(0) && density(1);
  if (node.operation == operations().divide) return density(0) && !density(1) && weight(1);
  return node.operation->partials == Partials::times &&
         (density(0) ? density(1) || weight(1) : density(1) && weight(0));
}

}  // namespace

Graph::Graph(const Vector& values, Slot latent)
    : parameters_(static_cast<Slot>(values.size()) - latent), latent_(latent) {
  add({}, 1);
  values_[0] = 0;
  for (const Inputs which : {kParameters, kLatent})
    add({Kind::input, 0, which, which}, inputs(which).size);
  values_.segment(1, values.size()) = values;
}

void Graph::check_room(double bytes) const {
  if (nodes_.size() >= kMostNodes || bytes_ + bytes > kMostBytes)
    throw bad_input("its record would pass the limit of 5,000,000 operations or 4 GB");
}

Span Graph::add(Node node, double size) {
  const double bytes =
      kBytesOfNode + size * (node.kind == Kind::constant ? kBytesOfConstant : kBytesOfSlot);
  check_room(bytes);
  bytes_ += bytes;
  node.first = slots();
  node.size = static_cast<Slot>(size);
  bool densities = node.kind == Kind::sums || node.kind == Kind::total;
  for_each_operand(node, [&](int place) {
    const Node& operand = nodes_[place];
    node.inputs |= operand.inputs;
    node.variables |= operand.variables;
    node.exponential = node.exponential || operand.exponential;
    densities = densities && operand.density;
  });
  node.density = densities;
  for (int a = 0; a < node.arity; ++a)
    node.argument_variables[a] = node_of(node.arguments[a].first).variables;
  if (node.kind == Kind::elementwise) {
    node.density = is_density(*this, node);
    node.exponential = node.operation == operations().exp ||
                       node.operation == operations().long_times ||
                       (node.exponential && node.operation->has(Operation::kKeepsForm));
    if (node.operation->has(Operation::kStepwise)) node.variables = 0;
  }
  if (node.kind == Kind::hosted) node.variables = 0;
  if (node.kind == Kind::greatest || node.kind == Kind::running || node.kind == Kind::hosted)
    node.exponential = false;
  owners_.insert(owners_.end(), node.size, static_cast<int>(nodes_.size()));
  // Memory that is never written is never taken.
  if (slots() > values_.size()) values_.conservativeResize(Index{slots()} * 2);
  nodes_.push_back(node);
  return node.span();
}

template <class Same, class Make>
Span Graph::remembered(std::uint64_t hash, Same same, Make make) {
  int& place = recent_[hash % kRemembered];
  if (same(nodes_[place])) return nodes_[place].span();
  const Span made = make();
  place = owners_[made.first];
  return made;
}

// A loop often repeats a step that does not change.
Span Graph::add_unless_known(const Node& node, double size) {
  std::uint64_t hash = mixed(reinterpret_cast<std::uintptr_t>(node.operation), node.datum.first);
  for (const Span& argument : node.arguments) hash = mixed(hash, argument.first);
  const auto same = [&](const Node& other) {
    return other.operation == node.operation && other.arguments == node.arguments &&
           other.kind == node.kind && other.datum == node.datum && other.detail == node.detail;
  };
  return remembered(hash, same, [&] { return add(node, size); });
}

Span Graph::constants(const double* values, Slot size) {
  const auto same = [&](const Node& other) {
    return other.kind == Kind::constant && other.size == size &&
           std::memcmp(&values_[other.first], values, size * sizeof(double)) == 0;
  };
  if (same(nodes_[0])) return {};
  return remembered(hash_of(values, size), same, [&] {
    const Span made = add({}, size);
    std::copy_n(values, size, &values_[made.first]);
    return made;
  });
}

Span Graph::blank_constants(Slot size) {
  const Span made = add({}, size);
  values_.segment(made.first, size).setConstant(kNaN);
  return made;
}

Span Graph::gather(const Slot* slots, Slot size) {
  const auto apart = [](Slot a, Slot b) { return b != a + 1; };
  if (owners_[slots[0]] == owners_[slots[size - 1]] &&
      std::adjacent_find(slots, slots + size, apart) == slots + size)
    return {slots[0], size};
  const auto same = [&](const Node& other) {
    return other.kind == Kind::sums && other.size == size && lists_of(other).starts.empty() &&
           std::equal(slots, slots + size, lists_of(other).slots.begin());
  };
  return remembered(hash_of(slots, size), same, [&] {
    return over_lists(Kind::sums, {{slots, slots + size}, {}});
  });
}

Span Graph::over_lists(Kind kind, Lists lists) {
  Node node{kind};
  node.detail = static_cast<int>(lists_.size());
  bytes_ += static_cast<double>(sizeof(Lists) +
                                sizeof(Slot) * (lists.slots.size() + lists.starts.size()));
  lists_.push_back(std::move(lists));
  return add(node, kind == Kind::hosted ? lists_.back().hosted->size : lists_.back().rows());
}

Span Graph::over_span(Kind kind, Span of) {
  if (of.size == 1) return of;
  Node node{kind, 1};
  node.arguments[0] = of;
  return add_unless_known(node, kind == Kind::total ? 1 : of.size);
}

Span Graph::product(Span left, Span right, Slot rows) {
  Node node{Kind::product, 2};
  node.arguments = {left, right};
  node.detail = rows;
  const Slot columns = right.size / node.inner();
  return add_unless_known(node, static_cast<double>(rows) * columns);
}

// function(e) for x = exp(e), even if x was gathered from such a node.
template <class Function>
std::optional<Span> Graph::of_exponent(Span x, Function function) {
  const Node node = node_of(x.first);
  if (node.operation == operations().exp)
    return function(Span{node.arguments[0].first + (x.first - node.first), x.size});
  if (node.kind != Kind::sums || !node.exponential || !lists_of(node).starts.empty())
    return std::nullopt;
  const Slot* first = lists_of(node).slots.data() + (x.first - node.first);
  Slots slots(first, first + x.size);
  const auto [least, most] = std::minmax_element(first, first + x.size);
  const Span whole{*least, *most - *least + 1};
  // Many slots for the sake of a few would make a loop quadratic.
  if (owners_[*least] != owners_[*most] || whole.size / 8 > x.size) return std::nullopt;
  const std::optional<Span> found = of_exponent(whole, function);
  if (!found) return std::nullopt;
  for (Slot& slot : slots) slot += found->first - whole.first;
  return gather(slots);
}

// The log of an exponential, and 1 less a tail, keep the digits that R would lose.
std::optional<Span> Graph::shortcut(const Operation* operation, const Span* arguments) {
  const Operations& known = operations();
  const auto is = [&](Span x, double value) {
    return x.size == 1 && node_of(x.first).kind == Kind::constant && values_[x.first] == value;
  };
  if (operation == known.log)
    return of_exponent(arguments[0], [](Span exponent) { return std::optional(exponent); });
  if (operation == known.power && node_of(arguments[1].first).inputs == 0) {
    return is(arguments[1], 2) ? apply(known.square, {arguments[0]})
                               : apply(known.power_of_constant, {arguments[0], arguments[1]});
  }
  if (operation != known.minus || !is(arguments[0], 1)) return std::nullopt;
  return of_exponent(arguments[1], [&](Span exponent) -> std::optional<Span> {
    Node tail = node_of(exponent.first);
    if (tail.kind != Kind::elementwise || tail.operation->complement == nullptr)
      return std::nullopt;
    const auto narrow = [&](Span& span) {
      if (span.size > 1) span = {span.first + exponent.first - tail.first, exponent.size};
    };
    std::for_each(tail.arguments.begin(), tail.arguments.end(), narrow);
    narrow(tail.datum);
    if (tail.operation->has(Operation::kMirrored))
      tail.arguments[0] = apply(known.times, {constant(-1), tail.arguments[0]});
    tail.operation = find_operation(tail.operation->complement);
    return apply(known.exp, {add_unless_known(tail, exponent.size)});
  });
}

Span Graph::apply(const Operation* operation, const Span* arguments, int arity, Span datum,
                  const RowFunction* function) {
  if (const std::optional<Span> simpler = shortcut(operation, arguments)) return *simpler;
  Node node{Kind::elementwise, static_cast<std::uint8_t>(arity)};
  node.operation = operation;
  node.datum = datum;
  Slot size = datum.size;
  for (int a = 0; a < arity; ++a) size = std::max(size, (node.arguments[a] = arguments[a]).size);
  for (const Span& span : {node.arguments[0], node.arguments[1], node.arguments[2], datum}) {
    if (span.size != 1 && span.size != size) throw bad_input("its operands differ in length");
  }
  if (function != nullptr) {
    node.detail = static_cast<int>(functions_.size());
    functions_.push_back(*function);
  }
  return add_unless_known(node, size);
}

void Graph::guard(Slot slot, double value) {
  bytes_ += sizeof(guards_[0]);
  check_room(0);
  guards_.emplace_back(slot, value);
}

const double* Graph::values_so_far() {
  for (; computed_ < nodes_.size(); ++computed_) compute_values(*this, nodes_[computed_], {});
  return values();
}

bool Graph::is_zero(Slot slot) const {
  const Node& node = node_of(slot);
  if (node.inputs == 0) return values_[slot] == 0;
  return node.kind == Kind::sums && lists_of(node).starts.empty() &&
         is_zero(lists_of(node).slots[slot - node.first]);
}

std::vector<bool> Graph::needed(bool by_guards) const {
  std::vector<bool> needed(nodes_.size());
  needed[owners_[result_.first]] = true;
  for (const auto& guard : guards_)
    needed[owners_[guard.first]] = needed[owners_[guard.first]] || by_guards;
  for (std::size_t place = nodes_.size(); place-- > 0;) {
    if (needed[place])
      for_each_operand(nodes_[place], [&](int operand) { needed[operand] = true; });
  }
  return needed;
}

}  // namespace fisherlik

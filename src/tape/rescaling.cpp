#include "tape/rescaling.h"

#include "base/refusal.h"

namespace fisherlik {
namespace {

// A product of matrices with more terms than this is left as it is.
constexpr double kMostSpelt = 2e7;

// No factor means 1, and no exponent 0.
struct Form {
  std::optional<Span> factor;
  std::optional<Span> exponent;
};

Span part_of(Span whole, Slot offset, Slot size) {
  return whole.size == 1 ? whole : Span{whole.first + offset, size};
}

class Rescaler {
 public:
  explicit Rescaler(const Graph& from)
      : from_(from),
        to_(Eigen::Map<const Vector>(from.values() + 1,
                                     from.inputs(kParameters).size + from.inputs(kLatent).size),
            from.inputs(kLatent).size),
        copies_(from.nodes().size()),
        forms_(from.nodes().size()) {}

  Graph finished() {
    const std::vector<Node>& nodes = from_.nodes();
    const std::vector<bool> needed = from_.needed(true);
    std::vector<bool> logged(nodes.size());
    for (std::size_t place = nodes.size(); place-- > 0;) {
      if (needed[place] && (logged[place] || nodes[place].operation == known_.log))
        from_.for_each_operand(nodes[place],
                               [&](int operand) { logged[operand] = nodes[operand].exponential; });
    }
    for (std::size_t place = 0; place < nodes.size(); ++place) {
      if (!needed[place]) continue;
      copies_[place] = copy_of(nodes[place]);
      forms_[place] = logged[place] ? form_of(nodes[place]) : Form{};
      if (!forms_[place].exponent) forms_[place] = {copies_[place]};
    }
    for (const auto& [slot, value] : from_.guards()) to_.guard(moved(Span{slot}).first, value);
    to_.finish(moved(from_.result()));
    return std::move(to_);
  }

 private:
  Span moved(Span span) const {
    if (span.first == 0) return span;
    return part_of(copies_[from_.place_of(span.first)],
                   span.first - from_.node_of(span.first).first, span.size);
  }

  Form form(Span span) const {
    Form found = forms_[from_.place_of(span.first)];
    for (std::optional<Span>* part : {&found.factor, &found.exponent}) {
      if (*part) *part = part_of(**part, span.first - from_.node_of(span.first).first, span.size);
    }
    return found;
  }

  Span factor_of(const Form& x) { return x.factor ? *x.factor : to_.constant(1); }
  static Span exponent_of(const Form& x) { return x.exponent.value_or(Span{}); }
  Span apply(const Operation* operation, std::initializer_list<Span> arguments, Span datum = {}) {
    return to_.apply(operation, arguments, datum);
  }
  Span widened(Span x, Slot size) { return x.size == size ? x : to_.gather(Slots(size, x.first)); }

  Slots moved(Slots slots) const {
    for (Slot& slot : slots) slot = moved(Span{slot}).first;
    return slots;
  }

  // The two factors of each term of a product, and the terms of each of its rows.
  struct Spelt {
    Slots left;
    Slots right;
    Slots starts{0};
  };

  Spelt spelt(const Node& node) const {
    Spelt terms;
    for (Slot row = 0; row < node.size; ++row) {
      from_.for_each_source(node, row, [&](Slot slot) {
        (terms.left.size() == terms.right.size() ? terms.left : terms.right).push_back(slot);
      });
      terms.starts.push_back(static_cast<Slot>(terms.left.size()));
    }
    return terms;
  }

  static bool can_spell(const Node& node) {
    return static_cast<double>(node.size) * node.inner() < kMostSpelt;
  }

  Span by_rows(Node::Kind kind, Span terms, const Slots& starts) {
    Lists lists{Slots(starts.back()), starts};
    for (Slot k = 0; k < starts.back(); ++k) lists.slots[k] = terms[k];
    return to_.over_lists(kind, std::move(lists));
  }

  Span copy_of_product(const Node& node) {
    const auto latent = [&](int a) {
      return (from_.node_of(node.arguments[a].first).inputs & kLatent) != 0;
    };
    const bool bilinear = latent(0) && latent(1);
    if (bilinear && !can_spell(node))
      throw bad_input(
          "`x` multiplies matrices of the variables in `random` in over 2e7 steps, which is the "
          "limit.\nUse smaller ones.");
    const Spelt terms = bilinear ? spelt(node) : Spelt{};
    if (terms.left.empty())
      return to_.product(moved(node.arguments[0]), moved(node.arguments[1]), node.detail);
    return by_rows(
        Node::Kind::sums,
        apply(known_.times, {to_.gather(moved(terms.left)), to_.gather(moved(terms.right))}),
        terms.starts);
  }

  Span copy_of(const Node& node) {
    if (node.kind == Node::Kind::input) return node.span();
    if (node.kind == Node::Kind::constant)
      return to_.constants(from_.values() + node.first, node.size);
    if (node.kind == Node::Kind::product) return copy_of_product(node);
    if (node.has_lists()) {
      Lists lists = from_.lists_of(node);
      lists.slots = moved(std::move(lists.slots));
      return to_.over_lists(node.kind, std::move(lists));
    }
    if (node.kind != Node::Kind::elementwise)
      return to_.over_span(node.kind, moved(node.arguments[0]));
    if (const Form x = form(node.arguments[0]); node.operation == known_.log && x.exponent)
      return widened(x.factor ? apply(known_.plus, {*x.exponent, apply(known_.log, {*x.factor})})
                              : *x.exponent,
                     node.size);
    const std::array arguments{moved(node.arguments[0]), moved(node.arguments[1]),
                               moved(node.arguments[2])};
    return to_.apply(node.operation, arguments.data(), node.arity, moved(node.datum),
                     from_.function_of(node));
  }

  Form gathered(const Slots& slots) {
    Slots factors;
    Slots exponents;
    const Slot one = to_.constant(1).first;
    for (const Slot slot : slots) {
      const Form x = form({slot, 1});
      factors.push_back(x.factor ? x.factor->first : one);
      exponents.push_back(exponent_of(x).first);
    }
    const bool ones =
        std::all_of(factors.begin(), factors.end(), [one](Slot slot) { return slot == one; });
    return {ones ? std::nullopt : std::optional(to_.gather(factors)), to_.gather(exponents)};
  }

  Span rough_log(const Form& x) { return apply(known_.rough_log, {factor_of(x), exponent_of(x)}); }
  Span shifted(const Form& x, Span shift) {
    return apply(known_.times_exp, {factor_of(x), apply(known_.minus, {exponent_of(x), shift})});
  }

  // The size of the largest term comes out of a sum, so that what is left cannot underflow.
  Form summed(const Form& terms, const Slots& starts) {
    const Span shift = by_rows(Node::Kind::greatest, rough_log(terms), starts);
    Slots shifts;
    for (Slot row = 0; row < shift.size; ++row) shifts.resize(starts[row + 1], shift[row]);
    return {by_rows(Node::Kind::sums, shifted(terms, to_.gather(shifts)), starts), shift};
  }

  std::optional<Span> joined(const Operation* operation, std::optional<Span> a,
                             std::optional<Span> b, double neutral) {
    if (!b) return a;
    if (!a && (operation == known_.plus || operation == known_.times)) return b;
    return apply(operation, {a ? *a : to_.constant(neutral), *b});
  }

  // The log of such a factor joins the exponent, so that a product over groups is a sum.
  bool is_positive_and_latent(const std::optional<Span>& factor) {
    return factor && (to_.node_of(factor->first).inputs & kLatent) != 0 &&
           (Eigen::Map<const Vector>(to_.values_so_far() + factor->first, factor->size).array() > 0)
               .all();
  }

  // Factors that met many others would leave the range too, so their size joins the exponent.
  Form multiplied(Form a, Form b, bool divide) {
    for (Form* x : {&a, &b}) {
      if (is_positive_and_latent(x->factor))
        *x = {std::nullopt,
              joined(known_.plus, x->exponent, apply(known_.log, {factor_of(*x)}), 0)};
    }
    Form x{joined(divide ? known_.divide : known_.times, a.factor, b.factor, 1),
           joined(divide ? known_.minus : known_.plus, a.exponent, b.exponent, 0)};
    if (!a.factor || !b.factor) return x;
    const Span size = apply(known_.binade, {factor_of(x)});
    return {shifted({x.factor}, size), joined(known_.plus, x.exponent, size, 0)};
  }

  Form form_of_operation(const Node& node) {
    const Operation* operation = node.operation;
    if (operation == known_.exp) return {std::nullopt, moved(node.arguments[0])};
    const Form a = form(node.arguments[0]);
    const Form b = form(node.arguments[1]);
    if (operation->partials == Partials::times || operation == known_.divide)
      return multiplied(a, b, operation == known_.divide);
    if (operation == known_.choose) {
      const auto chosen = [&](Span yes, Span no) {
        return apply(operation, {yes, no}, moved(node.datum));
      };
      return {chosen(factor_of(a), factor_of(b)), chosen(exponent_of(a), exponent_of(b))};
    }
    if (operation == known_.plus || operation == known_.minus) {
      const Span shift = apply(known_.pmax, {rough_log(a), rough_log(b)});
      return {apply(operation, {shifted(a, shift), shifted(b, shift)}), shift};
    }
    if (!a.exponent) return {};
    const Span power = node.arity == 2 ? moved(node.arguments[1])
                                       : to_.constant(operation == known_.root ? 0.5 : 2);
    return {a.factor ? std::optional(apply(known_.power, {*a.factor, power})) : std::nullopt,
            apply(known_.weigh, {power, *a.exponent})};
  }

  Form form_of(const Node& node) {
    if (node.kind == Node::Kind::elementwise) return form_of_operation(node);
    if (node.kind == Node::Kind::total)
      return summed(form(node.arguments[0]), {0, node.arguments[0].size});
    if (node.kind == Node::Kind::product) {
      const Spelt terms = can_spell(node) ? spelt(node) : Spelt{};
      if (terms.left.empty()) return {};
      return summed(multiplied(gathered(terms.left), gathered(terms.right), false), terms.starts);
    }
    const Lists& lists = from_.lists_of(node);
    const Form terms = gathered(lists.slots);
    return lists.starts.empty() ? terms : summed(terms, lists.starts);
  }

  const Operations& known_ = operations();
  const Graph& from_;
  Graph to_;
  std::vector<Span> copies_;
  std::vector<Form> forms_;
};

}  // namespace

Graph rescaled(const Graph& graph) { return Rescaler(graph).finished(); }

}  // namespace fisherlik

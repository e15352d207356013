#include "tape/tile_graph.h"

namespace fisherlik {
namespace {

class TileCutter {
 public:
  explicit TileCutter(const Graph& from)
      : from_(from),
        rows_(row_terms_of(from).size),
        tile_{Graph(Eigen::Map<const Vector>(from.values() + 1, from.inputs(kParameters).size), 0)},
        copies_(from.nodes().size()) {}

  std::optional<TileGraph> finished(const std::vector<Span>& watched) {
    const std::vector<bool> needed = from_.needed(true);
    const int last = from_.place_of(from_.result().first);
    for (int place = 0; suits_ && place < static_cast<int>(needed.size()); ++place) {
      const Node& node = from_.nodes()[place];
      if (!needed[place] || node.inputs == 0 || (place == last && node.kind == Node::Kind::total))
        continue;
      copies_[place] = node.size == rows_ ? copy_of_rows(node) : copy_of_shared(node);
    }
    for (const auto& [slot, value] : from_.guards())
      tile_.graph.guard(shared(Span{slot}).first, value);
    for (const Span span : watched) tile_.watched.push_back(moved(span));
    tile_.graph.finish(moved(row_terms_of(from_)));
    return suits_ ? std::optional(std::move(tile_)) : std::nullopt;
  }

 private:
  Span unsuited() {
    suits_ = false;
    return {};
  }

  bool is_constant(Span span) const { return from_.node_of(span.first).inputs == 0; }

  // Of what is the same for all rows.
  Span shared(Span span) {
    if (is_constant(span)) return tile_.graph.constants(from_.values() + span.first, span.size);
    const Node& node = from_.node_of(span.first);
    const std::optional<Span>& copy = copies_[from_.place_of(span.first)];
    if (!copy || node.size == rows_) return unsuited();
    return {copy->first + span.first - node.first, span.size};
  }

  // Of columns that lie one after another.
  Span data(Span span) {
    const Slot count = span.size / rows_;
    const Span room = tile_.graph.blank_constants(count * kTileRows);
    for (Slot k = 0; k < count; ++k)
      tile_.columns.push_back({span.first + k * rows_, room.first + k * kTileRows});
    return room;
  }

  Span moved(Span span) {
    if (span.size != rows_) return shared(span);
    if (is_constant(span)) {
      for (const TileGraph::Column& column : tile_.columns) {
        if (column.in_whole == span.first) return {column.in_tile, kTileRows};
      }
      return data(span);
    }
    const std::optional<Span>& copy = copies_[from_.place_of(span.first)];
    return copy && from_.node_of(span.first).size == rows_ ? *copy : unsuited();
  }

  Span copy_of_operation(const Node& node) {
    std::array<Span, 3> arguments;
    for (int a = 0; a < node.arity; ++a) arguments[a] = moved(node.arguments[a]);
    const Span datum = moved(node.datum);
    if (!suits_ || node.operation->has(Operation::kMainThread)) return unsuited();
    return tile_.graph.apply(node.operation, arguments.data(), node.arity, datum,
                             from_.function_of(node));
  }

  Span copy_of_rows(const Node& node) {
    if (node.kind == Node::Kind::elementwise) return copy_of_operation(node);
    if (node.kind != Node::Kind::product || node.detail != rows_ || !is_constant(node.arguments[0]))
      return unsuited();
    const Span coefficients = shared(node.arguments[1]);
    return suits_ ? tile_.graph.product(data(node.arguments[0]), coefficients, kTileRows) : Span{};
  }

  Span copy_of_shared(const Node& node) {
    if (node.kind == Node::Kind::input) return node.span();
    if (node.kind == Node::Kind::hosted || node.size > rows_) return unsuited();
    if (node.kind == Node::Kind::elementwise) return copy_of_operation(node);
    if (node.has_lists()) {
      Lists lists = from_.lists_of(node);
      for (Slot& slot : lists.slots) slot = suits_ ? shared(Span{slot}).first : 0;
      return tile_.graph.over_lists(node.kind, std::move(lists));
    }
    const Span left = shared(node.arguments[0]);
    const Span right = shared(node.arguments[1]);
    if (!suits_) return {};
    return node.kind == Node::Kind::product ? tile_.graph.product(left, right, node.detail)
                                            : tile_.graph.over_span(node.kind, left);
  }

  const Graph& from_;
  Slot rows_;
  TileGraph tile_;
  std::vector<std::optional<Span>> copies_;
  bool suits_ = true;
};

}  // namespace

Span row_terms_of(const Graph& graph) {
  const Node& last = graph.node_of(graph.result().first);
  return last.kind == Node::Kind::total ? last.arguments[0] : graph.result();
}

std::optional<TileGraph> tile_of(const Graph& whole, const std::vector<Span>& watched) {
  if (whole.inputs(kLatent).size > 0) return std::nullopt;
  return TileCutter(whole).finished(watched);
}

}  // namespace fisherlik

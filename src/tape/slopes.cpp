#include "tape/slopes.h"

#include "base/threads.h"

namespace fisherlik {
namespace {

// A vector loop does about this many numbers in the time that a row by itself takes for one.
constexpr double kColumnsPerEntry = 4;

// Non-finite slopes become 0: if they matter, the adjoint will not be finite either.
void keep_finite(double* slopes, std::size_t size) {
  if (std::isfinite(total_of(slopes, size))) return;
  std::replace_if(
      slopes, slopes + size, [](double x) { return !std::isfinite(x); }, 0.0);
}

}  // namespace

// Collects sets of inputs. One that holds all the others is shared, and not copied.
class Slopes::Union {
 public:
  Union(std::vector<int>& pool, Slot inputs) : pool_(pool), seen_(inputs) {}

  void add(const Entry& set) {
    if (set.size == 0 || (set.inputs == widest_.inputs && set.size == widest_.size)) return;
    if (widest_.size > 0) {
      if (members_.empty()) note(widest_);
      note(set);
    }
    if (set.size > widest_.size) widest_ = set;
  }

  Entry take() {
    Entry whole = std::exchange(widest_, {});
    for (const int input : members_) seen_[input] = 0;
    if (static_cast<int>(members_.size()) > whole.size) {
      std::sort(members_.begin(), members_.end());
      if (pool_.size() < members_.size() ||
          !std::equal(members_.rbegin(), members_.rend(), pool_.rbegin()))
        pool_.insert(pool_.end(), members_.begin(), members_.end());
      whole = {static_cast<std::uint32_t>(pool_.size() - members_.size()),
               static_cast<int>(members_.size())};
    }
    members_.clear();
    return whole;
  }

 private:
  void note(const Entry& set) {
    for (int k = 0; k < set.size; ++k) {
      const int input = pool_[set.inputs + k];
      if (std::exchange(seen_[input], 1) == 0) members_.push_back(input);
    }
  }

  std::vector<int>& pool_;
  std::vector<char> seen_;
  std::vector<int> members_;
  Entry widest_;
};

Slopes::Slopes(const Replay& replay, Inputs which, bool of_result)
    : replay_(replay), graph_(replay.graph()), which_(which), layouts_(graph_.nodes().size()) {
  enum Need : char { nothing, inputs_only, all_slopes };
  std::vector<Need> needs(layouts_.size());
  if (of_result) needs[graph_.place_of(graph_.result().first)] = all_slopes;
  for (auto place = replay.live().rbegin(); place != replay.live().rend(); ++place) {
    const Node& node = graph_.nodes()[*place];
    if (!depends(node)) continue;
    const bool nonlinear = is_nonlinear(node);
    if (nonlinear) nonlinear_.push_back(*place);
    if (nonlinear && which == kLatent) needs[*place] = std::max(needs[*place], inputs_only);
    if (nonlinear || needs[*place] != nothing)
      graph_.for_each_operand(node, [&](int operand) { needs[operand] = all_slopes; });
  }
  std::reverse(nonlinear_.begin(), nonlinear_.end());
  pool_.resize(graph_.inputs(which).size);
  std::iota(pool_.begin(), pool_.end(), 0);
  Union inputs(pool_, graph_.inputs(which).size);
  for (const int place : replay.live()) {
    if (needs[place] != nothing && depends(graph_.nodes()[place]))
      plan(place, needs[place] == all_slopes, inputs);
  }
  numbers_.resize(static_cast<Index>(count_));
}

bool Slopes::is_nonlinear(const Node& node) const {
  for (int a = 0; a < node.arity; ++a) {
    for (int b = 0; b <= a; ++b) {
      if (replay_.is_curved(node, a, b, which_)) return true;
    }
  }
  if (which_ != kLatent || node.kind != Node::Kind::elementwise)
    return which_ == kLatent && node.has_lists() && node.kind != Node::Kind::sums;
  bool steps = node.operation->has(Operation::kStepwise) ||
               node.operation->has(Operation::kKinked) || depends(graph_.node_of(node.datum.first));
  for (int a = 0; a < node.arity; ++a)
    steps = steps ||
            (depends(graph_.node_of(node.arguments[a].first)) && !replay_.varies(node, a, kLatent));
  return steps;
}

// Whether all its rows may as well have all the inputs of its arguments.
bool Slopes::shares_inputs(const Node& node) const {
  if (which_ == kLatent || node.arity == 0) return false;
  const bool one_column = node.kind == Node::Kind::product && node.size == node.detail;
  return std::all_of(node.arguments.begin(), node.arguments.begin() + (one_column ? 1 : node.arity),
                     [this](Span argument) { return is_columns(argument); });
}

void Slopes::plan(int place, bool with_numbers, Union& inputs) {
  const Node& node = graph_.nodes()[place];
  Layout& layout = layouts_[place];
  layout.first = node.first;
  layout.size = node.size;
  // The slopes move with the sources' slopes, and with whatever the partial derivatives move with.
  layout.moved_by =
      is_nonlinear(node) || node.kind == Node::Kind::greatest ? node.inputs : unsigned{kParameters};
  const bool fixed = which_ == kLatent || (node.kind == Node::Kind::elementwise
                                               ? node.operation->partials == Partials::plus ||
                                                     node.operation->partials == Partials::minus
                                               : node.kind != Node::Kind::product);
  graph_.for_each_operand(node, [&](int operand) {
    layout.moved_by |= fixed ? layouts_[operand].moved_by : graph_.nodes()[operand].inputs;
  });
  const auto check_room = [this](double more) {
    graph_.check_room(8 * (static_cast<double>(count_) + more) +
                      4 * static_cast<double>(pool_.size()) +
                      12 * static_cast<double>(entries_.size()));
  };
  const auto reserve = [&](Entry& entry, std::size_t rows) {
    entry.numbers = static_cast<std::uint32_t>(count_);
    if (with_numbers) count_ += rows * entry.size;
  };
  if (shares_inputs(node)) {
    for (int a = 0; a < node.arity; ++a) {
      const Span span = node.arguments[a];
      for (Slot row = 0; row < (is_columns(span) ? 1 : span.size); ++row)
        inputs.add(entry_of(span[row]));
    }
    layout.shared = inputs.take();
  } else {
    const std::size_t first = entries_.size();
    layout.rows = static_cast<int>(first);
    double own = 0;
    for (Slot row = 0; row < node.size; ++row) {
      if (node.kind == Node::Kind::input) inputs.add({static_cast<std::uint32_t>(row), 1});
      graph_.for_each_source(node, row, [&](Slot source) { inputs.add(entry_of(source)); });
      own += entries_.emplace_back(inputs.take()).size;
      check_room(own);
    }
    const bool may_share =
        node.size == 1 ||
        (which_ == kParameters && node.size >= kFewForVectors && node.kind != Node::Kind::input);
    for (std::size_t k = first; may_share && k < entries_.size(); ++k) inputs.add(entries_[k]);
    layout.shared = inputs.take();
    if (may_share &&
        static_cast<double>(layout.shared.size) * node.size <= kColumnsPerEntry * own) {
      entries_.resize(first);
      layout.rows = -1;
    }
    for (std::size_t k = first; k < entries_.size(); ++k) reserve(entries_[k], 1);
  }
  if (layout.rows < 0) reserve(layout.shared, node.size);
  check_room(0);
  if (with_numbers) found_.push_back(place);
}

const double* Slopes::column(Span span, int input, std::vector<double>& room) const {
  const auto in = [input](const Row& row) -> const double* {
    const int* at = std::lower_bound(row.inputs, row.inputs + row.size, input);
    return at == row.inputs + row.size || *at != input ? nullptr
                                                       : &row[static_cast<int>(at - row.inputs)];
  };
  if (is_columns(span)) return in(row(span.first));
  room.resize(span.size);
  bool any = false;
  for (Slot k = 0; k < span.size; ++k) {
    const double* slope = in(row(span[k]));
    room[k] = slope != nullptr ? *slope : 0;
    any = any || slope != nullptr;
  }
  return any ? room.data() : nullptr;
}

void Slopes::compute_by_links(const Node& node) {
  const Row head = row(node.first);
  const Row tail = row(node.first + node.size - 1);
  const std::size_t count = is_columns(node.span()) ? std::size_t{1} * head.size * node.size
                                                    : tail.values + tail.size - head.values;
  std::fill_n(head.values, count, 0.0);
  if ((node.variables & which_) == 0) return;
  replay_.for_each_link(node, which_, [this](Slot slot, Slot source, double slope) {
    if (slope == 0) return;
    const Row in = row(source);
    const Row out = row(slot);
    match(in, out, [&](int from, int to) { out[to] += slope * in[from]; });
  });
  keep_finite(head.values, count);
}

// The steps of a loop.
void Slopes::compute_single(const Node& node, const Entry& own) {
  const Row out = row_at(own, 0, 1);
  bool first = true;
  for (int a = 0; a < node.arity; ++a) {
    if (!replay_.varies(node, a)) continue;
    const Row in = row(node.arguments[a].first);
    if (in.size == 0) continue;
    const double slope = replay_.partial(node, a)[0];
    const bool whole = in.size == out.size;
    for (int k = 0; first && k < out.size; ++k) out.values[k] = whole ? slope * in[k] : 0;
    if (!std::exchange(first, false) || !whole)
      match(in, out, [&](int from, int to) { out.values[to] += slope * in[from]; });
  }
  for (int k = 0; k < out.size; ++k) {
    if (first || !std::isfinite(out.values[k])) out.values[k] = 0;
  }
}

void Slopes::compute_by_columns(const Node& node) {
  const Row out = row(node.first);
  over_rows(node.size, [&](std::size_t, std::size_t first, std::size_t last) {
    std::vector<double> unused;
    for (int k = 0; k < out.size; ++k) {
      double* to = &out[k];
      bool blank = true;
      for (int a = 0; a < node.arity; ++a) {
        const double* from = column(node.arguments[a], out.inputs[k], unused);
        if (from == nullptr) continue;
        with_reader(replay_.partial(node, a), [&](auto outer) {
          with_reader(operand(from, {0, node.arguments[a].size}), [&](auto inner) {
            if (blank)
              return set_rows(to, first, last, [=](std::size_t i) { return outer(i) * inner(i); });
            set_rows(to, first, last, [=](std::size_t i) { return to[i] + outer(i) * inner(i); });
          });
        });
        blank = false;
      }
      if (blank) std::fill(to + first, to + last, 0.0);
      keep_finite(to + first, last - first);
    }
  });
}

void Slopes::compute_product(const Node& node) {
  const Row out = row(node.first);
  const ProductShape shape(node);
  const Span left = node.arguments[0];
  const Span right = node.arguments[1];
  std::vector<double> room;
  for (int k = 0; k < out.size; ++k) {
    std::fill_n(&out[k], node.size, 0.0);
    if (const double* slopes = column(left, out.inputs[k], room))
      shape.add_product(slopes, replay_.values() + right.first, &out[k], true);
    if (const double* slopes = column(right, out.inputs[k], room))
      shape.add_product(replay_.values() + left.first, slopes, &out[k], true);
  }
}

void Slopes::compute(const Vector& units, unsigned changed) {
  for (const int place : found_) {
    const Node& node = graph_.nodes()[place];
    if ((layouts_[place].moved_by & changed) == 0) continue;
    const bool whole = node.size >= kFewForVectors && is_columns(node.span());
    if (node.kind == Node::Kind::input) {
      std::copy_n(units.data(), node.size, row(node.first).values);
    } else if (node.size == 1 && node.kind == Node::Kind::elementwise && node.variables != 0) {
      compute_single(node, layouts_[place].shared);
    } else if (whole && node.kind == Node::Kind::elementwise && shares_inputs(node)) {
      compute_by_columns(node);
    } else if (whole && replay_.is_whole_product(node)) {
      compute_product(node);
    } else if (node.kind == Node::Kind::total && shares_inputs(node)) {
      const Row in = row(node.arguments[0].first);
      for (int k = 0; k < in.size; ++k)
        row(node.first)[k] = total_of(&in[k], node.arguments[0].size);
    } else {
      compute_by_links(node);
    }
  }
}

}  // namespace fisherlik

#include "tape/replay.h"

#include "base/threads.h"

namespace fisherlik {
namespace {

constexpr Slot kWorthClearingInThreads = 200000;

double finite_size(double x) { return abs(x) < kInfinity ? abs(x) : 0; }

// Adds the strict products of these rows.
void add_weighted(const double* weights, const Operand& values, std::size_t first, std::size_t last,
                  double* to) {
  if (values.stride == 0 && std::isnormal(values[0]))
    return add_multiple(to + first, weights + first, values[0], last - first);
  if (values.stride == 1 &&
      !std::isnan(dot_of(weights + first, values.values + first, last - first)))
    return set_rows(to, first, last, [=, from = values.values](std::size_t i) {
      return to[i] + weights[i] * from[i];
    });
  for (std::size_t i = first; i < last; ++i) to[i] += strict_times(weights[i], values[i]);
}

double finite_sizes(const double* a, const double* b, std::size_t size) {
  const double sum = sum_of(size, [=](std::size_t i) { return abs(a[i] * b[i]); });
  return sum < kInfinity ? sum
                         : sum_of(size, [=](std::size_t i) { return finite_size(a[i] * b[i]); });
}

}  // namespace

Replay::Replay(Graph graph, bool with_guards)
    : graph_(std::move(graph)), parts_(graph_.nodes().size()), adjoints_(graph_.slots()) {
  const std::vector<bool> by_result = graph_.needed(false);
  const std::vector<bool> needed =
      with_guards && !graph_.guards().empty() ? graph_.needed(true) : by_result;
  for (int place = 0; place < static_cast<int>(needed.size()); ++place) {
    const Node& node = graph_.nodes()[place];
    if (!needed[place]) continue;
    if (node.inputs == 0) {
      compute_values(graph_, node, {});
      continue;
    }
    computed_.push_back(place);
    if (by_result[place]) {
      live_.push_back(place);
      // A short gap costs less to clear than to skip.
      if (runs_.empty() || node.first > runs_.back().first + runs_.back().size + kFewForVectors)
        runs_.push_back({node.first, 0});
      runs_.back().size = node.first + node.size - runs_.back().first;
    }
    // Adjoints of what does not vary are written to, and never read.
    if (!node.has_lists()) continue;
    for (const Slot slot : graph_.lists_of(node).slots) adjoints_[slot] = 0;
  }
  plan_parts();
}

void Replay::plan_parts() {
  std::size_t size = 0;
  for (const int place : live_) {
    const Node& node = graph_.nodes()[place];
    if (node.kind != Node::Kind::elementwise || node.variables == 0 ||
        node.operation->partials != Partials::stored)
      continue;
    unsigned& wanted = parts_[place].wanted;
    for (int a = 0; a < node.arity; ++a) {
      if (varies(node, a)) wanted |= 1U << static_cast<unsigned>(a);
      for (int b = 0; b <= a; ++b) {
        if (is_curved(node, a, b, kParameters | kLatent))
          wanted |= 1U << (Parts::kSlopes + pair_index(a, b));
      }
    }
    size += Parts::count(wanted) * node.size;
  }
  partials_.resize(static_cast<Index>(size));
  double* room = partials_.data();
  for (const int place : live_) {
    parts_[place].room = room;
    room += Parts::count(parts_[place].wanted) * graph_.nodes()[place].size;
  }
}

void Replay::set(Inputs which, const Eigen::Ref<const Vector>& values) {
  Eigen::Map<Vector> own(graph_.values() + graph_.inputs(which).first, values.size());
  if (own == values) return;
  own = values;
  stale_values_ |= which;
  stale_partials_ |= which;
}

void Replay::set_constants(Span span, const double* values) {
  std::copy_n(values, span.size, graph_.values() + span.first);
  stale_values_ = stale_partials_ = kParameters | kLatent;
}

void Replay::run(bool with_partials) {
  const unsigned stale = with_partials ? stale_partials_ : stale_values_;
  if (stale == 0) return;
  for (const int place : computed_) {
    const Node& node = graph_.nodes()[place];
    if ((node.inputs & stale) != 0)
      compute_values(graph_, node, with_partials ? parts_[place] : Parts{});
  }
  stale_values_ = 0;
  if (with_partials) stale_partials_ = 0;
  check_interrupt();
}

unsigned Replay::flipped() const {
  unsigned inputs = 0;
  for (const auto& [slot, held] : graph_.guards()) {
    if (values()[slot] != held && !(std::isnan(values()[slot]) && std::isnan(held)))
      inputs |= graph_.node_of(slot).inputs;
  }
  return inputs;
}

void Replay::pass_through(const Node& node, double* seeds) const {
  const double* own = seeds + node.first;
  const Span left = node.arguments[0];
  if (node.kind == Node::Kind::total) {
    Eigen::Map<Vector>(seeds + left.first, left.size).array() += *own;
  } else if (is_whole_product(node)) {
    const ProductShape shape(node);
    const Slot right = node.arguments[1].first;
    if (varies(node, 0)) shape.add_to_left(seeds + left.first, values() + right, own);
    if (varies(node, 1)) shape.add_to_right(values() + left.first, seeds + right, own);
  } else if (node.kind == Node::Kind::elementwise && node.size >= kFewForVectors) {
    // One argument at a time, because two may overlap.
    for (int a = 0; a < node.arity; ++a) {
      if (!varies(node, a)) continue;
      const Span to = node.arguments[a];
      const Operand slope = partial(node, a);
      std::vector<double> shares(to.size == 1 ? block_count(node.size, kRowsAtOnce) : 0);
      over_rows(node.size, [&](std::size_t block, std::size_t first, std::size_t last) {
        if (to.size > 1) return add_weighted(own, slope, first, last, seeds + to.first);
        shares[block] = weighted_sum(own, slope, first, last - first);
      });
      seeds[to.first] += total_of(shares.data(), shares.size());
    }
  } else {
    for_each_link<true>(node, kParameters | kLatent, [seeds](Slot slot, Slot source, double slope) {
      seeds[source] += strict_times(seeds[slot], slope);
    });
  }
}

void Replay::pass_back(double* seeds) const {
  for (auto place = live_.rbegin(); place != live_.rend(); ++place) {
    const Node& node = graph_.nodes()[*place];
    if (node.variables != 0) pass_through(node, seeds);
  }
}

void Replay::clear(double* slots) const {
  std::fill_n(slots, 1 + graph_.inputs(kParameters).size + graph_.inputs(kLatent).size, 0.0);
  for (const Span run : runs_) {
    const auto fill = [&](std::size_t, std::size_t first, std::size_t last) {
      std::fill(slots + run.first + first, slots + run.first + last, 0.0);
    };
    run.size < kWorthClearingInThreads ? fill(0, 0, run.size) : over_rows(run.size, fill);
  }
}

double Replay::pull_back(const double* weights) {
  run(true);
  double* adjoints = adjoints_.data();
  clear(adjoints);
  const Span result = graph_.result();
  for (Slot row = 0; row < result.size; ++row)
    adjoints[result[row]] = weights != nullptr ? weights[row] : 1;
  double sizes = 0;
  for (auto place = live_.rbegin(); place != live_.rend(); ++place) {
    const Node& node = graph_.nodes()[*place];
    if (node.variables == 0 || node.kind == Node::Kind::input) continue;
    if (node.size == 1 && node.kind == Node::Kind::elementwise) {
      const double own = adjoints[node.first];
      for (int a = 0; a < node.arity; ++a) {
        if (varies(node, a))
          adjoints[node.arguments[a].first] += strict_times(own, partial(node, a)[0]);
      }
      sizes += finite_size(own * values()[node.first]);
      continue;
    }
    pass_through(node, adjoints);
    if (node.has_lists() && graph_.lists_of(node).starts.empty()) continue;
    sizes += finite_sizes(adjoints + node.first, values() + node.first, node.size);
  }
  return 2 * kEpsilon * sizes;
}

}  // namespace fisherlik

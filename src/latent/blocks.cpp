#include "latent/blocks.h"

#include <numeric>

namespace fisherlik {
namespace {

using Levels = std::vector<std::vector<LatentBlocks::Member>>;

// What a slot depends on: the lowest of the variables on one branch, or one of these.
constexpr int kNoVariable = -1;
constexpr int kManyBranches = -2;

int depth_of(const std::vector<int>& parents, int variable) {
  return parents[variable] < 0 ? 0 : 1 + depth_of(parents, parents[variable]);
}

// Also gives the place of a leaf under each variable.
Levels levels_of(const std::vector<int>& parents, std::vector<int>& leaves) {
  const auto count = static_cast<int>(parents.size());
  Levels levels;
  std::vector<int> places(count);
  for (int depth = 0; depth < LatentStructure::kTallestTree; ++depth) {
    std::vector<LatentBlocks::Member> level;
    for (int i = 0; i < count; ++i) {
      if (depth_of(parents, i) != depth) continue;
      places[i] = static_cast<int>(level.size());
      level.push_back({i, depth == 0 ? 0 : places[parents[i]]});
    }
    if (level.empty()) break;
    std::vector<bool> has_child(depth == 0 ? 0 : levels.back().size());
    for (std::size_t k = 0; depth > 0 && k < level.size(); ++k) has_child[level[k].parent] = true;
    for (int k = 0; k < static_cast<int>(has_child.size()); ++k) {
      if (!has_child[k]) level.push_back({-1, k});
    }
    levels.push_back(std::move(level));
  }
  leaves.resize(count);
  for (int leaf = 0; leaf < static_cast<int>(levels.back().size()); ++leaf) {
    int place = leaf;
    for (auto level = levels.rbegin(); level != levels.rend(); place = (*level++)[place].parent) {
      if ((*level)[place].variable >= 0) leaves[(*level)[place].variable] = leaf;
    }
  }
  return levels;
}

std::vector<int> branches_of(const Replay& replay, const std::vector<int>& parents) {
  const Graph& graph = replay.graph();
  const auto is_above = [&](int upper, int lower) {
    while (lower >= 0 && lower != upper) lower = parents[lower];
    return lower == upper;
  };
  std::vector<int> branches(graph.slots(), kNoVariable);
  for (const int place : replay.live()) {
    const Node& node = graph.nodes()[place];
    for (Slot row = 0; (node.inputs & kLatent) != 0 && row < node.size; ++row) {
      int& own = branches[node.first + row] = node.kind == Node::Kind::input ? row : kNoVariable;
      graph.for_each_source(node, row, [&](Slot source) {
        const int other = branches[source];
        if (own == kManyBranches || (other != kManyBranches && is_above(other, own))) return;
        own = other != kManyBranches && is_above(own, other) ? other : kManyBranches;
      });
    }
  }
  return branches;
}

// Writes the result as a sum of slots that each lie on one branch. What lies on several is linear
// in its sources, with coefficients that may depend on the parameters.
class Separator {
 public:
  Separator(Graph& graph, const std::vector<int>& branches)
      : graph_(graph), branches_(branches), coefficients_(branches.size()) {}

  // A number, times a slot unless that is 0.
  struct Coefficient {
    double number = 0;
    Slot slot = 0;
  };

  // The coefficient of each slot. None if a step is of a kind that is not known here.
  std::optional<std::vector<Coefficient>> separated() {
    for (Slot row = 0; row < graph_.result().size; ++row) coefficients_[graph_.result()[row]] = {1};
    for (auto slot = static_cast<Slot>(branches_.size()); slot-- > 0;) {
      if (branches_[slot] != kManyBranches || coefficients_[slot].number == 0) continue;
      if (!share_out(slot, std::exchange(coefficients_[slot], {}))) return std::nullopt;
    }
    return std::move(coefficients_);
  }

 private:
  Slot as_slot(const Coefficient& x) {
    const Span number = graph_.constant(x.number);
    return (x.slot == 0 ? number : graph_.apply(known_.times, {number, {x.slot}})).first;
  }

  Coefficient times(Coefficient x, Slot factor) {
    if (graph_.node_of(factor).inputs == 0)
      return {x.number * graph_.values_so_far()[factor], x.slot};
    return {x.number,
            x.slot == 0 ? factor : graph_.apply(known_.times, {{x.slot}, {factor}}).first};
  }

  void add(Slot to, const Coefficient& more) {
    Coefficient& own = coefficients_[to];
    if (own.number == 0 || own.slot == more.slot) {
      own = {own.number + more.number, more.slot};
    } else {
      own = {1, graph_.apply(known_.plus, {{as_slot(own)}, {as_slot(more)}}).first};
    }
  }

  bool share_out(Slot slot, const Coefficient& own) {
    const Node node = graph_.node_of(slot);
    const Operation* operation = node.operation;
    Slots sources;
    graph_.for_each_source(node, slot - node.first,
                           [&](Slot source) { sources.push_back(source); });
    if (node.kind == Node::Kind::product ||
        (operation != nullptr &&
         (operation->partials == Partials::times || operation == known_.weigh))) {
      for (std::size_t k = 0; k < sources.size(); k += 2) {
        const std::size_t factor = branches_[sources[k]] == kNoVariable ? 0 : 1;
        add(sources[k + 1 - factor], times(own, sources[k + factor]));
      }
    } else if (operation == known_.divide) {
      add(sources[0],
          times(own, graph_.apply(operation, {graph_.constant(1), {sources[1]}}).first));
    } else if (operation == known_.minus) {
      add(sources[0], own);
      add(sources[1], {-own.number, own.slot});
    } else if (operation == nullptr || operation == known_.plus ||
               (operation == known_.choose && sources.size() == 1)) {
      for (const Slot source : sources) add(source, own);
    } else {
      return false;
    }
    return true;
  }

  const Operations& known_ = operations();
  Graph& graph_;
  const std::vector<int>& branches_;
  std::vector<Coefficient> coefficients_;
};

}  // namespace

std::optional<LatentBlocks> LatentBlocks::of(const JointDensity& joint) {
  const std::vector<int>& parents = joint.structure().parents;
  if (parents.empty()) return std::nullopt;
  std::vector<int> leaves;
  LatentBlocks blocks{levels_of(parents, leaves), joint.slopes().replay().graph()};
  Graph& graph = blocks.graph;
  const std::vector<int> branches = branches_of(joint.slopes().replay(), parents);
  const auto coefficients = Separator(graph, branches).separated();
  if (!coefficients) return std::nullopt;

  // The terms with a coefficient are multiplied by it all at once.
  std::vector<Slots> terms(blocks.levels.back().size() + 1);
  std::vector<std::size_t> owners;
  Slots scaled;
  Slots factors;
  std::vector<double> numbers;
  const Slot one = graph.constant(1).first;
  for (Slot slot = 0; slot < static_cast<Slot>(branches.size()); ++slot) {
    const Separator::Coefficient& coefficient = (*coefficients)[slot];
    if (coefficient.number == 0) continue;
    const std::size_t owner =
        branches[slot] == kNoVariable ? terms.size() - 1 : leaves[branches[slot]];
    if (coefficient.number == 1 && coefficient.slot == 0) {
      terms[owner].push_back(slot);
      continue;
    }
    owners.push_back(owner);
    scaled.push_back(slot);
    factors.push_back(coefficient.slot == 0 ? one : coefficient.slot);
    numbers.push_back(coefficient.number);
  }
  if (!scaled.empty()) {
    const Span weights = graph.apply(
        operations().times, {graph.constants(numbers.data(), static_cast<Slot>(numbers.size())),
                             graph.gather(factors)});
    const Span products = graph.apply(operations().times, {weights, graph.gather(scaled)});
    for (Slot k = 0; k < products.size; ++k) terms[owners[k]].push_back(products[k]);
  }
  Lists lists{{}, {0}};
  for (const Slots& own : terms) {
    lists.slots.insert(lists.slots.end(), own.begin(), own.end());
    lists.starts.push_back(static_cast<Slot>(lists.slots.size()));
  }
  graph.finish(graph.over_lists(Node::Kind::sums, std::move(lists)));
  return blocks;
}

}  // namespace fisherlik

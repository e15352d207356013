#include "latent/structure.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include "base/refusal.h"

namespace fisherlik {
namespace {

using Neighbours = std::vector<std::vector<int>>;

// Pairs of variables in all the terms. One Hessian then takes some seconds.
constexpr double kMostPairs = 2e9;
// Pattern would refuse more variables in one term, but only after all their pairs were listed.
constexpr int kMostInOneTerm = 8000;
constexpr int kNotPolynomial = 3;

// Each variable's neighbours, itself among them.
Neighbours neighbours_in(const Slopes& slopes, double& pairs) {
  const Graph& graph = slopes.replay().graph();
  const Slot count = graph.inputs(kLatent).size;
  std::vector<Slopes::Row> cliques;
  Neighbours memberships(count);
  Neighbours neighbours(count);
  std::vector<bool> curved(count);
  for (const int place : slopes.nonlinear()) {
    const Node& node = graph.nodes()[place];
    for (Slot slot = node.first; slot < node.first + node.size; ++slot) {
      const Slopes::Row row = slopes.row(slot);
      pairs += static_cast<double>(row.size) * row.size;
      if (row.size > kMostInOneTerm)
        throw bad_input("a term of `x` joins " + std::to_string(row.size) +
                        " of the variables in `random`, and the limit is " +
                        std::to_string(kMostInOneTerm) +
                        ".\nWrite it so that each term uses a few.");
      if (row.size == 1) curved[*row.inputs] = true;
      if (row.size < 2 || (!cliques.empty() && cliques.back().inputs == row.inputs &&
                           cliques.back().size == row.size))
        continue;
      for (int k = 0; k < row.size; ++k)
        memberships[row.inputs[k]].push_back(static_cast<int>(cliques.size()));
      cliques.push_back(row);
    }
    if (pairs > kMostPairs) {
      throw bad_input(
          "the terms of `x` join more than 2e9 pairs of the variables in `random`, which is the "
          "limit.\nWrite "
          "it so that each term uses a few: give a series' steps a density, as in dnorm(diff(h)), "
          "and do not build it with cumsum() or a loop.");
    }
  }
  std::vector<int> seen_by(count, -1);
  for (int i = 0; i < count; ++i) {
    if (curved[i] && memberships[i].empty()) neighbours[i] = {i};
    for (const int clique : memberships[i]) {
      for (int k = 0; k < cliques[clique].size; ++k) {
        const int other = cliques[clique].inputs[k];
        if (std::exchange(seen_by[other], i) != i) neighbours[i].push_back(other);
      }
    }
  }
  return neighbours;
}

std::vector<int> places_of(const std::vector<int>& order) {
  std::vector<int> places(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) places[order[k]] = static_cast<int>(k);
  return places;
}

std::vector<int> places_by_degree(const Neighbours& neighbours) {
  std::vector<int> order(neighbours.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return neighbours[a].size() < neighbours[b].size(); });
  return places_of(order);
}

// By approximate minimum degree.
std::vector<int> places_for_little_fill(const Neighbours& neighbours) {
  const auto count = static_cast<Index>(neighbours.size());
  Eigen::SparseMatrix<double> joined(count, count);
  for (Index column = 0; column < count; ++column) {
    std::vector<int> rows = neighbours[column];
    std::sort(rows.begin(), rows.end());
    joined.startVec(column);
    for (const int row : rows) joined.insertBack(row, column) = 1;
  }
  joined.finalize();
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(joined.selfadjointView<Eigen::Lower>(), order);
  return places_of({order.indices().data(), order.indices().data() + count});
}

// Empty unless each variable's later neighbours are all above it.
std::vector<int> low_tree(const Neighbours& neighbours, const std::vector<int>& places) {
  std::vector<int> parents(places.size(), -1);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (const int other : neighbours[i]) {
      if (places[other] > places[i] && (parents[i] < 0 || places[other] < places[parents[i]]))
        parents[i] = other;
    }
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    std::vector<int> above;
    for (int next = parents[i]; next >= 0; next = parents[next]) {
      above.push_back(next);
      if (above.size() == LatentStructure::kTallestTree) return {};
    }
    for (const int other : neighbours[i]) {
      if (places[other] > places[i] && std::find(above.begin(), above.end(), other) == above.end())
        return {};
    }
  }
  return parents;
}

bool is_quadratic(const Slopes& slopes) {
  const Graph& graph = slopes.replay().graph();
  std::vector<int> degrees(graph.nodes().size());
  auto nonlinear = slopes.nonlinear().begin();
  for (const int place : slopes.replay().live()) {
    const Node& node = graph.nodes()[place];
    int& degree = degrees[place] = node.kind == Node::Kind::input && node.inputs == kLatent ? 1 : 0;
    graph.for_each_operand(node, [&](int operand) { degree = std::max(degree, degrees[operand]); });
    if (nonlinear == slopes.nonlinear().end() || *nonlinear != place) continue;
    ++nonlinear;
    const bool squares = node.kind == Node::Kind::product ||
                         (node.operation != nullptr && node.operation->has(Operation::kQuadratic));
    degree = squares ? 2 * degree : kNotPolynomial;
    if (degree >= kNotPolynomial) return false;
  }
  return true;
}

}  // namespace

LatentStructure::LatentStructure(const Slopes& slopes) : quadratic(is_quadratic(slopes)) {
  Neighbours neighbours = neighbours_in(slopes, pairs);
  for (auto i = static_cast<int>(neighbours.size()); i-- > 0;) {
    if (!neighbours[i].empty()) continue;
    idle = i;
    neighbours[i] = {i};
  }
  places = places_by_degree(neighbours);
  parents = low_tree(neighbours, places);
  if (parents.empty()) places = places_for_little_fill(neighbours);
  Neighbours below(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (const int other : neighbours[i]) {
      if (places[other] > places[i]) below[places[i]].push_back(places[other]);
    }
  }
  pattern.emplace(std::move(below), 0, parents.empty());
}

Vector LatentStructure::in_order(const Vector& values) const {
  Vector ordered(values.size());
  for (Index i = 0; i < values.size(); ++i) ordered[places[i]] = values[i];
  return ordered;
}

Vector LatentStructure::as_written(const Vector& ordered) const {
  return Vector::NullaryExpr(ordered.size(), [&](Index i) { return ordered[places[i]]; });
}

}  // namespace fisherlik

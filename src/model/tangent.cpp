#include "model/tangent.h"

namespace fisherlik {

Tangent Tangent::of_value(const RowLaw& best, double place, const Interval& window) {
  const Distribution& law = best.distribution();
  const Bulk bulk = law.bulk();
  const double y = place - best.shift();
  const Interval seen = best.places_of(window);
  const bool below = y < bulk.centre ? y > seen.lower && y > bulk.lowest : y >= seen.upper;
  const Interval side = below ? Interval{seen.lower, y} : Interval{y, seen.upper};
  const Term log_side = log_probability(law, side, side.upper - side.lower);
  const Term log_rank = log_side - best.log_probability_of(window);
  const double reach = exp(log_side.value - law.log_density(y).value);
  const double room = smaller(y - bulk.lowest, bulk.highest - y);
  const double step = 2e-3 * smaller(bulk.width, room > 0 ? 20 * room : kInfinity);
  Tangent tangent;
  // The five-point rule for a derivative.
  for (const double k : {-2.0, -1.0, 1.0, 2.0}) {
    Node node{place + k * step, Values(best.size())};
    const double rule = (abs(k) == 1 ? 8 * k : -k / 2) / (12 * step);
    for (int j = 0; j < best.size(); ++j)
      node.weights[j] = (below ? -rule : rule) * reach * log_rank.slope(j);
    tangent.nodes_.push_back(node);
  }
  return tangent;
}

// Far from 0, every few counts stand for those between them.
Tangent Tangent::of_counts(const RowLaw& best, const Interval& window) {
  const Distribution& law = best.distribution();
  const Bulk bulk = law.bulk();
  const double lowest = larger(bulk.lowest, window.lower + 1);
  const double highest = smaller(bulk.highest, window.upper);
  const double centre = std::clamp(std::round(bulk.centre), lowest, larger(lowest, highest));
  const double first = larger(lowest, std::floor(centre - 9 * bulk.width));
  const double top = law.log_density(centre).value;
  Tangent tangent;
  std::vector<double> masses;
  Term moments;
  double next = lowest;
  while (next <= highest) {
    const double count = next;
    const double stride = count < first ? 1 : std::ceil(smaller((count + 1) / 30, bulk.width / 6));
    next = larger(count + stride, first);
    const Term term = law.log_density(count);
    const double mass = stride * exp(term.value - top);
    if (count > centre && !(mass > 1e-12 * moments.value)) break;
    if (!(mass > 0)) continue;
    Node& node = tangent.nodes_.emplace_back(Node{count, {}});
    for (int j = 0; j < best.size(); ++j) node.weights.push_back(term.slope(j));
    masses.push_back(mass);
    moments += with_value(term, 1) * mass;
  }
  for (std::size_t k = 0; k < masses.size(); ++k) {
    for (int j = 0; j < best.size(); ++j) {
      double& weight = tangent.nodes_[k].weights[j];
      weight = (weight - moments.slope(j) / moments.value) * masses[k] / moments.value;
    }
  }
  return tangent;
}

Terms Tangent::at(const RowLaw& law) const {
  Terms terms(law.size());
  for (const Node& node : nodes_) {
    const Term log_density = law.distribution().log_density(node.place - law.shift());
    for (int j = 0; j < law.size(); ++j) terms[j] += log_density * node.weights[j];
  }
  return terms;
}

}  // namespace fisherlik

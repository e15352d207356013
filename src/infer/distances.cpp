#include "infer/distances.h"

#include "family/pilot.h"
#include "math/standard_laws.h"

namespace fisherlik {

std::array<double, 3> distances_from_uniform(const double* scores, const double* weights,
                                             std::size_t size) {
  std::vector<Pilot::Row> rows;
  rows.reserve(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double weight = weights != nullptr ? weights[i] : 1;
    if (weight > 0 && !std::isnan(scores[i])) rows.push_back({scores[i], weight});
  }
  const Pilot sorted(std::move(rows));
  const double n = sorted.size();
  std::array<double, 3> distances{0, 0, -n};
  double below = 0;
  for (const auto& [score, weight] : sorted.rows()) {
    const double log_far = StandardNormal::log_survival(Jet<double, 1>(abs(score))).value;
    const double log_near = log1p(-exp(log_far));
    const auto [log_lower, log_upper] =
        score < 0 ? std::pair(log_far, log_near) : std::pair(log_near, log_far);
    const double step = weight / n;
    const double middle = below / n + step / 2;
    const double gap = abs(exp(log_lower) - middle);
    distances[0] = larger(distances[0], gap + step / 2);
    distances[1] += weight * (gap * gap + step * step / 12);
    distances[2] -= 2 * weight * (middle * log_lower + (1 - middle) * log_upper);
    below += weight;
  }
  return distances;
}

}  // namespace fisherlik

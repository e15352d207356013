#include "family/envelope.h"

#include <algorithm>

namespace fisherlik {
namespace {

// Steps widen by this much in the inverse hyperbolic sine of their distance from the mode, and end
// when one holds this share of the area. The margin covers a lesser peak within a step.
constexpr double kStepGrowth = 0.15;
constexpr double kLastStepShare = 1e-13;
constexpr int kMostStepsEachSide = 2000;
constexpr double kLogMargin = 0.1;
constexpr int kMostRejections = 1000;

}  // namespace

Envelope::Envelope(const Distribution& law) : law_(law) {
  const Bulk bulk = law.bulk();
  const bool counts = law.discrete();
  const double centre = counts ? std::round(bulk.centre) : bulk.centre;
  const auto height = [&](double y) {
    const double value = law.log_density(y).value;
    return std::isfinite(value) ? value : -kInfinity;
  };
  const double top = height(centre);
  const auto add = [&](const Step& step) {
    steps_.push_back(step);
    const double area = step.width * exp(step.log_height - top);
    areas_.push_back(area + (areas_.empty() ? 0 : areas_.back()));
    return area;
  };
  // A count stands for the unit above it.
  if (counts) add({centre, 1, top + kLogMargin});
  for (const double side : {-1.0, 1.0}) {
    double near = centre;
    double at_near = top;
    for (int k = 1; k <= kMostStepsEachSide && near != (side < 0 ? bulk.lowest : bulk.highest);
         ++k) {
      const double distance = bulk.width * std::sinh(k * kStepGrowth);
      const double far = std::clamp(centre + side * (counts ? std::ceil(distance) : distance),
                                    bulk.lowest, bulk.highest);
      if (far == near) continue;
      const double at_far = height(far);
      const double lower = smaller(near, far) + (counts && side > 0 ? 1 : 0);
      if (!(add({lower, abs(far - near), larger(at_near, at_far) + kLogMargin}) >
            kLastStepShare * areas_.back()))
        break;
      near = far;
      at_near = at_far;
    }
  }
}

double Envelope::draw() const {
  for (int attempt = 0;
       attempt < kMostRejections && !areas_.empty() && std::isfinite(areas_.back()); ++attempt) {
    const Step& step =
        steps_[std::lower_bound(areas_.begin(), areas_.end(), draw_uniform() * areas_.back()) -
               areas_.begin()];
    double y = step.lower + step.width * draw_uniform();
    if (law_.discrete()) y = std::floor(y);
    if (law_.log_density(y).value > step.log_height - draw_exponential()) return y;
  }
  return kNaN;
}

}  // namespace fisherlik

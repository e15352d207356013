// Adaptive Clenshaw-Curtis quadrature. The rule includes a panel's ends, so a jump cannot hide.
#pragma once

#include "math/scalar.h"

namespace fisherlik {

inline constexpr int kPanelNodes = 33;

struct QuadratureRule {
  std::array<double, kPanelNodes> nodes{};  // on [0, 1]
  std::array<double, kPanelNodes> weights{};
  std::array<double, kPanelNodes> error_weights{};  // less those of the rule on every other node

  QuadratureRule() {
    constexpr int order = kPanelNodes - 1;
    for (int k = 0; k <= order; ++k) {
      nodes[k] = std::pow(std::sin(k * kPi / (2 * order)), 2);
      weights[k] = weight(k, order);
      error_weights[k] = weights[k] - (k % 2 == 0 ? weight(k / 2, order / 2) : 0);
    }
  }

 private:
  static double weight(int k, int order) {
    double total = 1;
    for (int j = 1; 2 * j <= order; ++j) {
      total -= (2 * j == order ? 1 : 2) * std::cos(2 * j * k * kPi / order) / (4 * j * j - 1);
    }
    return total / order / (k == 0 || k == order ? 2 : 1);
  }
};

inline const QuadratureRule& quadrature_rule() {
  static const QuadratureRule rule;
  return rule;
}

template <class Sum>
struct Panel {
  double lower;
  double upper;
  Sum integral{};
  double error = 0;
};

// The integrand gives a double, or anything that adds, scales and has a value_of(). Or it takes all
// of a panel's nodes at once, and gives a vector of those.
template <class Function>
auto integrate_panel(Function& integrand, double lower, double upper) {
  const QuadratureRule& rule = quadrature_rule();
  const auto node = [&](int k) { return lower + (upper - lower) * rule.nodes[k]; };
  const auto sum_up = [&](auto height_at) {
    Panel<std::decay_t<decltype(height_at(0))>> panel{lower, upper};
    for (int k = 0; k < kPanelNodes; ++k) {
      const auto& height = height_at(k);
      panel.integral += height * ((upper - lower) * rule.weights[k]);
      panel.error += value_of(height) * ((upper - lower) * rule.error_weights[k]);
    }
    panel.error = abs(panel.error);
    return panel;
  };
  if constexpr (std::is_invocable_v<Function&, double>) {
    return sum_up([&](int k) { return integrand(node(k)); });
  } else {
    std::vector<double> nodes(kPanelNodes);
    for (int k = 0; k < kPanelNodes; ++k) nodes[k] = node(k);
    const auto heights = integrand(nodes);
    return sum_up([&](int k) -> const auto& { return heights[k]; });
  }
}

// Covers the range of the ascending `breaks` with panels, and halves the worst until the errors
// are within `tolerance` of the total. Rounding in the integrand can stop it at `most_splits`.
template <class Function>
auto adaptive_panels(Function integrand, const std::vector<double>& breaks, double tolerance,
                     int most_splits) {
  std::vector<decltype(integrate_panel(integrand, 0, 0))> panels;
  for (std::size_t i = 1; i < breaks.size(); ++i) {
    panels.push_back(integrate_panel(integrand, breaks[i - 1], breaks[i]));
  }
  for (int split = 0; split < most_splits; ++split) {
    double total = 0;
    double error = 0;
    std::size_t worst = 0;
    for (std::size_t i = 0; i < panels.size(); ++i) {
      total += abs(value_of(panels[i].integral));
      error += panels[i].error;
      if (panels[i].error > panels[worst].error) worst = i;
    }
    if (!(error > tolerance * total)) break;
    const double middle = panels[worst].lower / 2 + panels[worst].upper / 2;
    panels.push_back(integrate_panel(integrand, middle, panels[worst].upper));
    panels[worst] = integrate_panel(integrand, panels[worst].lower, middle);
  }
  return panels;
}

// The polynomial through a panel's heights, at a fraction of the way across it.
inline double interpolate_panel(const double* heights, double fraction) {
  double numerator = 0;
  double denominator = 0;
  for (int k = 0; k < kPanelNodes; ++k) {
    const double distance = fraction - quadrature_rule().nodes[k];
    if (distance == 0) return heights[k];
    const double weight = (k % 2 == 0 ? 1 : -1) * (k % (kPanelNodes - 1) == 0 ? 0.5 : 1) / distance;
    numerator += weight * heights[k];
    denominator += weight;
  }
  return numerator / denominator;
}

}  // namespace fisherlik

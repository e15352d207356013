#include "math/hermite.h"

#include "math/scalar.h"

namespace fisherlik {
namespace {

constexpr int kPolishings = 8;
constexpr double kEvenReach = 36;

// The orthonormal Hermite functions of orders n - 1 and n.
std::array<double, 2> hermite_functions(int n, double x) {
  std::array<double, 2> last{0, exp(-x * x / 2) / sqrt(sqrt(kPi))};
  for (int k = 1; k <= n; ++k)
    last = {last[1], (x * sqrt(2.0) * last[1] - sqrt(k - 1.0) * last[0]) / sqrt(k)};
  return last;
}

}  // namespace

// Newton's method, from Tricomi's approximation to each root.
HermiteRule::HermiteRule(int size) : nodes(size), log_weights(size) {
  if (size > kMostNodes) {
    nodes.setLinSpaced(-kEvenReach, kEvenReach);
    log_weights.setConstant(log(nodes[1] - nodes[0]));
    return;
  }
  for (int k = 0; k < (size + 1) / 2; ++k) {
    const double area = kPi * (4 * k + 3) / (2 * size + 1);
    double angle = std::cbrt(6 * area);
    for (int step = 0; step < kPolishings; ++step)
      angle -= (angle - std::sin(angle) - area) / (1 - std::cos(angle));
    double x = sqrt(2 * size + 1.0) * std::cos(angle / 2);
    for (int step = 0; step < kPolishings; ++step) {
      const auto [before, value] = hermite_functions(size, x);
      x -= value / (sqrt(2.0 * size) * before - x * value);
    }
    nodes[size - 1 - k] = -(nodes[k] = -x * sqrt(2.0));
    log_weights[size - 1 - k] = log_weights[k] =
        log(sqrt(2.0) / size) - 2 * log(abs(hermite_functions(size, x)[0]));
  }
}

}  // namespace fisherlik

#include "infer/bayes/line_integral.h"

namespace fisherlik {
namespace {

bool find_some_density(const LogDensity& log_density, Peak& peak, double& height) {
  for (int k = 0; k < 32 && height == -kInfinity; ++k) {
    const double place = peak.centre + (k % 2 == 0 ? 1 : -1) * peak.width * std::ldexp(0.5, k / 2);
    height = log_density(place);
    if (height > -kInfinity) peak.centre = place;
  }
  return height > -kInfinity;
}

}  // namespace

double find_wall(const LogDensity& log_density, double inside, double outside, int halvings) {
  for (int i = 0; i < halvings; ++i) {
    const double middle = inside / 2 + outside / 2;
    (log_density(middle) > -kInfinity ? inside : outside) = middle;
  }
  return inside;
}

double climb_line(const LogDensity& log_density, Peak& peak, double far) {
  double height = log_density(peak.centre);
  if (!find_some_density(log_density, peak, height)) return -kInfinity;
  double& centre = peak.centre;
  double& width = peak.width;
  bool narrowed = false;
  for (int step = 0; step < 400 && height < kInfinity && width > 4 * kEpsilon * abs(centre);
       ++step) {
    if (abs(centre) + width > far) break;
    const double left = height - log_density(centre - width);
    const double right = height - log_density(centre + width);
    const double bend = left + right;
    const double steepest = bend < kInfinity ? larger(left, right) : smaller(left, right);
    const bool uphill = smaller(left, right) < 0;
    if (!uphill && steepest <= 3 && (steepest >= 0.1 || narrowed)) {
      if (bend < kInfinity) width /= sqrt(larger(bend, 0.25));
      break;
    }
    const double vertex = centre + width * std::clamp((left - right) / (2 * bend), -1e3, 1e3);
    if (uphill) {
      centre += left < right ? -width : width;
      height -= smaller(left, right);
    }
    const double at_vertex = bend > 0 && bend < kInfinity ? log_density(vertex) : -kInfinity;
    const bool jumped = at_vertex > height;
    if (jumped) {
      centre = vertex;
      height = at_vertex;
    }
    narrowed = !uphill && steepest > 3;
    width *=
        uphill && !jumped ? 2 : std::clamp(sqrt((uphill ? 1 / bend : 0.7 / steepest)), 0.05, 8.0);
  }
  return height;
}

// The trapezoid rule converges geometrically once sinh has made even a heavy tail fall quickly.
double log_line_integral(const LogDensity& log_density, Peak& peak, double far,
                         const Accuracy& accuracy, const std::function<void()>& restart) {
  const Peak guess = peak;
  const double top = climb_line(log_density, peak, far);
  // A spike narrower than the rounding in its place has a height, but no mass that can be measured.
  if (!std::isfinite(top) || peak.width <= 4 * kEpsilon * abs(peak.centre) + 1e-100) {
    peak = guess;
    return -kInfinity;
  }
  const double rough = top + log(2.5 * peak.width);
  if (rough < accuracy.log_absolute - 6 || abs(peak.centre) + peak.width > far) {
    if (abs(peak.centre) + peak.width > far) peak = guess;
    return rough;
  }
  const double tolerance = std::clamp(exp(accuracy.log_absolute - rough), accuracy.relative, 3e-3);
  const auto place = [&](double t) { return peak.centre + 2 * peak.width * std::sinh(t / 2); };
  const auto log_term = [&](double t) {
    return log_density(place(t)) - top + log(std::cosh(t / 2));
  };
  const auto term = [&](double t) { return exp(smaller(log_term(t), 600)); };
  double step = tolerance < 1e-5 ? 0.5 : 0.7;
  std::array<double, 2> sums{1, 0};
  std::array<int, 2> counts{};
  std::array<double, 2> ends{};
  bool walled = false;
  for (std::size_t side = 0; side < 2; ++side) {
    restart();
    const double way = side == 0 ? -step : step;
    for (double last = 1, before = 1;
         last > tolerance * (sums[0] + sums[1]) / 30 || last > before;) {
      ends[side] = way * ++counts[side];
      if (abs(place(ends[side])) > far) break;
      const double height = log_term(ends[side]);
      if (height == -kInfinity && last > tolerance) {
        ends[side] = find_wall(log_term, ends[side] - way, ends[side],
                               static_cast<int>(-std::log2(tolerance)) + 2);
        walled = true;
      }
      before = std::exchange(last, exp(smaller(height, 600)));
      sums[counts[side] % 2] += last;
    }
  }
  double total = step * (sums[0] + sums[1]);
  double change = step * abs(sums[0] - sums[1]);
  for (int halving = 0; !walled && halving < (tolerance < 1e-5 ? 4 : 2) &&
                        change > sqrt(tolerance) * total / (1 + 3 * halving);
       ++halving) {
    double between = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      restart();
      for (int k = 0; k < counts[side]; ++k)
        between += term((side == 0 ? -step : step) * (k + 0.5));
      counts[side] *= 2;
    }
    change = abs(step * between - total) / 2;
    total = (total + step * between) / 2;
    step /= 2;
  }
  if (walled) {
    total = 0;
    for (const auto& panel : adaptive_panels(term, {ends[0], ends[1]}, sqrt(tolerance) / 3, 3))
      total += panel.integral;
  }
  restart();
  return top + log(total * peak.width);
}

}  // namespace fisherlik

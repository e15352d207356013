#include "optim/differences.h"

namespace fisherlik {
namespace {

// A function that ends within this share of a step has a wall there, and not a steep side.
constexpr double kBesideWall = 1.0 / 64;
// A slope's error, as a share of its size: above the first its step is far too long for the
// function, and below the second it need not be shortened.
constexpr double kUsableSlope = 1e-3;
constexpr double kGoodSlope = 1e-7;

// Extrapolates three estimates with errors in step^2, at steps 1, 1/2 and 1/4.
struct Extrapolated {
  double value;
  double error;

  explicit Extrapolated(const std::array<double, 3>& estimates) {
    const double coarse = (4 * estimates[1] - estimates[0]) / 3;
    const double fine = (4 * estimates[2] - estimates[1]) / 3;
    value = (16 * fine - coarse) / 15;
    error = abs(fine - coarse) / 15;
  }
};

}  // namespace

Differenced::Differenced(Function function, const Box& box, const Vector& centre,
                         const Vector& longest_steps, double least_size)
    : function_(std::move(function)), box_(box), steps_(longest_steps), least_size_(least_size) {
  const double value = function_(centre);
  for (Index i = 0; i < centre.size(); ++i) {
    double least_error = kInfinity;
    double step = longest_steps[i];
    for (int halving = 0; halving < 45; ++halving, step /= 2) {
      const Slope trial = slope(centre, value, i, step);
      const double rounding = 4 * kEpsilon * larger(abs(value), least_size_) / step;
      if (rounding > least_error || (trial.first == 0 && halving > 0)) break;
      if (trial.error + rounding < least_error &&
          trial.error <=
              kUsableSlope * (abs(trial.first) + abs(trial.second) * step) + 10 * rounding) {
        least_error = trial.error + rounding;
        steps_[i] = step;
      }
    }
  }
}

Differenced::Slope Differenced::slope(const Vector& point, double value, Index i,
                                      double step) const {
  Vector moved = point;
  const auto shifted = [&](double by) {
    moved[i] = point[i] + by;
    return function_(moved);
  };
  const auto one_sided = [&](double side) -> Slope {
    const double h = side * step / 16;
    const std::array<double, 4> f{shifted(h) - value, shifted(2 * h) - value,
                                  shifted(3 * h) - value, shifted(4 * h) - value};
    return {(48 * f[0] - 36 * f[1] + 16 * f[2] - 3 * f[3]) / (12 * h),
            (-104 * f[0] + 114 * f[1] - 56 * f[2] + 11 * f[3]) / (12 * h * h),
            abs((4 * f[0] - 6 * f[1] + 4 * f[2] - f[3]) / (4 * h)), side};
  };
  if (point[i] - step < box_.lower[i] || point[i] + step > box_.upper[i])
    return one_sided(box_.upper[i] - point[i] > point[i] - box_.lower[i] ? 1 : -1);
  std::array<double, 3> first{};
  std::array<double, 3> second{};
  std::array<double, 3> bends{};
  for (std::size_t k = 0; k < 3; ++k, step /= 2) {
    const double h = (point[i] + step) - point[i];
    const double above = shifted(h);
    const double below = shifted(-h);
    // On a wall the function ends however short the step is.
    if (k == 0 && std::isfinite(above) != std::isfinite(below)) {
      const double side = std::isfinite(above) ? 1 : -1;
      if (!std::isfinite(shifted(-side * h * kBesideWall))) return one_sided(side);
    }
    first[k] = (above - below) / (2 * h);
    bends[k] = (above - value) + (below - value);
    second[k] = bends[k] / (h * h);
  }
  const Extrapolated gradient(first);
  return {gradient.value, Extrapolated(second).value, gradient.error, 0, bends};
}

Matrix Differenced::jacobian(const std::function<Vector(const Vector&)>& values,
                             const Vector& point) const {
  Matrix slopes(values(point).size(), point.size());
  for (Index j = 0; j < point.size(); ++j) {
    const auto across = [&](double step) -> Vector {
      const Vector high = box_.clamp(point + step * Vector::Unit(point.size(), j));
      const Vector low = box_.clamp(point - step * Vector::Unit(point.size(), j));
      return (values(high) - values(low)) / (high[j] - low[j]);
    };
    slopes.col(j) = (4 * across(steps_[j] / 16) - across(steps_[j] / 8)) / 3;
  }
  return slopes;
}

Evaluation Differenced::at(const Vector& point) const {
  const Index size = point.size();
  Evaluation result{point, function_(point), Vector::Zero(size), Matrix::Zero(size, size)};
  if (!std::isfinite(result.value)) return result;
  result.noise = 16 * kEpsilon * larger(abs(result.value), least_size_);

  // Steps shorten where the function ends or bends more sharply than it did at the centre.
  Vector steps = steps_;
  Box room = box_;
  std::vector<Slope> slopes;
  for (Index i = 0; i < size; ++i) {
    Slope found = slope(point, result.value, i, steps[i]);
    for (int attempt = 0; attempt < 8; ++attempt) {
      const double size_of_slope = abs(found.first) + abs(found.second) * steps[i];
      if (found.error <= kGoodSlope * size_of_slope + 100 * result.noise / steps[i]) break;
      const Slope shorter = slope(point, result.value, i, steps[i] / 8);
      if (shorter.error >= found.error) break;
      steps[i] /= 8;
      found = shorter;
    }
    if (found.side != 0) (found.side > 0 ? room.lower : room.upper)[i] = point[i];
    slopes.push_back(found);
    result.gradient[i] = found.first;
    result.hessian(i, i) = found.second;
  }

  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) {
      std::array<double, 3> mixed{};
      for (std::size_t k = 0; k < 3; ++k) {
        Vector reach = Vector::Zero(size);
        reach[i] = steps[i] / (1U << k);
        reach[j] = steps[j] / (1U << k);
        const Vector high = room.clamp(point + reach);
        const Vector low = room.clamp(point - reach);
        const double area = (high[i] - low[i]) * (high[j] - low[j]);
        if (slopes[i].side == 0 && slopes[j].side == 0) {
          const double bend = (function_(high) - result.value) + (function_(low) - result.value);
          mixed[k] = 2 * (bend - slopes[i].bends[k] - slopes[j].bends[k]) / area;
          continue;
        }
        Vector across = high;
        across[j] = low[j];
        Vector back = low;
        back[j] = high[j];
        mixed[k] =
            ((function_(high) - function_(across)) - (function_(back) - function_(low))) / area;
      }
      result.hessian(i, j) = result.hessian(j, i) = Extrapolated(mixed).value;
    }
  }
  return result;
}

std::optional<Matrix> principal_axes(const Matrix& hessian, double longest) {
  const Vector scale = hessian.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse();
  if (!scale.allFinite() || !hessian.allFinite()) return std::nullopt;
  const Spectrum axes = spectrum(scale.asDiagonal() * hessian * scale.asDiagonal());
  const Vector lengths = axes.values.cwiseAbs().cwiseSqrt().cwiseInverse().cwiseMin(longest);
  return scale.asDiagonal() * axes.vectors * lengths.asDiagonal();
}

}  // namespace fisherlik

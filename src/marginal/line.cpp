#include "marginal/line.h"

#include "math/scalar.h"

namespace fisherlik {
namespace {

// Halving the step squares the error at least, and in tests the factor beside that was below this.
constexpr double kErrorOverSquare = 0.01;

}  // namespace

void Line::ask(int index, double drop) {
  indices_.push_back(index);
  places.push_back(plan_.centre + index * plan_.step);
  drops_.push_back(drop);
}

// Beyond a wall there is no likelihood.
bool Line::flush(const std::function<void(const Values&)>& evaluate) {
  if (drops_.empty()) return false;
  const std::size_t first = weights.size();
  evaluate(drops_);
  drops_.clear();
  for (std::size_t k = first; k < weights.size(); ++k) {
    if (!std::isfinite(weights[k])) weights[k] = -kInfinity;
    top_ = larger(top_, weights[k]);
  }
  return true;
}

void Line::extend(int way) {
  const int end = way < 0 ? order_.front() : order_.back();
  const double drop = top_ - weights[end];
  if (!(drop < plan_.depth)) return;
  const int inner = order_[way < 0 ? 1 : order_.size() - 2];
  // A tail that keeps its slope ends after this many nodes.
  const double slope = weights[inner] - weights[end];
  const double needed = slope > 0 ? std::ceil((plan_.depth - drop) / slope) : kInfinity;
  const int count = static_cast<int>(std::clamp(needed, 1.0, static_cast<double>(plan_.stride)));
  for (int k = 1; k <= count; ++k) {
    const auto node = static_cast<int>(places.size());
    way < 0 ? order_.push_front(node) : order_.push_back(node);
    ask(indices_[end] + way * k, drop);
  }
}

void Line::halve() {
  plan_.step /= 2;
  for (int& index : indices_) index *= 2;
  const std::deque<int> before = std::exchange(order_, {});
  for (std::size_t k = 0; k < before.size(); ++k) {
    order_.push_back(before[k]);
    if (k + 1 == before.size() || indices_[before[k + 1]] != indices_[before[k]] + 2) continue;
    const double drop = top_ - larger(weights[before[k]], weights[before[k + 1]]);
    if (!(drop < plan_.depth)) continue;
    order_.push_back(static_cast<int>(places.size()));
    ask(indices_[before[k]] + 1, drop);
  }
}

// The size of the integrand's Fourier transform at the highest frequency that the nodes can see.
// The odd and even nodes differ by its real part, and their first moments by the other.
double Line::aliasing() {
  std::array<double, 3> moments{};
  std::array<double, 2> alternating{};
  scaled_.resize(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double weight = scaled_[k] = exp(weights[k] - top_);
    const double index = indices_[k];
    const double sign = indices_[k] % 2 == 0 ? 1 : -1;
    moments = {moments[0] + weight, moments[1] + weight * index,
               moments[2] + weight * index * index};
    alternating = {alternating[0] + sign * weight, alternating[1] + sign * weight * index};
  }
  const double mean = moments[1] / moments[0];
  const double variance = moments[2] / moments[0] - mean * mean;
  log_integral = top_ + log(moments[0] * plan_.step);
  for (double& share : scaled_) share /= moments[0];
  const double other = (alternating[1] - mean * alternating[0]) / (kPi * larger(variance, 1));
  return sqrt(alternating[0] * alternating[0] + other * other) / moments[0];
}

bool Line::integrate(const Plan& plan, const std::function<void(const Values&)>& evaluate) {
  plan_ = plan;
  top_ = -kInfinity;
  places.clear();
  weights.clear();
  indices_.clear();
  drops_.clear();
  order_.clear();
  for (int index = plan.first; index <= plan.last; ++index) {
    order_.push_back(index - plan.first);
    ask(index, 0);
  }
  while (flush(evaluate)) {
    if (places.size() > plan.most_nodes) return false;
    extend(-1);
    extend(1);
  }
  if (std::isinf(top_)) {
    log_integral = -kInfinity;
    return true;
  }
  double doubt = aliasing();
  for (; doubt > plan.tolerance && 2 * places.size() <= plan.most_nodes; doubt = aliasing()) {
    halve();
    flush(evaluate);
  }
  error = doubt > plan.tolerance ? doubt : kErrorOverSquare * doubt * doubt + exp(-plan.depth);
  weights.swap(scaled_);
  return true;
}

}  // namespace fisherlik

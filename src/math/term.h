// A jet in any number of variables. Kernels have jets of a fixed size, and all above them use this.
#pragma once

#include "base/system_headers.h"
#include "math/jet.h"

namespace fisherlik {

// A term's parts are its value and then, for each variable in turn, its slope and its curvatures
// with the variables so far. So a term in fewer variables is the start of one in more.
constexpr int slope_part(int i) { return 1 + i * (i + 3) / 2; }
constexpr int curvature_part(int i, int j) {
  return slope_part(std::max(i, j)) + 1 + std::min(i, j);
}
constexpr int part_count(int variables) { return slope_part(variables); }

// Calls visit(part, member) for each part of a jet of fixed size.
template <int N, class Fixed, class Visit>
inline void for_each_part(Fixed& jet, Visit visit) {
  visit(0, jet.value);
#pragma GCC unroll 4
  for (int i = 0; i < N; ++i) {
    visit(slope_part(i), jet.gradient[i]);
#pragma GCC unroll 4
    for (int j = 0; j <= i; ++j) visit(curvature_part(i, j), jet.hessian[pair_index(i, j)]);
  }
}

inline constexpr int kAnySize = -1;

// Parts that were never set are 0.
template <>
struct Jet<double, kAnySize> {
  using Value = double;
  // The parts of this many variables need no allocation.
  static constexpr int kNear = 3;

  double value = 0;

  Jet() = default;
  explicit Jet(double constant) : value(constant) {}
  template <int N>
  explicit Jet(const Jet<double, N>& fixed) {
    for_each_part<N>(fixed, [this](int k, double x) { part(k) = x; });
  }

  Jet(const Jet& other) : value(other.value), near_(other.near_) {
    if (other.far_) copy_far(other);
  }
  Jet(Jet&&) = default;
  Jet& operator=(const Jet& other) { return *this = Jet(other); }
  Jet& operator=(Jet&&) = default;
  ~Jet() = default;

  static Jet variable(double at, int index) {
    Jet jet(at);
    jet.part(slope_part(index)) = 1;
    return jet;
  }

  // In the first N variables.
  template <int N>
  Jet<double, N> fixed() const {
    Jet<double, N> jet;
    for_each_part<N>(jet, [this](int k, double& x) { x = (*this)[k]; });
    return jet;
  }

  double operator[](int k) const {
    return k == 0 ? value : k < kFirstFar ? near_[k - 1] : far_part(k);
  }
  double& part(int k) { return k == 0 ? value : k < kFirstFar ? near_[k - 1] : grown_to(k); }
  double slope(int i) const { return (*this)[slope_part(i)]; }
  double curvature(int i, int j) const { return (*this)[curvature_part(i, j)]; }

  // Beyond this many, no variable has a part.
  int variables() const {
    const Far* beyond = far_.get();
    return beyond != nullptr ? beyond->variables : kNear;
  }

 private:
  static constexpr int kFirstFar = part_count(kNear);

  struct Far {
    int variables = kNear;
    std::vector<double> parts;
  };

  [[gnu::noinline]] void copy_far(const Jet& other);
  [[gnu::noinline]] double& grown_to(int k);
  double far_part(int k) const {
    const Far* beyond = far_.get();
    return beyond != nullptr && k < part_count(beyond->variables) ? beyond->parts[k - kFirstFar]
                                                                  : 0;
  }

  std::array<double, kFirstFar - 1> near_{};
  std::unique_ptr<Far> far_;
};

using Term = Jet<double, kAnySize>;

// From parts that lie `stride` apart.
inline Term term_from(const double* parts, int variables, std::size_t stride = 1) {
  Term term;
  for (int k = 0; k < part_count(variables); ++k) term.part(k) = parts[k * stride];
  return term;
}

// The term with slope(i) and curvature(i, j) for each of its variables.
template <class Slope, class Curvature>
[[gnu::flatten]] inline Term term_of(double value, int variables, Slope slope,
                                     Curvature curvature) {
  Term result(value);
#pragma GCC unroll 3
  for (int i = 0; i < Term::kNear; ++i) {
    result.part(slope_part(i)) = slope(i);
#pragma GCC unroll 3
    for (int j = 0; j <= i; ++j) result.part(curvature_part(i, j)) = curvature(i, j);
  }
  for (int i = Term::kNear; i < variables; ++i) {
    result.part(slope_part(i)) = slope(i);
    for (int j = 0; j <= i; ++j) result.part(curvature_part(i, j)) = curvature(i, j);
  }
  return result;
}

template <class Operation>
inline Term componentwise(const Term& a, const Term& b, Operation operation) {
  return term_of(
      operation(a.value, b.value), std::max(a.variables(), b.variables()),
      [&](int i) { return operation(a.slope(i), b.slope(i)); },
      [&](int i, int j) { return operation(a.curvature(i, j), b.curvature(i, j)); });
}

inline Term chain(const Term& x, double f, double first, double second) {
  return term_of(
      f, x.variables(), [&](int i) { return first * x.slope(i); },
      [&](int i, int j) { return first * x.curvature(i, j) + second * x.slope(i) * x.slope(j); });
}

inline Term operator*(const Term& a, const Term& b) {
  return term_of(
      a.value * b.value, std::max(a.variables(), b.variables()),
      [&](int i) { return a.slope(i) * b.value + b.slope(i) * a.value; },
      [&](int i, int j) {
        return (a.curvature(i, j) * b.value + b.curvature(i, j) * a.value) +
               (a.slope(i) * b.slope(j) + a.slope(j) * b.slope(i));
      });
}

// f(a, b), given f with its derivatives in those two.
template <int N>
inline Jet<double, N> lifted(const Jet<double, 2>& f, const Jet<double, N>& a,
                             const Jet<double, N>& b) {
  return chain(a, f.value, f.gradient[0], f.hessian[0]) + chain(b, 0, f.gradient[1], f.hessian[2]) +
         with_value(a, 0) * with_value(b, 0) * f.hessian[1];
}

// log(1 - exp(x))
template <int N>
inline Jet<double, N> log_complement(const Jet<double, N>& log_share) {
  if (log_share.value == -kInfinity) return {};
  return log_share.value < -kLogTwo ? log1p(-exp(log_share)) : log(-expm1(log_share));
}

}  // namespace fisherlik

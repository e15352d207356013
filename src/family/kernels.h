// The loops over rows, written once for any number of lanes.
#pragma once

#include "family/special_table.h"
#include "family/strip_kernels.h"

namespace fisherlik {

// The weights of the vector that starts at row i, with none for lanes past the last row.
template <class V>
inline V load_weights(const Rows& rows, std::size_t i) {
  constexpr std::array<double, 4> ones{1, 1, 1, 1};
  return load<V>(rows.weights != nullptr ? rows.weights + i : ones.data(), rows.size - i, 0);
}

template <class V>
inline V load_values(const Rows& rows, const double* values, std::size_t i) {
  return values != nullptr ? load<V>(values + i, rows.size - i, values[0]) : V(0.0);
}

// Finds the centre in one pass, and measures everything from there in a second.
template <class Reduction, class V>
Summary careful_summary(const Rows& rows, const double* offsets, const double* spreads) {
  V total_weight = 0.0;
  V least = kInfinity;
  V extent = 0.0;
  for (std::size_t i = 0; i < rows.size; i += kWidth<V>) {
    total_weight += load_weights<V>(rows, i);
    const V x = load_values<V>(rows, rows.x, i);
    least = smaller(least, x);
    extent = larger(extent, larger(abs(x), load_values<V>(rows, spreads, i)));
  }
  const double n = sum_lanes(total_weight);
  const double data_unit = power_of_two_near(max_lane(extent));
  const double unit = Reduction::kAxis == Axis::linear ? data_unit : 1;

  constexpr bool arithmetic = Reduction::kCentreIsMeanOfData;
  constexpr Axis first_axis = arithmetic ? Axis::linear : Reduction::kAxis;
  // From the least value, constant data keep their exact centre and positive data a positive one.
  Frame frame{first_axis, min_lane(least), arithmetic ? data_unit : unit};
  V sum = 0.0;
  for (std::size_t i = 0; i < rows.size; i += kWidth<V>) {
    V y = standardise<first_axis>(frame, load_values<V>(rows, rows.x, i));
    if (!arithmetic) y += load_values<V>(rows, offsets, i) * (1 / unit);
    sum += y * load_weights<V>(rows, i);
  }
  frame = {Reduction::kAxis, restore(frame, sum_lanes(sum) / n), unit};

  sum = 0.0;
  V gaps = 0.0;
  for (std::size_t i = 0; i < rows.size; i += kWidth<V>) {
    const V y = standardise<Reduction::kAxis>(frame, load_values<V>(rows, rows.x, i)) +
                load_values<V>(rows, offsets, i) * (1 / unit);
    const V spread = load_values<V>(rows, spreads, i) * (1 / unit);
    const V weight = load_weights<V>(rows, i);
    sum += (arithmetic ? expm1(y) : y) * weight;
    gaps +=
        (Reduction::gap(y, frame) + (Reduction::kSpreadIsDeviation ? spread * spread : spread)) *
        weight;
  }
  const double centre = arithmetic ? log1p(sum_lanes(sum) / n) : sum_lanes(sum) / n;
  const double gap = larger(0, sum_lanes(gaps) / n - Reduction::gap(centre, frame));
  return {n, frame.origin, centre * unit, Reduction::kSpreadIsDeviation ? sqrt(gap) * unit : gap};
}

// The log Jacobian of the axis, less the part that depends on the frame alone.
template <Axis kAxis, class V>
inline V varying_log_jacobian(const V& x, const V& y) {
  if constexpr (kAxis == Axis::log) return -y;
  if constexpr (kAxis == Axis::logit) return -log(x) - log1p(-x);
  return 0.0;
}

template <class F, class T, int kVariables>
[[gnu::noinline]] typename F::template Law<T> law_at(const double* coordinates,
                                                     const Frame& frame) {
  constexpr int size = F::kParameters.size();
  T variables[size];
  for (int j = 0; j < size; ++j)
    variables[j] = j < kVariables ? T::variable(coordinates[j], j) : T(coordinates[j]);
  return {variables, frame};
}

// Derivatives are in the first `size` coordinates.
template <class F, class V, Piece kPiece, int size = F::kParameters.size()>
[[gnu::flatten]] double sum_terms(const Rows& rows, const Frame& given_frame,
                                  const double* coordinates, double* parts) {
  constexpr Axis axis = axis_of(F::kSupport);
  using T = Jet<V, size>;
  const Frame frame = given_frame;
  const auto law = law_at<F, T, size>(coordinates, frame);
  T total;
  V magnitude = 0.0;
  // Two short loops overlap their rows better than one long one does.
  constexpr std::size_t batch = 32;
  V ys[batch];
  for (std::size_t first = 0; first < rows.size; first += batch * kWidth<V>) {
    const std::size_t count = std::min(batch, (rows.size - first + kWidth<V> - 1) / kWidth<V>);
    for (std::size_t k = 0; k < count; ++k) {
      ys[k] = standardise<axis>(frame, load_values<V>(rows, rows.x, first + k * kWidth<V>));
    }
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = first + k * kWidth<V>;
      T term;
      if constexpr (kPiece == Piece::density) {
        term = law.log_density(ys[k]) +
               varying_log_jacobian<axis>(load_values<V>(rows, rows.x, i), ys[k]);
      }
      if constexpr (kPiece == Piece::cdf) term = law.log_cdf(ys[k]);
      if constexpr (kPiece == Piece::survival) term = law.log_survival(ys[k]);
      term = term * load_weights<V>(rows, i);
      total += term;
      magnitude += abs(term.value);
    }
  }
  for_each_part<size>(total, [&](int k, const V& sums) { parts[k] = sum_lanes(sums); });
  return sum_lanes(magnitude);
}

template <class F, class V>
constexpr Kernels kernels_of() {
  using Reduction = typename F::Reduction;
  Kernels kernels;
  kernels.special_values = special_values<V>;
  kernels.algebra = {combine<V>, combine_exactly<V>, add_products<V>, add_sums<V>};
  if constexpr (F::kBuild == Build::quick) {
    kernels.strip_densities = strip_terms<F, V, Piece::density>;
    kernels.leaves_gaps = true;
  } else if constexpr (F::kBuild != Build::none) {
    constexpr bool tails = F::kHasTails && F::kBuild != Build::densities;
    kernels.log_densities = sum_terms<F, V, Piece::density>;
    if constexpr (F::kLadderOn + 1 == F::kParameters.size() && F::kBuild == Build::all)
      kernels.log_densities_but_last = sum_terms<F, V, Piece::density, F::kLadderOn>;
    if constexpr (tails && F::kBuild == Build::all) kernels.log_cdfs = sum_terms<F, V, Piece::cdf>;
    if constexpr (tails) kernels.log_survivals = sum_terms<F, V, Piece::survival>;
    if constexpr (F::kHasRegression) kernels.strip_densities = strip_terms<F, V, Piece::density>;
    if constexpr (F::kHasRegression && tails)
      kernels.strip_survivals = strip_terms<F, V, Piece::survival>;
  }
  if constexpr (Reduction::kKind == ReductionKind::centred) {
    kernels.quick_summary = Reduction::template quick<V>;
    kernels.careful_summary = careful_summary<Reduction, V>;
  }
  return kernels;
}

template <class V, template <class...> class List, class... F>
constexpr std::array<Kernels, sizeof...(F)> kernels_of_each(List<F...>) {
  return {kernels_of<F, V>()...};
}

}  // namespace fisherlik

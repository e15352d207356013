// A regression's loops over one strip of rows, written once for any number of lanes.
#pragma once

#include "family/definition.h"

namespace fisherlik {

inline bool only_first_varies(const StripRows& rows, int coordinates) {
  for (int j = 1; j < coordinates; ++j) {
    const double* values = rows.coordinates[j];
    if (std::memcmp(values, values + 1, (rows.size - 1) * sizeof(double)) != 0) return false;
  }
  return true;
}

template <class F, class V>
inline V place_of(const Frame& frame, const V& x) {
  constexpr Axis axis = axis_of(F::kSupport);
  if constexpr (!F::kHasAtom) return standardise<axis>(frame, x);
  return select(x <= 0.0, select(x == 0.0, V(kZeroPlace), V(-kInfinity)),
                standardise<axis>(frame, select(x <= 0.0, V(frame.origin), x)));
}

template <class F, class V, Piece kPiece>
[[gnu::flatten]] void strip_terms(const StripRows& rows, const Frame& given_frame,
                                  StripTerms& terms) {
  constexpr int size = F::kParameters.size();
  using T = Jet<V, size>;
  using Law = typename F::template Law<T>;
  const Frame frame = given_frame;
  const double* given = rows.coordinates[0];
  double* parts = terms[0];
  const auto coordinates_at = [&](std::size_t i, T* coordinates) {
#pragma GCC unroll 3
    for (int j = 0; j < size; ++j)
      coordinates[j] = T::variable(load<V>(given + j * kStripRows + i), j);
  };
  const auto write = [&](std::size_t i, const Law& law, const V& shift) {
    const V y = place_of<F>(frame, load<V>(rows.x + i)) - shift;
    T term;
    if constexpr (F::kBuild == Build::quick) {
      term = law.quick_log_density(y);
    } else if constexpr (kPiece == Piece::density) {
      term = law.log_density(y);
    } else {
      term = law.log_survival(y);
    }
    for_each_part<size>(term,
                        [&](int k, const V& part) { store(part, parts + k * kStripRows + i); });
  };
  if constexpr (F::kLawCanMove) {
    if (rows.size > 0 && only_first_varies(rows, size)) {
      T coordinates[size];
      coordinates_at(0, coordinates);
      Law law(coordinates, frame);
      for (std::size_t i = 0; i < rows.size; i += kWidth<V>) {
        law.location = T::variable(load<V>(given + i), 0);
        write(i, law, 0.0);
      }
      return;
    }
  }
  for (std::size_t i = 0; i < rows.size; i += kWidth<V>) {
    T coordinates[size];
    coordinates_at(i, coordinates);
    const V shift = F::law_of_row(coordinates);
    Law law(coordinates, frame);
    if constexpr (F::kSupport == Support::successes) law.trials = load<V>(rows.trials + i);
    write(i, law, shift);
  }
}

template <class V>
void combine(const StripColumns& columns, const double* coefficients, double* out) {
  constexpr std::size_t tile = 8;
  for (std::size_t first = 0; first < kStripRows; first += tile * kWidth<V>) {
    // One by one, or they would be cleared in memory and then loaded.
    V sums[tile];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < tile; ++k) sums[k] = 0.0;
    for (std::size_t j = 0; j < columns.count; ++j) {
      const V coefficient = coefficients[j];
      const double* column = columns[j] + first;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < tile; ++k)
        sums[k] += coefficient * load<V>(column + k * kWidth<V>);
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < tile; ++k) store(sums[k], out + first + k * kWidth<V>);
  }
}

// Ogita, Rump and Oishi's compensated dot product.
template <class V>
void combine_exactly(const StripColumns& columns, const double* coefficients, double* out) {
  for (std::size_t i = 0; i < kStripRows; i += kWidth<V>) {
    V sum = 0.0;
    V error = 0.0;
    for (std::size_t j = 0; j < columns.count; ++j) {
      const V value = load<V>(columns[j] + i);
      const V product = value * coefficients[j];
      const V next = sum + product;
      const V added = next - sum;
      error +=
          fma(value, V(coefficients[j]), -product) + ((sum - (next - added)) + (product - added));
      sum = next;
    }
    store(sum + error, out + i);
  }
}

// Adds the products of the columns from a[first] on with kColumns others. Sums stay in registers.
template <class V, std::size_t kColumns>
inline void add_tiles(const StripColumns& a, std::size_t first, const double* others, double* out,
                      std::size_t out_stride) {
  constexpr std::size_t tile = 4;
  for (std::size_t i = first; i < a.count; i += tile) {
    const double* left[tile];
    for (std::size_t k = 0; k < tile; ++k) left[k] = a[std::min(i + k, a.count - 1)];
    V sums[tile][kColumns];
#pragma GCC unroll 12
    for (std::size_t k = 0; k < tile * kColumns; ++k) sums[k / kColumns][k % kColumns] = 0.0;
    for (std::size_t row = 0; row < kStripRows; row += kWidth<V>) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < tile; ++k) {
        const V value = load<V>(left[k] + row);
#pragma GCC unroll 3
        for (std::size_t j = 0; j < kColumns; ++j)
          sums[k][j] += value * load<V>(others + j * kStripRows + row);
      }
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < tile; ++k) {
#pragma GCC unroll 3
      for (std::size_t j = 0; j < kColumns; ++j) {
        if (i + k < a.count) out[j * out_stride + i + k] += sum_lanes(sums[k][j]);
      }
    }
  }
}

template <class V>
void add_sums(const StripColumns& a, const double* values, double* out) {
  add_tiles<V, 1>(a, 0, values, out, 0);
}

template <class V>
void add_products(const StripColumns& a, const double* weights, const StripColumns& b, bool lower,
                  double* out, std::size_t out_stride) {
  constexpr std::size_t tile = 3;
  alignas(64) double weighted[tile * kStripRows];
  for (std::size_t j = 0; j < b.count;) {
    const std::size_t count = b.count - j >= tile ? tile : 1;
    for (std::size_t k = 0; k < count; ++k) {
      const double* column = b[j + k];
      for (std::size_t i = 0; i < kStripRows; i += kWidth<V>) {
        store(load<V>(column + i) * load<V>(weights + i), weighted + k * kStripRows + i);
      }
    }
    (count == tile ? add_tiles<V, tile> : add_tiles<V, 1>)(a, lower ? j : 0, weighted,
                                                           out + j * out_stride, out_stride);
    j += count;
  }
}

}  // namespace fisherlik

// A loop over an array that compilers turn into vector code at R's usual level of optimisation.
#pragma once

#include <array>
#include <cstddef>

namespace fisherlik {

// to[i] = value(i), which may read to[i] but no other row of it. Several values are found before
// any is stored, so the compiler need not prove that the arrays lie apart.
template <class Value>
inline void set_rows(double* to, std::size_t first, std::size_t last, Value value) {
  constexpr std::size_t together = 8;
  const std::size_t rest = last - (last - first) % together;
  for (std::size_t row = first; row < rest; row += together) {
    std::array<double, together> found;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < together; ++k) found[k] = value(row + k);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < together; ++k) to[row + k] = found[k];
  }
  for (std::size_t row = rest; row < last; ++row) to[row] = value(row);
}

}  // namespace fisherlik

// The element-by-element operations that a tape can hold.
#pragma once

#include <functional>
#include <string>

#include "math/jet.h"

namespace fisherlik {

// An argument's values: one for each row, or one for all.
struct Operand {
  const double* values = nullptr;
  std::size_t stride = 0;

  double operator[](std::size_t row) const { return values[row * stride]; }
};

// Gives `work` a way to read the operand's rows, of a type that a loop can be vectorised for.
template <class Work>
inline void with_reader(const Operand& operand, Work work) {
  if (operand.stride == 0) {
    work([value = *operand.values](std::size_t) { return value; });
  } else {
    work([values = operand.values](std::size_t row) { return values[row]; });
  }
}

// Any function of a row's arguments and its datum, with its derivatives in the arguments.
using RowFunction = std::function<Jet<double, 3>(const std::array<double, 3>&, double)>;

// Where one operation reads and writes. Derivatives that nobody needs have no place.
struct Run {
  std::array<Operand, 3> arguments;
  Operand data;
  double* value = nullptr;
  std::array<double*, 3> first{};
  std::array<double*, 6> second{};  // by pair_index()
  const RowFunction* function = nullptr;
};

// The derivatives of a sum, a difference or a product are at hand, and need not be stored.
enum class Partials { stored, plus, minus, times };

struct Operation {
  void (*apply)(const Run& run, std::size_t first_row, std::size_t last_row);
  unsigned curved;  // a bit for each pair of arguments whose second derivative can be other than 0
  // Whether this is a concave loss, whose own curvature makes a Gauss-Newton matrix.
  bool loss = false;
  // Whether the result jumps, so that no derivative flows through it.
  bool stepwise = false;
  Partials partials = Partials::stored;
};

// Null if there is none of this name.
const Operation* find_operation(const std::string& name);

}  // namespace fisherlik

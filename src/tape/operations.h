// The element-by-element operations that a tape can hold.
#pragma once

#include <functional>
#include <string_view>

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

// A family's log density (0), log cdf (1) or log survival (2) at a datum, with its derivatives in
// the parameters.
using RowFunction = std::function<Jet<double, 3>(const std::array<double, 3>&, double, int piece)>;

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
  enum Trait : unsigned {
    kLoss = 1U,         // it is concave, and its own curvature makes a Gauss-Newton matrix
    kStepwise = 2U,     // it jumps, so no derivative flows through it
    kKinked = 4U,       // it is not linear, though it has no curvature
    kQuadratic = 8U,    // its curvature is constant
    kMainThread = 16U,  // it calls R's own functions, which may warn
    kKeepsForm = 32U,   // of numbers like a exp(b), it makes another
    kMirrored = 64U,    // its complement is of minus its argument
  };

  void (*apply)(const Run& run, std::size_t first_row, std::size_t last_row);
  unsigned curved;  // a bit for each pair of arguments whose second derivative can be other than 0
  unsigned traits = 0;
  Partials partials = Partials::stored;
  // For the log of a tail, the operation that gives that of the other.
  const char* complement = nullptr;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool is_curved(int a, int b) const {
    return ((curved >> static_cast<unsigned>(pair_index(std::max(a, b), std::min(a, b)))) & 1U) !=
           0;
  }
};

// Null if there is none of this name.
const Operation* find_operation(std::string_view name);

// Those that the core itself records or looks for.
struct Operations {
  const Operation* plus = find_operation("+");
  const Operation* minus = find_operation("-");
  const Operation* times = find_operation("*");
  const Operation* long_times = find_operation("long_times");
  const Operation* divide = find_operation("/");
  const Operation* power = find_operation("^");
  const Operation* power_of_constant = find_operation("power_of_constant");
  const Operation* square = find_operation("square");
  const Operation* root = find_operation("sqrt");
  const Operation* exp = find_operation("exp");
  const Operation* log = find_operation("log");
  const Operation* abs = find_operation("abs");
  const Operation* weigh = find_operation("weigh");
  const Operation* choose = find_operation("choose");
  const Operation* pmax = find_operation("pmax");
  const Operation* at_most = find_operation("<=");
  const Operation* times_exp = find_operation("times_exp");
  const Operation* rough_log = find_operation("rough_log");
  const Operation* binade = find_operation("binade");
};

const Operations& operations();

}  // namespace fisherlik

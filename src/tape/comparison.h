// Whether a tape gives what the user's function gives in R.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tape/tape.h"

namespace fisherlik {

// How far a term may be from R's, beyond its last digits.
struct Tolerance {
  double most_rounding;  // of the tape's own estimate of its rounding error
  double slack;          // whatever the cause
  double most_rescued;   // where R gives a finite term that has lost digits to underflow
};

// At an estimate or a limit. The log of a subnormal number is out by less than 1.
inline constexpr Tolerance kAtResult{1e-6, 0, 1};
// At a start or a trial point, which may be absurd, and only has to lead to a result.
inline constexpr Tolerance kOnTheWay{kInfinity, 0, kInfinity};
// Where only the height matters. R's own densities keep few digits far along a ridge.
inline constexpr Tolerance kForHeight{kInfinity, 1e-3, kInfinity};

// Records the function again, comparing each call with R's own. Gives the fault that it found, or
// nothing if the tape differs only because it keeps digits that R loses.
using Audit = std::function<std::optional<std::string>(bool at_result)>;

// Why the tape, as last replayed, cannot stand for these terms, if it cannot.
std::optional<std::string> disagreement(Tape& tape, const Vector& plain, const Tolerance& tolerance,
                                        const Audit& audit);

// Whatever rested on the tape must be done again with the function itself.
class TapeMismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace fisherlik

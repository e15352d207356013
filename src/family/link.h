// A parameter as the user sees it, as a monotone function of a coordinate with no units.
#pragma once

#include "math/special.h"

namespace fisherlik {

// A log or logit coordinate this large is the end of its parameter's range, to any double.
inline constexpr double kEndOfLogScale = 690;
// A plain coordinate this large can still be squared, and has long left any data behind.
inline constexpr double kEndOfPlainScale = 1e100;

struct Link {
  enum class Shape { identity, log, logit, reciprocal, minus_log, plus_log, log_odds, root };

  Shape shape = Shape::identity;
  double offset = 0;
  double factor = 1;
  // The coordinate's range.
  double lowest = -kInfinity;
  double highest = kInfinity;
  bool limited_by_data = false;

  double to_user(double coordinate) const {
    switch (shape) {
      case Shape::identity:
        return (offset / factor + coordinate) * factor;
      case Shape::log:
        return offset + (abs(coordinate) < 700
                             ? factor * exp(coordinate)
                             : factor / abs(factor) * exp(log(abs(factor)) + coordinate));
      case Shape::logit:
        return offset + factor * sigmoid(coordinate);
      case Shape::minus_log:
        return -log(coordinate);
      case Shape::plus_log:
        return log(coordinate);
      case Shape::log_odds:
        return logit(coordinate);
      case Shape::root:
        return factor * sqrt(larger(0, coordinate));
      default:
        return 1 / coordinate;
    }
  }

  // NaN for a value outside the parameter's range.
  double from_user(double value) const {
    switch (shape) {
      case Shape::identity:
        return value / factor - offset / factor;
      case Shape::log:
        return log_ratio(factor > 0 ? value - offset : offset - value, abs(factor));
      case Shape::logit:
        return logit((value - offset) / factor);
      case Shape::minus_log:
        return exp(-value);
      case Shape::plus_log:
        return exp(value);
      case Shape::log_odds:
        return sigmoid(value);
      case Shape::root:
        return value / factor * abs(value / factor);
      default:
        return 1 / value;
    }
  }

  double slope(double coordinate) const {
    switch (shape) {
      case Shape::identity:
        return factor;
      case Shape::log:
        return factor * exp(coordinate);
      case Shape::logit:
        return factor * sigmoid(coordinate) * sigmoid(-coordinate);
      case Shape::minus_log:
        return -1 / coordinate;
      case Shape::plus_log:
        return 1 / coordinate;
      case Shape::log_odds:
        return 1 / (coordinate * (1 - coordinate));
      case Shape::root:
        return factor / (2 * sqrt(coordinate));
      default:
        return -1 / (coordinate * coordinate);
    }
  }

  // The second derivative over the first.
  double bend(double coordinate) const {
    switch (shape) {
      case Shape::identity:
        return 0;
      case Shape::log:
        return 1;
      case Shape::logit:
        return -std::tanh(coordinate / 2);
      case Shape::minus_log:
      case Shape::plus_log:
        return -1 / coordinate;
      case Shape::log_odds:
        return (2 * coordinate - 1) / (coordinate * (1 - coordinate));
      case Shape::root:
        return -0.5 / coordinate;
      default:
        return -2 / coordinate;
    }
  }

  // The same two maps with their derivatives.
  template <class T>
  T to_user_term(const T& coordinate) const {
    const double at = coordinate.value;
    return chain(coordinate, to_user(at), slope(at), slope(at) * bend(at));
  }
  template <class T>
  T from_user_term(const T& value) const {
    const double at = from_user(value.value);
    if (shape == Shape::log && std::isinf(at)) return T(at);
    const double inverse = 1 / slope(at);
    // Dividing first keeps the second derivative finite in any units.
    return inverse == 0 ? T(at) : chain(value * inverse, at, 1.0, -bend(at));
  }

  bool increasing() const {
    return shape != Shape::reciprocal && shape != Shape::minus_log && factor > 0;
  }
  bool allows(double coordinate) const { return coordinate >= lowest && coordinate <= highest; }
};

}  // namespace fisherlik

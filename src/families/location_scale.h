// The law of location + scale * Z, from the law of Z.
#pragma once

#include "families/definition.h"

namespace fisherlik {

// Takes the location and the log of the scale.
template <class Standard, class T>
struct LocationScale {
  T location;
  T log_scale;
  T inverse_scale;

  LocationScale(const T* law, const Frame&)
      : location(law[0]), log_scale(law[1]), inverse_scale(exp(-law[1])) {}

  T reduced(const Plain<T>& y) const { return (y - location) * inverse_scale; }

  T log_density(const Plain<T>& y) const { return Standard::log_density(reduced(y)) - log_scale; }

  Bulk bulk() const { return {location.value, 1 / inverse_scale.value}; }
};

}  // namespace fisherlik

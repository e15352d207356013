// The law of location + scale * Z, from the law of Z.
#pragma once

#include "family/definition.h"
#include "math/standard_laws.h"

namespace fisherlik {

// Takes the location and the log of the scale.
template <class T>
struct Reduced {
  T location;
  T log_scale;
  T inverse_scale;

  Reduced(const T* law, const Frame&)
      : location(law[0]), log_scale(law[1]), inverse_scale(exp(-law[1])) {}

  T reduced(const Plain<T>& y) const { return (y - location) * inverse_scale; }
  Bulk bulk() const { return {location.value, 1 / inverse_scale.value}; }
};

template <class Standard, class T>
struct LocationScale : Reduced<T> {
  LocationScale(const T* law, const Frame& frame) : Reduced<T>(law, frame) {}

  T log_density(const Plain<T>& y) const {
    return Standard::log_density(this->reduced(y)) - this->log_scale;
  }
  T log_cdf(const Plain<T>& y) const { return Standard::log_cdf(this->reduced(y)); }
  T log_survival(const Plain<T>& y) const { return Standard::log_survival(this->reduced(y)); }
};

template <class Standard>
struct LocationScaleFamily : Definition {
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"location", Role::location},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kSpread = 1;
  static constexpr bool kHasTails = true;

  template <class T>
  using Law = LocationScale<Standard, T>;
};

}  // namespace fisherlik

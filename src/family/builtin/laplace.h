// Laplace distribution. Its likelihood has a kink at each observation.
#pragma once

#include "family/location_scale.h"

namespace fisherlik {

struct StandardLaplace {
  template <class T>
  static T log_density(const T& z) {
    return select(z.value > 0.0, -z, z) - kLogTwo;
  }

  template <class T>
  static T log_survival(const T& z) {
    const T beyond = log_density(z);
    return branch(
        z.value > 0.0, [&] { return beyond; }, [&] { return log1p(-exp(beyond)); });
  }

  template <class T>
  static T log_cdf(const T& z) {
    return log_survival(-z);
  }
};

struct Laplace : LocationScaleFamily<StandardLaplace> {
  static constexpr const char* kName = "laplace";
  static constexpr const char* kTitle = "Laplace";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr bool kLawCanMove = true;
  static constexpr std::array kParameters{Parameter{"location", Role::cusp},
                                          Parameter{"scale", Role::scale}};

  template <class T>
  struct Law : LocationScale<StandardLaplace, T> {
    double softness;
    bool truncated;

    Law(const T* law, const Frame& frame)
        : LocationScale<StandardLaplace, T>(law, frame),
          softness(frame.softness),
          truncated(frame.truncated) {}

    // The rounded |z| is the logarithmic barrier of an interior-point method.
    T log_density(const Plain<T>& y) const {
      if (softness == 0) return LocationScale<StandardLaplace, T>::log_density(y);
      const T z = this->reduced(y);
      const Plain<T> root = sqrt(z.value * z.value + softness * softness);
      const Plain<T> wider = root + softness;
      const Plain<T> inverse = 1.0 / (root * wider);
      T size = chain(z, root - softness * log(wider), z.value * root * inverse, softness * inverse);
      // The barrier grows as log|z|, which would draw a truncated law ever further from its data.
      if (truncated) size += log1p(z * z) * (softness / 2);
      return -size - kLogTwo - this->log_scale;
    }
  };

  static Values start(const Pilot& data, const Known& known) {
    const double location = known.value_or(0, data.quantile(0.5));
    return {location, data.mean_distance(location)};
  }

  static double draw(const Values& values, double) {
    const double size = draw_exponential();
    return values[0] + values[1] * (draw_uniform() < 0.5 ? -size : size);
  }
};

}  // namespace fisherlik

// The densities and tails of four distributions with no parameters, on the log scale.
#pragma once

#include "math/limits.h"

namespace fisherlik {

struct StandardNormal {
  template <class T>
  static T log_density(const T& z) {
    return z * z * -0.5 - kLogRootTwoPi;
  }

  template <class T>
  static T log_survival(const T& z) {
    const auto near = [&] {
      const auto beyond =
          each_lane(z.value, [](double at) { return std::erfc(abs(at) * sqrt(0.5)) / 2; });
      const auto tail = branch(
          z.value > 0.0, [&] { return log(beyond); }, [&] { return log1p(-beyond); });
      const auto hazard = exp(log_density(z.value) - tail);
      return chain(z, tail, -hazard, hazard * (z.value - hazard));
    };
    // Far out, the hazard less z is Laplace's continued fraction.
    const auto far = [&] {
      Plain<T> excess = 0.0;
      for (int k = 24; k > 0; --k) excess = static_cast<double>(k) / (z.value + excess);
      const auto hazard = z.value + excess;
      return chain(z, log_density(z.value) - log(hazard), -hazard, -hazard * excess);
    };
    return branch(z.value > 6.0, far, near);
  }

  template <class T>
  static T log_cdf(const T& z) {
    return log_survival(-z);
  }
};

struct StandardLogistic {
  template <class T>
  static T log_density(const T& z) {
    return z - softplus(z) * 2.0;
  }

  template <class T>
  static T log_survival(const T& z) {
    return -softplus(z);
  }

  template <class T>
  static T log_cdf(const T& z) {
    return log_survival(-z);
  }
};

struct StandardCauchy {
  template <class T>
  static T log_density(const T& z) {
    const auto huge = [&] { return log(select(z.value < 0.0, -z, z)) * 2.0; };
    return -branch(abs(z.value) > 1e100, huge, [&] { return log1p(z * z); }) - log(kPi);
  }

  template <class T>
  static T log_survival(const T& z) {
    const auto tail = each_lane(z.value, [](double at) {
      return at > 0 ? log(std::atan2(1, at) / kPi) : log1p(-std::atan2(1, -at) / kPi);
    });
    const auto inverse = 1.0 / (1.0 + z.value * z.value);
    const auto hazard = inverse * exp(-tail) * (1 / kPi);
    return chain(z, tail, -hazard, hazard * (2.0 * z.value * inverse - hazard));
  }

  template <class T>
  static T log_cdf(const T& z) {
    return log_survival(-z);
  }
};

struct StandardGumbel {
  template <class T>
  static T log_density(const T& z) {
    return -z - exp(-z);
  }

  template <class T>
  static T log_cdf(const T& z) {
    return -exp(-z);
  }

  template <class T>
  static T log_survival(const T& z) {
    return log_some_event(-z);
  }
};

}  // namespace fisherlik

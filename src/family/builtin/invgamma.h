// Inverse gamma distribution: scale / x is gamma.
#pragma once

#include "family/definition.h"
#include "math/gamma_tail.h"

namespace fisherlik {

struct InverseGamma : Definition {
  static constexpr const char* kName = "invgamma";
  static constexpr const char* kTitle = "Inverse gamma";
  static constexpr Peaks kPeaks = Peaks::one;
  static constexpr Support kSupport = Support::positive;
  static constexpr std::array kParameters{Parameter{"shape", Role::positive},
                                          Parameter{"scale", Role::scale}};
  static constexpr int kSpread = 0;
  static constexpr int kMain = 1;
  static constexpr bool kHasTails = true;
  static constexpr bool kRowsHaveLinks = true;
  static constexpr Build kBuild = Build::densities;

  // Takes the logs of the shape and the harmonic mean, which are not collinear.
  template <class T>
  struct Law {
    T log_shape;
    T shape;
    T centre;
    T peak;

    Law(const T* law, const Frame&)
        : log_shape(law[0]),
          shape(exp(law[0])),
          centre(law[1]),
          peak(law[0] * 0.5 - kLogRootTwoPi - stirling_error(shape)) {}

    T log_density(const Plain<T>& y) const { return peak - shape * exp_remainder(centre - y); }

    T log_tail(double y, double side) const {
      const T q = exp(log_shape * -0.5) * -side;
      return log_gamma_survival((centre - y) / q, q);
    }
    T log_cdf(double y) const { return log_tail(y, -1); }
    T log_survival(double y) const { return log_tail(y, 1); }

    Bulk bulk() const { return {centre.value, 1 / sqrt(shape.value)}; }
  };

  static Terms to_law(const Terms& links, const Frame&) { return {links[0], links[1] - links[0]}; }
  static Terms to_links(const Terms& law, const Frame&) { return {law[0], law[1] + law[0]}; }
  template <class T>
  static Plain<T> law_of_row(T* row) {
    row[1] = row[1] - row[0];
    return 0.0;
  }

  static Values start(const Pilot& data, const Known& known) {
    const double centre = data.min() / data.mean_of([&](double x) { return data.min() / x; });
    const double gap =
        data.mean_of([centre](double x) { return exp_remainder(log_ratio(centre, x)); });
    const double shape = known.is_fixed(1) ? 0.2 + known[1] / centre
                                           : known.value_or(0, 0.5 / gap + 0.1 / (1 + gap));
    return {shape, shape * centre};
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    return row[0].value > 0 ? row[1] - log(expm1(row[0])) : Term(kInfinity);
  }

  static double draw(const Values& values, double) { return values[1] / draw_gamma(values[0]); }
};

}  // namespace fisherlik

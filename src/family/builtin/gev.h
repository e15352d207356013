// Generalised extreme value distribution: log(1 + shape z) / shape is Gumbel.
#pragma once

#include "family/builtin/gumbel.h"

namespace fisherlik {

struct GeneralisedExtremeValue : Definition {
  static constexpr const char* kName = "gev";
  static constexpr const char* kTitle = "Generalised extreme value";
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"location", Role::location},
                                          Parameter{"scale", Role::scale},
                                          Parameter{"shape", Role::tail_index}};
  static constexpr int kSpread = 1;
  static constexpr std::array kCases{Case{"gumbel", 2, 0}};
  static constexpr bool kRowsHaveLinks = true;
  static constexpr bool kHasTails = true;
  static constexpr int kLadderOn = 2;
  static constexpr std::array kLadder = kTailIndexLadder;

  // Takes the Gumbel variable at the frame's origin, the log of the local scale there, and the
  // shape. In the usual parameters the end of the support is a curved wall, which slows the solver.
  template <class T>
  struct Law {
    T at_origin;
    T log_scale;
    T inverse_scale;
    T shape;
    ScaledLog<T> scaled_log;

    Law(const T* law, const Frame&)
        : at_origin(law[0]),
          log_scale(law[1]),
          inverse_scale(exp(-law[1])),
          shape(law[2]),
          scaled_log(law[2]) {}

    auto inside(const Plain<T>& y) const { return shape.value * (inverse_scale.value * y) > -1.0; }

    T log_density(const Plain<T>& y) const {
      const T step = scaled_log(inverse_scale * y);
      return StandardGumbel::log_density(at_origin + step) - shape * step - log_scale;
    }

    T log_cdf(const Plain<T>& y) const {
      return branch(
          inside(y),
          [&] { return StandardGumbel::log_cdf(at_origin + scaled_log(inverse_scale * y)); },
          [&] { return select(y > 0.0, T(), T(-kInfinity)); });
    }

    T log_survival(const Plain<T>& y) const {
      return branch(
          inside(y),
          [&] { return StandardGumbel::log_survival(at_origin + scaled_log(inverse_scale * y)); },
          [&] { return select(y > 0.0, T(-kInfinity), T()); });
    }

    Bulk bulk() const {
      const double scale = 1 / inverse_scale.value;
      Bulk bulk{scale * scaled_expm1(shape.value, -at_origin.value),
                scale * exp(-shape.value * at_origin.value)};
      if (shape.value != 0) (shape.value > 0 ? bulk.lowest : bulk.highest) = -scale / shape.value;
      return bulk;
    }
  };

  static Terms to_law(const Terms& links, const Frame&) {
    const Term at_origin = ScaledLog<Term>(links[2])(-links[0] * exp(-links[1]));
    return {at_origin, links[1] + links[2] * at_origin, links[2]};
  }

  static Terms to_links(const Terms& law, const Frame&) {
    return {exp(law[1]) * scaled_expm1(law[2], -law[0]), law[1] - law[2] * law[0], law[2]};
  }

  // to_law() with the origin at the row's own location, which is always inside the support.
  template <class T>
  static Plain<T> law_of_row(T* row) {
    const Plain<T> location = row[0].value;
    const T z = (location - row[0]) * exp(-row[1]);
    row[0] = z - row[2] * z * z * 0.5;
    row[1] += row[2] * row[0];
    return location;
  }

  static std::optional<Term> linked_mean(const Terms& row) {
    // log(gamma(1 - shape)) / shape, whose coefficients are zeta(k) / k.
    constexpr std::array<double, 8> series{
        kEulerGamma,        0.8224670334241132, 0.4006856343865314, 0.2705808084277845,
        0.2073855510286740, 0.1695571769974082, 0.1440498967688461, 0.1255096695247430};
    const Term& shape = row[2];
    if (shape.value >= 1) return Term(kInfinity);
    const Term ratio =
        abs(shape.value) < 0.02 ? polynomial(shape, series) : log_gamma(1.0 - shape) / shape;
    return row[0] + exp(row[1]) * scaled_expm1(shape, ratio);
  }

  static double standard_quantile(double probability, double shape) {
    return scaled_expm1(shape, -log(-log(probability)));
  }

  // Matches the quartiles, then makes room for the observation nearest the end of the support.
  static Values start(const Pilot& data, const Known& known) {
    const double shape = known.value_or(2, 0);
    if (shape == 0) {
      const Values gumbel = Gumbel::start(data, known);
      return {gumbel[0], gumbel[1], 0};
    }
    const auto z = [shape](double probability) { return standard_quantile(probability, shape); };
    const double tail = 1 / (2 + static_cast<double>(data.rows().size()));
    const double edge = shape > 0 ? data.min() : data.max();
    const double edge_z = z(shape > 0 ? tail : 1 - tail);
    double scale = 2 * data.half_spread() / (z(0.75) - z(0.25));
    if (known.is_fixed(0)) return {kNaN, larger(scale, (edge - known[0]) / edge_z), shape};
    const double median = data.quantile(0.5);
    scale = known.value_or(1, larger(scale, (edge - median) / (edge_z - z(0.5))));
    const double by_median = median - scale * z(0.5);
    const double by_edge = edge - scale * edge_z;
    return {shape > 0 ? smaller(by_median, by_edge) : larger(by_median, by_edge), scale, shape};
  }

  static double draw(const Values& values, double) {
    return values[0] + values[1] * standard_quantile(draw_uniform(), values[2]);
  }
};

}  // namespace fisherlik

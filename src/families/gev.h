// Generalised extreme value distribution: log(1 + shape z) / shape is Gumbel.
#pragma once

#include "families/gumbel.h"

namespace fisherlik {

struct GeneralisedExtremeValue : Definition {
  static constexpr const char* kName = "gev";
  static constexpr const char* kTitle = "Generalised extreme value";
  static constexpr Support kSupport = Support::real;
  static constexpr std::array kParameters{Parameter{"location", Role::location},
                                          Parameter{"scale", Role::scale},
                                          Parameter{"shape", Role::tail_index}};
  static constexpr bool kHasTails = true;
  static constexpr std::array kLadder = kTailIndexLadder;

  template <class T>
  struct Law : Reduced<T> {
    T shape;
    ScaledLog<T> scaled_log;

    Law(const T* law, const Frame& frame)
        : Reduced<T>(law, frame), shape(law[2]), scaled_log(law[2]) {}

    T log_density(const Plain<T>& y) const {
      const T gumbel = scaled_log(this->reduced(y));
      return StandardGumbel::log_density(gumbel) - shape * gumbel - this->log_scale;
    }

    T log_cdf(const Plain<T>& y) const {
      const T z = this->reduced(y);
      return branch(
          shape.value * z.value > -1.0, [&] { return StandardGumbel::log_cdf(scaled_log(z)); },
          [&] { return select(z.value > 0.0, T(), T(-kInfinity)); });
    }

    T log_survival(const Plain<T>& y) const {
      const T z = this->reduced(y);
      return branch(
          shape.value * z.value > -1.0, [&] { return StandardGumbel::log_survival(scaled_log(z)); },
          [&] { return select(z.value > 0.0, T(-kInfinity), T()); });
    }

    Bulk bulk() const {
      Bulk bulk = Reduced<T>::bulk();
      if (shape.value != 0)
        (shape.value > 0 ? bulk.lowest : bulk.highest) = bulk.centre - bulk.width / shape.value;
      return bulk;
    }
  };

  static double standard_quantile(double probability, double shape) {
    return scaled_expm1(shape, -log(-log(probability)));
  }

  // Matches the quartiles, then makes room for the observation nearest the end of the support.
  static Values start(const Pilot& data, const Known& known) {
    const double shape = known.value_or(2, 0);
    if (shape == 0) return Gumbel::start(data, known);
    const auto z = [shape](double probability) { return standard_quantile(probability, shape); };
    const double tail = 1 / (2 + static_cast<double>(data.rows().size()));
    const double edge = shape > 0 ? data.min() : data.max();
    const double edge_z = z(shape > 0 ? tail : 1 - tail);
    double scale = 2 * data.half_spread() / (z(0.75) - z(0.25));
    if (known.is_fixed(0)) return {kNaN, larger(scale, (edge - known.fixed[0]) / edge_z), shape};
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

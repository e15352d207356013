#include "data/row_law.h"

namespace fisherlik {

RowLaw RowLaw::of_row(const Family& family, const Values& coordinates, const Frame& frame) {
  Terms law = variables_at(coordinates);
  const double shift = family.law_of_row(law);
  return {family, law, frame, shift};
}

Term RowLaw::log_probability_of(const Interval& range) const {
  if (range.lower == -kInfinity && range.upper == kInfinity) return {};
  const double width = standardise({frame_.axis, range.lower, frame_.unit}, range.upper);
  return log_probability(*law_, places_of(range), width);
}

Term RowLaw::log_likelihood(const Observations& data, const Event& event) const {
  return (event.exact() ? law_->log_density(place_of(event.lower))
                        : log_probability_of(data.range_of(event))) -
         log_probability_of(data.window_of(event));
}

}  // namespace fisherlik

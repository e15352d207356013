#include "family/family.h"

#include "family/means.h"
namespace fisherlik {

Term compose(const Term& outer, const Terms& inner) {
  Term result(outer.value);
  const auto size = static_cast<int>(inner.size());
  for (int a = 0; a < size; ++a) {
    const Term change = with_value(inner[a], 0);
    Term slope(outer.slope(a));
    for (int b = 0; b < size; ++b) {
      slope += with_value(inner[b], 0) * (outer.curvature(a, b) / 2);
    }
    result += slope * change;
  }
  return with_value(result, outer.value);
}

Values values_of(const Terms& terms) {
  Values values(terms.size());
  for (std::size_t j = 0; j < terms.size(); ++j) values[j] = terms[j].value;
  return values;
}

Terms variables_at(const Values& values) {
  Terms terms;
  terms.reserve(values.size());
  for (const double value : values)
    terms.push_back(Term::variable(value, static_cast<int>(terms.size())));
  return terms;
}

int Family::find(Role role) const {
  for (int j = 0; j < size(); ++j) {
    if (parameters[j].role == role) return j;
  }
  return -1;
}

Link Family::link(int parameter, const Frame& frame) const {
  using Shape = Link::Shape;
  const bool logged = frame.axis == Axis::log;
  const double unit = logged ? frame.origin : frame.unit;
  switch (parameters[parameter].role) {
    case Role::scale:
      return {Shape::log, 0, unit};
    case Role::rate:
      return {Shape::log, 0, 1 / unit};
    case Role::positive:
      return {Shape::log};
    case Role::probability:
      return {Shape::logit};
    case Role::share:
      return {Shape::identity, 0, 1, 0, 1};
    case Role::reciprocal:
      return {Shape::reciprocal, 0, 1, 0};
    case Role::tail_index:
      return {Shape::identity, 0, 1, -1};
    case Role::real:
    case Role::skew:
      return {};
    case Role::signed_rate:
      return {Shape::identity, 0, 1 / unit};
    case Role::excess:
      return {Shape::identity, 0, 1, 0};
    case Role::power:
      return {Shape::logit, 1};
    default:
      return {Shape::identity, logged ? log(frame.origin) : frame.origin, frame.unit};
  }
}

Frame Family::frame_for(const Values& values, double origin, double trials) const {
  const Axis on = axis();
  if (on == Axis::count) return frame_at(0, 1, trials);
  if (on == Axis::log || on == Axis::logit) return frame_at(origin, 1, 1);
  double size = 1;
  for (int j = 0; j < this->size(); ++j) {
    if (parameters[j].role == Role::scale) size = values[j];
    if (parameters[j].role == Role::rate) size = 1 / values[j];
    if (parameters[j].role == Role::upper_end) size = values[j] - values[find(Role::lower_end)];
  }
  if (!(size > 0 && size < kInfinity)) size = origin == 0 ? 1 : abs(origin);
  return frame_at(on == Axis::scaled ? 0 : origin, power_of_two_near(size), 1);
}

Frame Family::frame_near(const Pilot& data, double least, double trials) const {
  if (axis() == Axis::count) return frame_at(0, 1, trials);
  const Pilot some = has_atom ? data.above(0) : data;
  const double median = some.quantile(0.5);
  if (axis() == Axis::log || axis() == Axis::logit) return frame_at(median, 1, 1);
  double size = axis() == Axis::linear ? some.half_spread() : median;
  if (size == 0) size = some.max() == 0 ? 1 : some.max();
  const double origin = axis() != Axis::linear                     ? 0
                        : threshold() >= 0 && std::isfinite(least) ? least
                                                                   : median;
  return frame_at(origin, power_of_two_near(size), 1);
}

Units Family::units_of(int place, const Frame& frame) const {
  if (place != main || main_is_parameter) {
    const Link own = link(place, frame);
    if (own.shape == Link::Shape::identity) return {own.offset, own.factor};
    return {own.shape == Link::Shape::log ? log(own.factor) : 0};
  }
  switch (frame.axis) {
    case Axis::linear:
      return {frame.origin, frame.unit};
    case Axis::scaled:
      return {log(frame.unit), main_sign};
    case Axis::count:
      return {0, main_sign};
    default:
      return {frame.axis == Axis::log ? log(frame.origin) : logit(frame.origin), main_sign};
  }
}

std::string Family::link_name(int place) const {
  const Role role = parameters[place].role;
  if (role == Role::power) return "logit(x - 1)";
  if (role == Role::probability || role == Role::share ||
      (place == main && !main_is_parameter && axis() == Axis::logit))
    return "logit";
  return role == Role::excess || link(place, plain_frame()).shape != Link::Shape::identity
             ? "log"
             : "identity";
}

Link Family::mean_link(const Frame& frame) const {
  using Shape = Link::Shape;
  switch (frame.axis) {
    case Axis::linear:
      return {Shape::identity, frame.origin, frame.unit};
    case Axis::scaled:
      return {Shape::log, 0, frame.unit};
    case Axis::log:
      return {Shape::log, 0, frame.origin};
    default:
      return {support == Support::counts ? Shape::log : Shape::logit};
  }
}

Term Family::mean_of(const Terms& row, const Frame& frame) const {
  return mean_link(frame).to_user_term(linked_mean(row, frame));
}

Term Family::linked_mean(const Terms& row, const Frame& frame) const {
  const Term mean = integrated_mean(*distribution(values_of(row), frame), frame);
  return std::isfinite(mean.value) ? mean_link(frame).from_user_term(compose(mean, row)) : mean;
}

const Kernels& Family::kernels() const { return compiled_families().front()->kernels(); }

// Stretching the value is shrinking the law, along a path whose velocity is `way`.
void Family::stretched_terms(const StripRows& rows, const Frame& frame, StripTerms& terms) const {
  batch().terms(Piece::density, rows, frame, terms);
  Terms links(size());
  for (int j = 0; j < size(); ++j) {
    const Role role = parameters[j].role;
    links[j] = Term::variable(0, 0) * (role == Role::rate                              ? 1.0
                                       : role == Role::scale || role == Role::location ? -1.0
                                                                                       : 0.0);
  }
  const Terms path = row_of(links, frame);
  const int growing = find(Role::signed_rate);
  const int last = size();
  Values way(size());
  for (std::size_t i = 0; i < rows.size; ++i) {
    for (int j = 0; j < last; ++j)
      way[j] = j == growing ? rows.coordinates[j][i] : path[j].slope(0);
    double slope = 0;
    double curvature = 0;
    for (int j = 0; j < last; ++j) {
      double across = j == growing ? terms[slope_part(j)][i] : 0;
      for (int k = 0; k < last; ++k) across += terms[curvature_part(j, k)][i] * way[k];
      terms[curvature_part(last, j)][i] = across;
      slope += terms[slope_part(j)][i] * way[j];
      curvature += across * way[j];
    }
    terms[slope_part(last)][i] = slope;
    terms[curvature_part(last, last)][i] = curvature;
  }
}

Values Family::law_of(const Values& values, const Frame& frame) const {
  Terms links(size());
  for (int j = 0; j < size(); ++j) {
    const double coordinate = link(j, frame).from_user(values[j]);
    // A probability of 0 or 1, or a mean of 0, is as near as makes no difference.
    links[j] = Term(std::isinf(coordinate) ? std::copysign(200, coordinate) : coordinate);
  }
  return values_of(to_law(links, frame));
}

}  // namespace fisherlik

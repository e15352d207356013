#include "family/family.h"

#include "base/refusal.h"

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
    default:
      return {Shape::identity, logged ? log(frame.origin) : frame.origin, frame.unit};
  }
}

Frame Family::frame_for(const Values& values, double origin, double trials) const {
  const Axis on = axis();
  if (on == Axis::count) return {on, 0, 1, trials};
  if (on == Axis::log || on == Axis::logit) return {on, origin};
  double size = 1;
  for (int j = 0; j < this->size(); ++j) {
    if (parameters[j].role == Role::scale) size = values[j];
    if (parameters[j].role == Role::rate) size = 1 / values[j];
    if (parameters[j].role == Role::upper_end) size = values[j] - values[find(Role::lower_end)];
  }
  if (!(size > 0 && size < kInfinity)) size = origin == 0 ? 1 : abs(origin);
  return {on, on == Axis::scaled ? 0 : origin, power_of_two_near(size)};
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

const Family& find_family(const std::string& name) {
  std::string names;
  for (const auto& family : all_families()) {
    if (name == family->name) return *family;
  }
  for (const auto& family : all_families())
    names += (names.empty() ? "" : ", ") + std::string(family->name);
  throw bad_input("`family` is \"" + name +
                  "\", which is not a built-in family.\nUse one of: " + names + ".");
}

}  // namespace fisherlik

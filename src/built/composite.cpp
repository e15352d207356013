#include "built/composite.h"

#include <algorithm>

#include "base/refusal.h"

namespace fisherlik {
namespace {

// A law whose derivatives are wanted in whatever those of its coordinates are in.
class Reexpressed : public Distribution {
 public:
  Reexpressed(std::unique_ptr<Distribution> law, Terms coordinates)
      : law_(std::move(law)), coordinates_(std::move(coordinates)) {}

  bool discrete() const override { return law_->discrete(); }
  Bulk bulk() const override { return law_->bulk(); }
  std::vector<Bulk> modes() const override { return law_->modes(); }
  Term log_density(double y) const override { return compose(law_->log_density(y), coordinates_); }
  std::optional<Term> log_mass_of_parts(const Interval& range, double width) const override {
    return compose(log_probability(*law_, range, width), coordinates_);
  }

 private:
  std::unique_ptr<Distribution> law_;
  Terms coordinates_;
};

bool is_variable(const Term& term, int index) {
  for (int k = 1; k < part_count(std::max(term.variables(), index + 1)); ++k) {
    if (term[k] != (k == slope_part(index) ? 1 : 0)) return false;
  }
  return true;
}

template <class T>
std::vector<T> with_head(std::vector<T> all, const std::vector<T>& head) {
  std::copy(head.begin(), head.end(), all.begin());
  return all;
}

}  // namespace

Total Composite::total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
                       int variables) const {
  return piece == Piece::density ? total_by_strips(rows, frame, law)
                                 : RowBatch::total(piece, rows, frame, law, variables);
}

std::unique_ptr<Distribution> Composite::distribution_at(const Terms& law,
                                                         const Frame& frame) const {
  std::unique_ptr<Distribution> own = member(values_of(law), frame);
  for (int j = 0; j < size(); ++j) {
    if (!is_variable(law[j], j)) return std::make_unique<Reexpressed>(std::move(own), law);
  }
  return own;
}

Known slice(const Known& known, int first, int count) {
  Known part{known.trials};
  for (int j = 0; j < count; ++j) part.fix(j, known[first + j]);
  return part;
}

StripRows slice(const StripRows& rows, int first, int count) {
  StripRows part{StripArrays(count), {}, {}, rows.size, rows.one_law};
  std::copy_n(rows.x, kStripRows, part.x);
  std::copy_n(rows.trials, kStripRows, part.trials);
  std::copy_n(rows.coordinates[first], count * kStripRows, part.coordinates[0]);
  return part;
}

Wrapper::Wrapper(const Family& base) : base_(base), base_batch_(base.batch()) {
  static_cast<FamilyFacts&>(*this) = base;
  is_built = true;
  reduction = ReductionKind::none;
  closed_form = quadratic_in_main = rows_have_links = mean_is_main = main_moves = false;
  cases.clear();
}

void Wrapper::add_parameter(const char* parameter, Role role) {
  for (const Parameter& other : parameters) {
    if (std::string(other.name) == parameter)
      throw bad_input("the " + base_.name + " family already has a parameter " + quoted(parameter) +
                      ".\nUse it as it is, or rename that parameter.");
  }
  parameters.push_back({parameter, role});
}

Link Wrapper::link(int parameter, const Frame& frame) const {
  return parameter < base_.size() ? base_.link(parameter, base_frame(frame))
                                  : Family::link(parameter, frame);
}

Units Wrapper::units_of(int place, const Frame& frame) const {
  return place < base_.size() ? base_.units_of(place, base_frame(frame))
                              : Family::units_of(place, frame);
}

std::string Wrapper::link_name(int place) const {
  return place < base_.size() ? base_.link_name(place) : Family::link_name(place);
}

Terms Wrapper::to_law(const Terms& links, const Frame& frame) const {
  return with_head(links, base_.row_of(of_base(links), base_frame(frame)));
}

Terms Wrapper::to_links(const Terms& law, const Frame& frame) const {
  return with_head(law, base_.links_of(of_base(law), base_frame(frame)));
}

std::vector<Component> Wrapper::components_of(const Values& law, const Frame& frame) const {
  return base_.components_of(of_base(law), base_frame(frame));
}

Values Wrapper::in_order(const Values& law, const Values& judge, const Frame& frame) const {
  return with_head(law, base_.in_order(of_base(law), of_base(judge), base_frame(frame)));
}

void Wrapper::confirm(const StripRows& rows, const Frame& frame, bool whole) const {
  if (base_.is_built) base_.confirm(base_rows(rows, frame), base_frame(frame), whole);
}

double Part::inside(double y) const {
  if (std::isinf(y) || (outer_.has_atom && !own_.has_atom && y <= kZeroPlace))
    return std::copysign(kInfinity, y);
  return own_.axis == outer_.axis ? y - law_.shift() : law_.place_of(restore(outer_, y));
}

double Part::outside(double place) const {
  place += law_.shift();
  return own_.axis == outer_.axis ? place : standardise(outer_, restore(own_, place));
}

Bulk Part::outside(const Bulk& bulk) const {
  Bulk moved{outside(bulk.centre), bulk.width, outside(bulk.lowest), outside(bulk.highest),
             bulk.has_atom};
  if (own_.axis == outer_.axis) return moved;
  if (std::isinf(moved.centre)) moved.centre = outside(bulk.centre + bulk.width);
  moved.width = outside(inside(moved.centre) + bulk.width) - moved.centre;
  return moved;
}

std::vector<Bulk> Part::modes() const {
  std::vector<Bulk> modes = distribution().modes();
  for (Bulk& mode : modes) mode = outside(mode);
  return modes;
}

double Part::median() const { return outside(quantile_of(distribution(), -kLogTwo, Tail::lower)); }

Term Part::embedded(Term term) const {
  if (offset_ == 0) return term;
  Term moved(term.value);
  for (int i = law_.size() - 1; i >= 0; --i) {
    moved.part(slope_part(offset_ + i)) = term.slope(i);
    for (int j = 0; j <= i; ++j)
      moved.part(curvature_part(offset_ + i, offset_ + j)) = term.curvature(i, j);
  }
  return moved;
}

Term Part::log_density(double y) const {
  const double place = inside(y);
  const Bulk own = distribution().bulk();
  if (std::isinf(place) || (place < own.lowest && !own.has_atom) || place > own.highest)
    return Term(-kInfinity);
  Term term = distribution().log_density(place);
  if (own_.axis != outer_.axis) {
    const double x = restore(outer_, y);
    term.value += log_jacobian(own_, x) - log_jacobian(outer_, x);
  }
  return std::isnan(term.value) ? Term(-kInfinity) : embedded(std::move(term));
}

Term Part::log_mass(const Interval& range, double width) const {
  const Interval places{inside(range.lower), inside(range.upper)};
  if (own_.axis != outer_.axis || std::isinf(places.lower)) width = places.upper - places.lower;
  return embedded(log_probability(distribution(), places, width));
}

Term log_sum_of(const Terms& terms) {
  const Term& top = *std::max_element(
      terms.begin(), terms.end(), [](const Term& a, const Term& b) { return a.value < b.value; });
  if (!std::isfinite(top.value)) return top;
  Term rest;
  for (const Term& term : terms) {
    if (&term != &top && !(term.value - top.value < -kEndOfLogScale)) rest += exp(term - top);
  }
  return top + log1p(rest);
}

}  // namespace fisherlik

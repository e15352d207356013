#include "model/family_model.h"

#include "base/refusal.h"
#include "base/threads.h"
#include "data/thinning.h"
#include "family/row_batch.h"
#include "model/tangent.h"

namespace fisherlik {
namespace {

std::string range_of(const Link& link) {
  if (link.shape == Link::Shape::logit)
    return "strictly between " + shown(link.offset) + " and " + shown(link.offset + 1);
  if (link.shape == Link::Shape::reciprocal) return "above 0";
  if (link.shape == Link::Shape::log) return "finite and above 0";
  if (link.highest < kInfinity) return "at least " + shown(link.lowest) + " and below 1";
  if (link.lowest == 0) return "finite and at least 0";
  return link.lowest > -kInfinity ? "finite and above " + shown(link.lowest) : "finite";
}

}  // namespace

void check_known(const Family& family, const Known& known, bool in_regression) {
  for (int j = 0; j < family.size(); ++j) {
    if (!known.is_fixed(j)) continue;
    const Link link = family.link(j, family.plain_frame());
    const double coordinate = link.from_user(known[j]);
    const bool open_end =
        coordinate == link.highest || (link.lowest < 0 && coordinate == link.lowest);
    if (std::isfinite(coordinate) && link.allows(coordinate) && !open_end && known[j] != -kInfinity)
      continue;
    throw bad_input("`" + (in_regression ? family.coordinate_name(j) : family.parameters[j].name) +
                    "` must be " + range_of(link) + ", not " + shown(known[j]) +
                    ".\nGive a value in that range.");
  }
}

FamilyModel::FamilyModel(const Family& family, const Known& known,
                         std::shared_ptr<const Evidence> evidence,
                         const std::optional<Observations>& rows)
    : family_(family),
      known_(known),
      evidence_(std::move(evidence)),
      rows_(rows),
      links_(family.size()),
      fixed_links_(family.size()) {
  const Frame& frame = evidence_->frame();
  for (int j = 0; j < family.size(); ++j) {
    Link& link = links_[j] = family.link(j, frame);
    const Role role = family.parameters[j].role;
    if (role == Role::lower_end) link.highest = standardise(frame, evidence_->extremes().lower);
    if (role == Role::upper_end) link.lowest = standardise(frame, evidence_->extremes().upper);
    // A threshold's frame has its zero at the least value.
    if (j == family.threshold()) link.highest = 0;
    link.limited_by_data = is_limited_by_data(role);
    if (known.is_fixed(j)) {
      in_law_coordinates_ =
          in_law_coordinates_ && role == Role::tail_index && j + 1 == family.size();
      fixed_links_[j] = Term(link.from_user(known[j]));
    } else {
      free_.push_back(j);
    }
  }
  box_ = Box(static_cast<Index>(free_.size()));
  for (Index k = 0; k < size(); ++k) {
    box_.lower[k] = larger(links_[free_[k]].lowest, ranges_of(role(k)).searched.lower);
    box_.upper[k] = smaller(links_[free_[k]].highest, ranges_of(role(k)).searched.upper);
  }
}

Index FamilyModel::parameter_at(int place) const {
  const auto found = std::find(free_.begin(), free_.end(), place);
  return found == free_.end() ? -1 : found - free_.begin();
}

Terms FamilyModel::variables(const Vector& point) const {
  Terms terms = fixed_links_;
  for (int k = 0; k < point.size(); ++k) terms[free_[k]] = Term::variable(point[k], k);
  return terms;
}

Terms FamilyModel::law_terms(const Vector& point) const {
  return in_law_coordinates_ ? variables(point)
                             : family_.to_law(variables(point), evidence_->frame());
}

Evaluation FamilyModel::to_evaluation(const Term& term, const Vector& point) const {
  Evaluation result{point, term.value, Vector(size()), Matrix(size(), size())};
  for (int i = 0; i < size(); ++i) {
    result.gradient[i] = term.slope(i);
    for (int j = 0; j < size(); ++j) result.hessian(i, j) = term.curvature(i, j);
  }
  return result;
}

Evaluation FamilyModel::at(const Vector& point) const {
  const Terms law = law_terms(point);
  const Total total = evidence_->log_likelihood(values_of(law));
  Evaluation result =
      to_evaluation(in_law_coordinates_ ? total.sum : compose(total.sum, law), point);
  result.noise = 16 * kEpsilon * (total.magnitude + smaller(evidence_->size(), 1));
  return result;
}

void FamilyModel::confirm_family(const Vector& point, bool whole) const {
  if (!family_.is_built || evidence_->sample() == nullptr) return;
  const Sample few = thinned(*evidence_->sample(), kStripRows / 2);
  const Values& x = few.held.x.empty() ? few.censored.above.x : few.held.x;
  if (x.empty()) return;
  const Frame& frame = evidence_->frame();
  family_.confirm(strip_of(x.data(), std::min(x.size(), kStripRows), law_at(point), frame.trials),
                  frame, whole);
}

bool FamilyModel::kinked(Index coordinate) const {
  return role(coordinate) == Role::cusp ||
         (link(coordinate).limited_by_data && !evidence_->complete());
}

Evaluation FamilyModel::function_of_law(
    const Vector& point, const std::function<Term(const Distribution&)>& function) const {
  const Terms law = law_terms(point);
  Evaluation result = to_evaluation(
      compose(function(*family_.distribution(values_of(law), evidence_->frame())), law), point);
  result.noise = result.usual_noise();
  return result;
}

std::string FamilyModel::name(Index parameter) const {
  return family_.parameters[free_[parameter]].name;
}

Evaluation FamilyModel::link_coordinate(Index parameter, const Vector& point) const {
  const Terms links = in_law_coordinates_ ? family_.to_links(variables(point), evidence_->frame())
                                          : variables(point);
  Evaluation result = to_evaluation(links[free_[parameter]], point);
  result.noise =
      2 * kEpsilon * (abs(result.value) + result.gradient.cwiseAbs().dot(point.cwiseAbs()));
  return result;
}

Vector FamilyModel::point_at(const Vector& link_coordinates) const {
  if (!in_law_coordinates_) return link_coordinates;
  const Values law = values_of(family_.to_law(variables(link_coordinates), evidence_->frame()));
  return Eigen::Map<const Vector>(law.data(), size());
}

Contributions FamilyModel::contributions(const Vector& point) const {
  if (!rows_) throw needs_rows();
  const Frame& frame = evidence_->frame();
  const RowLaw law(family_, law_terms(point), frame);
  const auto count = static_cast<Index>(rows_->size);
  Contributions each{Vector::Zero(count), Matrix::Zero(count, size()), Vector::Zero(count)};
  for (Index i = 0; i < count; ++i) {
    if (i % 256 == 255) check_interrupt();
    const Event event = rows_->event(i);
    if (rows_->judge(event) != Verdict::keep) continue;
    const Term term = law.log_likelihood(*rows_, event);
    each.values[i] = term.value;
    each.weights[i] = event.weight;
    for (Index k = 0; k < size(); ++k) each.scores(i, k) = term.slope(static_cast<int>(k));
  }
  return each;
}

CanonicalMap FamilyModel::canonical_map(const Vector& maximum) const {
  const std::optional<Interval> window = evidence_->common_window();
  if (!window || !family_.has_tangents()) return Model::canonical_map(maximum);
  const auto row_law_at = [this](const Vector& point) {
    return RowLaw(family_, law_terms(point), evidence_->frame());
  };
  const RowLaw best = row_law_at(maximum);
  std::vector<std::pair<Tangent, double>> tangents;
  if (family_.axis() == Axis::count) {
    tangents.emplace_back(Tangent::of_counts(best, *window), 1);
  } else if (family_.reduction != ReductionKind::none && evidence_->complete()) {
    // In an exponential family any values will do.
    const Bulk bulk = best.distribution().bulk();
    for (const double widths : {0.3, 1.0}) {
      tangents.emplace_back(
          Tangent::of_value(best, bulk.centre + widths * smaller(bulk.width, 2 + abs(bulk.centre)),
                            *window),
          1);
    }
  } else if (!rows_) {
    return Model::canonical_map(maximum);
  } else {
    for (std::size_t i = 0; i < rows_->size; ++i) {
      check_interrupt();
      const Event event = rows_->event(i);
      if (rows_->judge(event) == Verdict::keep)
        tangents.emplace_back(Tangent::of_value(best, best.place_of(event.lower), *window),
                              event.weight);
    }
  }
  return [this, row_law_at, tangents = std::move(tangents)](const Vector& point) {
    const RowLaw law = row_law_at(point);
    Canonical sum{Vector::Zero(size()), Matrix::Zero(size(), size())};
    for (const auto& [tangent, weight] : tangents) {
      const Terms terms = tangent.at(law);
      for (Index j = 0; j < size(); ++j) {
        sum.value[j] += weight * terms[j].value;
        for (Index k = 0; k < size(); ++k)
          sum.jacobian(j, k) += weight * terms[j].slope(static_cast<int>(k));
      }
    }
    return sum;
  };
}

double FamilyModel::drop_equivariant(Vector& link_coordinates) const {
  const Index location = parameter_at(family_.main);
  const Index scale = parameter_at(family_.spread);
  if (family_.axis() != Axis::linear || !family_.main_moves || !evidence_->complete() ||
      location < 0 || scale < 0)
    return 0;
  link_coordinates[location] = 0;
  return -std::exchange(link_coordinates[scale], 0);
}

Matrix FamilyModel::expected_information(const Vector& point) const {
  const Terms law = law_terms(point);
  return to_evaluation(compose(evidence_->expected_information(values_of(law)), law), point)
      .hessian;
}

}  // namespace fisherlik

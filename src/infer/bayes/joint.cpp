#include "infer/bayes/joint.h"

#include <random>

#include "fit/errors.h"
#include "model/user_model.h"

namespace fisherlik {
namespace {

using Shape = Link::Shape;

double or_impossible(double log_density) {
  return log_density < kInfinity ? log_density : -kInfinity;
}

// A link for the same parameter that has every coordinate in range.
Link unbounded(const Link& link, double inside) {
  if (link.shape == Shape::minus_log || link.shape == Shape::log_odds) return {};
  if (link.shape == Shape::reciprocal) return {Shape::log};
  if (std::isinf(link.lowest) && std::isinf(link.highest)) return link;
  const double one = link.to_user(link.lowest);
  const double other = link.to_user(link.highest);
  return link_between(smaller(one, other), false, larger(one, other), false, inside);
}

}  // namespace

Vector Chart::values_at(const Vector& coordinates) const {
  Vector values(size());
  for (Index j = 0; j < size(); ++j) values[j] = links[j].to_user(coordinates[j]);
  return values;
}

double Chart::log_jacobian(const Vector& coordinates) const {
  double total = 0;
  for (Index j = 0; j < size(); ++j) total += log_slope(links[j], coordinates[j]);
  return total;
}

void Chart::find_support(const JointLogDensity& log_density) {
  std::minstd_rand generator;
  const auto uniform = [&] { return static_cast<double>(generator()) / std::minstd_rand::max(); };
  Vector trial = centre;
  for (int attempt = 1; log_density(trial) == -kInfinity; ++attempt) {
    if (attempt > 20000) throw prior_is_zero();
    for (Index j = 0; j < size(); ++j) {
      trial[j] =
          centre[j] + widths[j] * (2 * uniform() - 1) * exp(uniform() * (1 + attempt / 1000.0));
    }
  }
  centre = trial;
}

Joint::Joint(const Model& model, const Vector& maximum, Prior prior)
    : model_(model),
      maximum_(model.at(maximum)),
      prior_(std::move(prior)),
      at_maximum_(model.linearised_links(maximum)),
      log_volume_(log_abs_determinant(at_maximum_.jacobian)) {
  for (Index j = 0; j < model.size(); ++j) links_.push_back(model.link(j));
}

Vector Joint::link_coordinates(const Vector& point) const {
  return model_.has_linear_links() ? times(at_maximum_.jacobian, point)
                                   : model_.linearised_links(point).coordinates;
}

double Joint::log_volume(const Vector& point) const {
  return model_.has_linear_links() ? log_volume_
                                   : log_abs_determinant(model_.linearised_links(point).jacobian);
}

Chart Joint::chart(bool for_prior) const {
  Chart chart{{}, Vector(model_.size()), Vector(model_.size())};
  const Evaluation shape = model_.creased() ? model_.softened(maximum_.point, 0.1) : maximum_;
  for (Index j = 0; j < model_.size(); ++j) {
    Link link = links_[j];
    if (for_prior && link.limited_by_data) link = {link.shape, link.offset, link.factor};
    double width = Errors(model_, shape).of(at_maximum_.jacobian.row(j)).norm();
    if (!(width > 0 && width < kInfinity))
      width = smaller(1 / (abs(shape.gradient[j]) + sqrt(abs(shape.hessian(j, j)))), 1);
    const double margin = smaller(width, (link.highest - link.lowest) / 4);
    const double inside =
        std::clamp(at_maximum_.coordinates[j], link.lowest + margin, link.highest - margin);
    chart.links.push_back(unbounded(link, link.to_user(inside)));
    chart.logs.push_back(link.shape != Shape::identity || chart.links[j].shape != Shape::identity);
    const bool same = std::isinf(link.lowest) && std::isinf(link.highest);
    chart.centre[j] = same ? inside : chart.links[j].from_user(link.to_user(inside));
    chart.widths[j] =
        same ? width
             : smaller(width * abs(link.slope(inside) / chart.links[j].slope(chart.centre[j])), 1);
  }
  return chart;
}

double Joint::drop_at(const Vector& point) const {
  if (!point.allFinite()) return -kInfinity;
  return model_.drop_to(maximum_, point);
}

double Joint::log_prior(const Vector& link_coordinates, bool matters) const {
  if (prior_.kind == Prior::Kind::jeffreys) {
    Vector reduced = link_coordinates;
    const double factor = model_.drop_equivariant(reduced);
    if (last_reduced_.size() == 0 || reduced != last_reduced_) {
      const Vector point = model_.point_at(reduced);
      last_jeffreys_ =
          log_abs_determinant(model_.expected_information(point)) / 2 - log_volume(point);
      last_reduced_ = reduced;
    }
    return factor + last_jeffreys_;
  }
  Vector values(link_coordinates.size());
  double total = 0;
  for (Index j = 0; j < values.size(); ++j) {
    values[j] = links_[j].to_user(link_coordinates[j]);
    total += log(abs(links_[j].slope(link_coordinates[j])));
  }
  return values.allFinite() ? total + prior_.log_density(values, matters) : -kInfinity;
}

double Joint::on_chart(const Chart& chart, const Vector& coordinates) const {
  Vector linked = coordinates;
  double stretch = 0;
  for (Index j = 0; j < linked.size(); ++j) {
    if (std::isinf(links_[j].lowest) && std::isinf(links_[j].highest)) continue;
    linked[j] = links_[j].from_user(chart.links[j].to_user(coordinates[j]));
    if (!links_[j].allows(linked[j])) return -kInfinity;
    stretch += log_slope(chart.links[j], coordinates[j]) - log(abs(links_[j].slope(linked[j])));
  }
  const double drop = drop_at(model_.point_at(linked));
  // Jeffreys's prior is dear, and too gentle to matter this far down.
  const double floor = prior_.kind == Prior::Kind::jeffreys ? -150 : -kInfinity;
  return drop > floor ? or_impossible(drop + stretch + log_prior(linked, true)) : -kInfinity;
}

double Joint::prior_at_point(const Vector& point, bool matters) const {
  if (!model_.box().contains(point)) return -kInfinity;
  return or_impossible(log_prior(link_coordinates(point), matters) + log_volume(point));
}

double Joint::at_point(const Vector& point) const {
  const double drop = model_.box().contains(point) ? drop_at(point) : -kInfinity;
  return drop > -kInfinity ? drop + prior_at_point(point, true) : drop;
}

Vector Joint::values_at_point(const Vector& point) const {
  Vector values = link_coordinates(point);
  for (Index j = 0; j < values.size(); ++j) values[j] = links_[j].to_user(values[j]);
  return values;
}

}  // namespace fisherlik

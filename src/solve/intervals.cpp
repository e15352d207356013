#include "solve/intervals.h"

#include "math/threads.h"
#include "solve/trust_region.h"

namespace fisherlik {
namespace {

// A log or logit coordinate this large is the end of its parameter's range, to any double.
constexpr double kEndOfLogScale = 690;

// The link coordinates of a row, with stand-ins for infinite ones. None if it is out of range.
std::optional<Vector> coordinates_of(const std::vector<Link>& links, const Matrix& values,
                                     Index row) {
  Vector coordinates(values.cols());
  for (Index k = 0; k < values.cols(); ++k) {
    const double coordinate = links[k].from_user(values(row, k));
    if (!links[k].allows(coordinate)) return std::nullopt;
    coordinates[k] =
        std::isinf(coordinate) ? std::copysign(kEndOfLogScale, coordinate) : coordinate;
  }
  return coordinates;
}

bool has_stand_in(const Vector& coordinates) {
  return (coordinates.array().abs() == kEndOfLogScale).any();
}

// At a stand-in for an infinite coordinate, a likelihood that is still falling ends at zero.
double drop_to(const Evaluation& maximum, const Evaluation& at, const Vector& coordinates) {
  if (std::isnan(at.value) || (has_stand_in(coordinates) && at.gradient.norm() > 1e-6))
    return -kInfinity;
  return at.finite() ? rise(maximum, at) : at.value - maximum.value;
}

Vector evaluated_drops(const Model& model, const Evaluation& maximum,
                       const std::vector<Index>& parameters, const std::vector<Link>& links,
                       const Matrix& values) {
  constexpr Index block_rows = 64;
  Vector drops = Vector::Constant(values.rows(), -kInfinity);
  const auto fill = [&](std::size_t block) {
    Vector ordered(model.size());
    const Index first = static_cast<Index>(block) * block_rows;
    for (Index row = first; row < std::min(values.rows(), first + block_rows); ++row) {
      const std::optional<Vector> wanted = coordinates_of(links, values, row);
      if (!wanted) continue;
      for (Index k = 0; k < model.size(); ++k) ordered[parameters[k]] = (*wanted)[k];
      drops[row] = drop_to(maximum, model.at(model.point_at(ordered)), *wanted);
    }
  };
  const std::size_t blocks = block_count(values.rows(), block_rows);
  for_each_block(blocks, model.thread_safe() ? 16 : blocks + 1, fill);
  return drops;
}

Vector profiled_drops(const Model& model, Profile& profile, const std::vector<Index>& parameters,
                      const std::vector<Link>& links, const Matrix& values) {
  std::vector<LinkCoordinate> coordinates;
  std::vector<const Smooth*> targets;
  coordinates.reserve(parameters.size());
  targets.reserve(parameters.size());
  for (const Index parameter : parameters)
    targets.push_back(&coordinates.emplace_back(model, parameter));
  Evaluation last = profile.maximum();
  Vector drops = Vector::Constant(values.rows(), -kInfinity);
  for (Index row = 0; row < values.rows(); ++row) {
    const std::optional<Vector> wanted = coordinates_of(links, values, row);
    if (!wanted) continue;
    std::optional<Evaluation> best = profile.best_at(targets, *wanted, last);
    if (!best) best = profile.best_at(targets, *wanted, profile.maximum());
    if (best) drops[row] = drop_to(profile.maximum(), *best, *wanted);
    if (has_stand_in(*wanted)) continue;
    if (best) {
      last = *best;
    } else {
      drops[row] = kNaN;
    }
  }
  return drops;
}

}  // namespace

Profile::Statistic statistic_for(IntervalKind kind, const Model& model, const Profile& profile) {
  if (kind == IntervalKind::profile) return profile.likelihood_root();
  return [&model](const Evaluation& at) {
    Evaluation expected = at;
    expected.hessian = -model.expected_information(at.point);
    const double decrement = LocalModel(expected, model.box()).decrement;
    return std::isfinite(decrement) ? decrement : kNaN;
  };
}

std::array<double, 2> parameter_limits(const Model& model, Profile& profile, Index parameter,
                                       double estimate, double goal, IntervalKind kind) {
  const Link link = model.link(parameter);
  const LinkCoordinate target(model, parameter);
  const Profile::Statistic statistic = statistic_for(kind, model, profile);
  const bool logged = link.shape == Link::Shape::log || link.shape == Link::Shape::logit;
  std::array<double, 2> limits{};
  for (const double direction : {-1.0, 1.0}) {
    const double end = link.to_user(direction < 0 ? link.lowest : link.highest);
    double& limit = limits[(direction < 0) == link.increasing() ? 0 : 1];
    limit = end;
    if (estimate == end) continue;
    const double bound =
        direction < 0 ? model.box().lower[parameter] : model.box().upper[parameter];
    const double room = abs(bound - target.at(profile.maximum().point).value);
    const double found = profile.limit(target, direction, goal, statistic,
                                       smaller(room, logged ? kEndOfLogScale : 1e100));
    if (!std::isinf(found)) limit = link.to_user(found);
  }
  // The estimate may be a closed form, which the link would round differently.
  return {smaller(estimate, limits[0]), larger(estimate, limits[1])};
}

Vector relative_log_likelihoods(const Model& model, Profile& profile,
                                const std::vector<Index>& parameters, const Matrix& values) {
  std::vector<Link> links;
  links.reserve(parameters.size());
  for (const Index parameter : parameters) links.push_back(model.link(parameter));
  return values.cols() == model.size()
             ? evaluated_drops(model, profile.maximum(), parameters, links, values)
             : profiled_drops(model, profile, parameters, links, values);
}

}  // namespace fisherlik

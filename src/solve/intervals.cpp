#include "solve/intervals.h"

#include "math/threads.h"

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

// At a stand-in for an infinite coordinate, a likelihood that is still falling ends at zero.
double drop_to(const Evaluation& maximum, const Evaluation& at, bool stand_in) {
  if (std::isnan(at.value) || (stand_in && at.gradient.norm() > 1e-6)) return -kInfinity;
  return at.finite() ? rise(maximum, at) : at.value - maximum.value;
}

}  // namespace

Profile::Statistic statistic_for(IntervalKind kind, const Model& model, const Profile& profile) {
  if (kind == IntervalKind::profile) return profile.likelihood_root();
  return [&model](const Evaluation& at) {
    const std::optional<Matrix> root = whitener(model.expected_information(at.point));
    return root ? transpose_times(*root, at.gradient).norm() : kNaN;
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
    const double found =
        profile.limit(target, direction, goal, statistic, logged ? kEndOfLogScale : 1e100);
    const double bound = direction < 0 ? link.lowest : link.highest;
    if (!(direction * (found - bound) >
          -4 * kEpsilon * abs(target.at(profile.maximum().point).value))) {
      limit = std::isinf(found) ? end : link.to_user(found);
    }
  }
  return limits;
}

Vector relative_log_likelihoods(const Model& model, Profile& profile,
                                const std::vector<Index>& parameters, const Matrix& values) {
  std::vector<Link> links;
  std::vector<LinkCoordinate> coordinates;
  std::vector<const Smooth*> targets;
  coordinates.reserve(parameters.size());
  for (const Index parameter : parameters) {
    links.push_back(model.link(parameter));
    targets.push_back(&coordinates.emplace_back(model, parameter));
  }
  const Evaluation& maximum = profile.maximum();
  Evaluation last = maximum;
  Vector drops = Vector::Constant(values.rows(), -kInfinity);
  Vector ordered(model.size());
  for (Index row = 0; row < values.rows(); ++row) {
    if (row % 16 == 0) check_interrupt();
    const std::optional<Vector> wanted = coordinates_of(links, values, row);
    if (!wanted) continue;
    const bool stand_in = (wanted->array().abs() == kEndOfLogScale).any();
    if (values.cols() == model.size()) {
      for (Index k = 0; k < model.size(); ++k) ordered[parameters[k]] = (*wanted)[k];
      drops[row] = drop_to(maximum, model.at(model.point_at(ordered)), stand_in);
      continue;
    }
    std::optional<Evaluation> best = profile.best_at(targets, *wanted, last);
    if (!best) best = profile.best_at(targets, *wanted, maximum);
    if (best) {
      drops[row] = drop_to(maximum, *best, stand_in);
      if (!stand_in) last = *best;
    } else if (!stand_in) {
      drops[row] = kNaN;
    }
  }
  return drops;
}

}  // namespace fisherlik

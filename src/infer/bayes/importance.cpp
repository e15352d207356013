#include "infer/bayes/importance.h"

#include "base/threads.h"
#include "infer/bayes/nested.h"
#include "math/rmath.h"
#include "optim/differences.h"
#include "optim/newton.h"

namespace fisherlik {
namespace {

// A multivariate t distribution. `root` is triangular, and times its transpose is the scale matrix.
struct Proposal {
  Vector centre;
  Matrix root;
};

Vector normalised(const Vector& log_weights, double power) {
  const Vector weights = ((log_weights.array() - log_weights.maxCoeff()) * power).exp();
  return weights / weights.sum();
}

Weighted draw_from(const Proposal& proposal, const JointLogDensity& log_density, Index count,
                   Vector& log_weights) {
  const Index size = proposal.centre.size();
  const auto dimension = static_cast<double>(size);
  const double df = size > kMostNested ? 3 + dimension : 4;
  const double log_peak = log_gamma((df + dimension) / 2) - log_gamma(df / 2) -
                          dimension * log(df * kPi) / 2 - log_abs_determinant(proposal.root);
  Weighted sample{Matrix(count, size), {}};
  log_weights.resize(count);
  Progress progress("Sampling", count);
  Vector standard(size);
  for (Index i = 0; i < count; ++i) {
    progress.reach(i);
    // Pairs on opposite sides cancel most of the error in a mean.
    if (i % 2 == 0)
      standard = Vector::NullaryExpr(size, [] { return draw_normal(); }) *
                 sqrt(df / 2 / draw_gamma(df / 2));
    standard = -standard;
    const Vector at = proposal.centre + times(proposal.root, standard);
    sample.draws.row(i) = at;
    log_weights[i] =
        log_density(at) - log_peak + (df + dimension) / 2 * log1p(standard.squaredNorm() / df);
  }
  sample.weights = normalised(log_weights, 1);
  sample.log_mass =
      log_weights.maxCoeff() - log(sample.weights.maxCoeff() * static_cast<double>(count));
  return sample;
}

// Matches the moments of the weighted draws, with the weights flattened until enough of them count.
void adapt(Proposal& proposal, const Matrix& draws, const Vector& log_weights) {
  const Index size = draws.cols();
  Vector weights = normalised(log_weights, 1);
  for (int halving = 1;
       halving < 30 && weights.squaredNorm() * static_cast<double>(100 + 20 * size) > 1;
       ++halving) {
    weights = normalised(log_weights, std::ldexp(1, -halving));
  }
  const Vector centre = transpose_times(draws, weights);
  const Matrix spread = weights.cwiseSqrt().asDiagonal() * (draws.rowwise() - centre.transpose());
  if (const std::optional<Matrix> whitening = whitener(spread.transpose().lazyProduct(spread))) {
    proposal = {centre, inverse(*whitening).transpose()};
  }
}

Weighted sample_from(Proposal proposal, const JointLogDensity& log_density, Index count) {
  const Index trial = 2000 + 100 * proposal.centre.size();
  Vector log_weights;
  for (int round = 0; round < 8; ++round) {
    const Weighted sample = draw_from(proposal, log_density, trial, log_weights);
    if (sample.effective_size() > 0.6 * static_cast<double>(trial)) break;
    if (std::isfinite(sample.log_mass)) {
      adapt(proposal, sample.draws, log_weights);
    } else {
      proposal.root *= 4;
    }
  }
  return draw_from(proposal, log_density, count, log_weights);
}

// A prior, which can only be called, with the log-likelihood if there is one. Its coordinates are
// those in which `around` is standard.
class Standardised : public Objective {
 public:
  Standardised(const Proposal& around, const JointLogDensity& log_prior, const Model* model)
      : around_(around),
        model_(model),
        box_(around.centre.size()),
        prior_([this, log_prior](const Vector& at) { return log_prior(place(at)); }, box_,
               Vector::Zero(around.centre.size()), Vector::Constant(around.centre.size(), 0.25)) {}

  const Box& box() const override { return box_; }

  Evaluation at(const Vector& point) const override {
    Evaluation total = prior_.at(point);
    if (model_ == nullptr || !total.finite()) return total;
    const Evaluation data = model_->softened(place(point), 0.3);
    if (!data.finite()) return {point};
    return {point, total.value + data.value,
            total.gradient + transpose_times(around_.root, data.gradient),
            total.hessian + congruent(data.hessian, around_.root), total.noise + data.noise};
  }

  // The Laplace approximation, or `around` if no peak is found.
  Proposal laplace() const {
    const Solution found = maximise(*this, Vector::Zero(around_.centre.size()), {1e-2, 40});
    const std::optional<Matrix> whitening =
        found.stop == Stop::converged ? whitener(-found.at.hessian) : std::nullopt;
    return whitening ? Proposal{place(found.at.point), product(around_.root, *whitening)} : around_;
  }

 private:
  Vector place(const Vector& point) const { return around_.centre + times(around_.root, point); }

  Proposal around_;
  const Model* model_;
  Box box_;
  Differenced prior_;
};

double along(const JointLogDensity& log_density, Vector at, Index j, double value) {
  at[j] = value;
  return log_density(at);
}

// Whether a move in all the coordinates changes the log density by the sum of the separate moves.
bool factorises(const JointLogDensity& log_density, const Chart& chart) {
  const double base = log_density(chart.centre);
  for (int trial = 0; trial < 60; ++trial) {
    Vector moved = chart.centre;
    double separate = base;
    for (Index j = 0; j < chart.size(); ++j) {
      moved[j] += draw_normal() * (trial % 2 == 0 ? chart.widths[j] : 1) * (1 + trial / 20.0);
      separate += along(log_density, chart.centre, j, moved[j]) - base;
    }
    const double together = log_density(moved);
    if (together != separate && !(abs(together - separate) <
                                  1e-9 * (1 + abs(base) + smaller(abs(together), abs(separate)))))
      return false;
  }
  return true;
}

}  // namespace

std::optional<Index> unconfined(const JointLogDensity& log_density, const Chart& chart) {
  const double top = log_density(chart.centre);
  for (Index j = chart.size() - 1; j >= 0; --j) {
    for (const double way : {-1.0, 1.0}) {
      const auto height = [&](double distance) {
        return along(log_density, chart.centre, j, chart.centre[j] + way * distance);
      };
      // A coefficient may itself be a log, and then it cannot go far.
      const double far = 1e9 * chart.widths[j];
      const bool reaches_far = !chart.logged(j) && height(far) > -kInfinity;
      const double end = height(reaches_far ? far : 60);
      const double fall = reaches_far ? height(far / 10) - end - log(10) : height(50) - end;
      const bool wall = !chart.logged(j) && !reaches_far && height(250) == -kInfinity;
      if (end > top - 1e8 && fall < (chart.logged(j) || reaches_far ? 1e-3 : 1e-9) && !wall)
        return j;
    }
  }
  return std::nullopt;
}

Weighted sample_posterior(const Joint& joint, Index count) {
  const Model& model = joint.model();
  const Evaluation shape = model.softened(joint.maximum().point, 0.3);
  Matrix information = -shape.hessian;
  Proposal start{joint.maximum().point, {}};
  for (Index j = 0; j < model.size(); ++j) {
    const bool low = start.centre[j] <= model.box().lower[j];
    if (!low && start.centre[j] < model.box().upper[j] && !model.kinked(j)) continue;
    // On a bound or a kink the slope sets the width.
    const double firmness = abs(information(j, j)) + shape.gradient[j] * shape.gradient[j] + 1;
    information.row(j).setZero();
    information.col(j).setZero();
    information(j, j) = firmness;
    if (!model.kinked(j)) start.centre[j] += (low ? 1 : -1) / sqrt(firmness);
  }
  start.root = whitener(information)
                   .value_or(Matrix(
                       information.diagonal().cwiseAbs().cwiseSqrt().cwiseInverse().asDiagonal()));
  if (joint.prior().kind == Prior::Kind::given) {
    start =
        Standardised(
            start, [&](const Vector& point) { return joint.prior_at_point(point, false); }, &model)
            .laplace();
  }
  Weighted sample = sample_from(
      start, [&](const Vector& point) { return joint.at_point(point); }, count);
  if (!std::isfinite(sample.log_mass)) throw prior_is_zero();
  for (Index i = 0; i < count; ++i)
    sample.draws.row(i) = joint.values_at_point(sample.draws.row(i));
  sample.log_mass += joint.maximum().value + model.constant();
  return sample;
}

double log_prior_mass(const Joint& joint) {
  if (joint.prior().kind == Prior::Kind::jeffreys) return kInfinity;
  Chart chart = joint.chart(true);
  const JointLogDensity log_density = [&](const Vector& at) {
    const Vector values = chart.values_at(at);
    const double height = values.allFinite()
                              ? joint.prior().log_density(values, false) + chart.log_jacobian(at)
                              : kNaN;
    return height < kInfinity ? height : -kInfinity;
  };
  chart.find_support(log_density);
  if (factorises(log_density, chart)) {
    const double base = log_density(chart.centre);
    double total = base;
    for (Index j = 0; j < chart.size() && total < kInfinity; ++j) {
      const auto slice = [&](double value) {
        return along(log_density, chart.centre, j, value) - base;
      };
      total += tabulate_density(slice, territory_of(chart.links[j], chart.centre[j],
                                                    smaller(chart.widths[j], 1)))
                   .log_mass;
    }
    return total;
  }
  if (chart.size() <= kMostNested) return log_nested_mass(log_density, chart);
  if (unconfined(log_density, chart)) return kInfinity;
  const Proposal start =
      Standardised({chart.centre, chart.widths.asDiagonal()}, log_density, nullptr).laplace();
  const Weighted sample = sample_from(start, log_density, 40000);
  return sample.effective_size() > 1000 ? sample.log_mass : kNaN;
}

}  // namespace fisherlik

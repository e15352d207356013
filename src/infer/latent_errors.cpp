#include "infer/latent_errors.h"

#include "fit/errors.h"

namespace fisherlik {
namespace {

// Of the rows' combination of the latent variables. NaN if the pattern lacks a pair of them.
double variance_within(const LatentStructure& structure, const Vector& covariance,
                       const Slopes::Row& row) {
  double sum = 0;
  for (int i = 0; i < row.size; ++i) {
    for (int j = 0; j < row.size; ++j) {
      const Index position = structure.position(row.inputs[i], row.inputs[j]);
      if (position < 0) return kNaN;
      sum += row[i] * row[j] * covariance[position];
    }
  }
  return sum;
}

double combined(const Slopes::Row& row, const Eigen::Ref<const Vector>& values) {
  double sum = 0;
  for (int k = 0; k < row.size; ++k) sum += row[k] * values[row.inputs[k]];
  return sum;
}

}  // namespace

// Kass and Steffey's approximation.
LatentErrors latent_errors(const LatentModel& model, const Vector& maximum, const Graph& functions,
                           bool with_covariances) {
  const Errors errors(model, model.curvature_at(maximum));
  const LatentMode mode = model.mode_of_fit(maximum);
  const Vector units = model.slopes_at(maximum);
  const Matrix motion = mode.motion() * units.asDiagonal();
  const Vector covariance = mode.factor.selected_inverse();

  Replay replay(functions, false);
  replay.run(true);
  Slopes direct(replay, kParameters, true);
  Slopes latent(replay, kLatent, true);
  direct.compute(units);
  latent.compute(Vector::Ones(mode.latent.size()));
  Matrix gradients = scores_of(direct);
  const Span terms = functions.result();
  LatentErrors result{Matrix(terms.size, errors.local().gradient.size()),
                      Matrix(terms.size, with_covariances ? terms.size : 1)};
  for (Slot term = 0; term < terms.size; ++term) {
    check_interrupt();
    const Slopes::Row row = latent.row(terms[term]);
    for (Index k = 0; k < motion.cols(); ++k) gradients(term, k) += combined(row, motion.col(k));
    result.of_estimates.row(term) = errors.of(gradients.row(term));
    result.of_latent(term, 0) =
        with_covariances ? kNaN : variance_within(mode.joint->structure(), covariance, row);
    if (!std::isnan(result.of_latent(term, 0))) continue;
    Vector spread = Vector::Zero(mode.latent.size());
    for (int k = 0; k < row.size; ++k) spread[row.inputs[k]] = row[k];
    spread = mode.solve(spread);
    for (Slot other = 0; other < result.of_latent.cols(); ++other)
      result.of_latent(term, other) =
          combined(with_covariances ? latent.row(terms[other]) : row, spread);
  }
  return result;
}

}  // namespace fisherlik

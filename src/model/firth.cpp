#include "model/firth.h"

namespace fisherlik {

// With W'IW = 1 and u = W'z, a row's leverage is v |u|^2, where v is its variance. The columns of
// the result hold the sums of v' |u|^2 u, of v'' |u|^2 u u', and of v' u[k] u u' for each k.
Matrix firth_moments(const RegressionModel& model, const Vector& point, const Matrix& whitening) {
  if (model.elsewhere()) return model.elsewhere()(model, Question::firth, point, whitening);
  const Index size = model.size();
  const Index columns = 1 + size + size * size;
  const Predictors& predictors = model.predictors();
  const StripAlgebra& algebra = predictors.algebra();
  return sum_over_strips(model.strips(), size * columns, [&](std::size_t first, std::size_t last) {
    using PerRow = Eigen::Array<double, kStripRows, 1>;
    Matrix sums = Matrix::Zero(size, columns);
    Matrix whitened(kStripRows, size);
    const StripColumns u{whitened.data(), static_cast<std::size_t>(size)};
    Workspace work;
    for (std::size_t strip = first; strip < last; ++strip) {
      predictors.place(point, model.strips().index(strip), work);
      for (Index k = 0; k < size; ++k)
        algebra.combine(work.columns[0], whitening.col(k).data(), whitened.col(k).data());
      PerRow slope = PerRow::Zero();
      PerRow bend = PerRow::Zero();
      for (Index i = 0; i < static_cast<Index>(work.rows.size); ++i) {
        const double heads = sigmoid(work.rows.coordinates[0][i]);
        const double tails = sigmoid(-work.rows.coordinates[0][i]);
        const std::size_t row = work.first_row + i;
        const double variance =
            model.response().weight(row) * model.response().trials(row) * heads * tails;
        slope[i] = variance * (tails - heads);
        bend[i] = variance * (1 - 6 * heads * tails);
      }
      const PerRow squares = whitened.rowwise().squaredNorm();
      algebra.add_sums(u, PerRow(slope * squares).data(), sums.data());
      algebra.add_products(u, PerRow(bend * squares).data(), u, false, sums.col(1).data(), size);
      for (Index k = 0; k < size; ++k) {
        algebra.add_products(u, PerRow(slope * whitened.col(k).array()).data(), u, true,
                             sums.col(1 + size * (k + 1)).data(), size);
      }
    }
    return sums;
  });
}

Evaluation with_firth_penalty(const RegressionModel& model, Evaluation plain) {
  const Index size = model.size();
  const std::optional<Matrix> whitening = whitener(-plain.hessian);
  if (!whitening) return {plain.point};
  const Matrix moments = firth_moments(model, plain.point, *whitening);
  // Each column is now the information's derivative along one whitened axis, laid out flat.
  Matrix slopes(size * size, size);
  for (Index k = 0; k < size; ++k) {
    Eigen::Map<Matrix>(slopes.col(k).data(), size, size) =
        moments.middleCols(1 + size * (k + 1), size).selfadjointView<Eigen::Lower>();
  }
  const Matrix back = inverse(*whitening);
  const Matrix curvature = moments.middleCols(1, size) - slopes.transpose().lazyProduct(slopes);
  const Eigen::ArrayXd logs = whitening->diagonal().array().log();
  plain.noise +=
      16 * kEpsilon *
      (logs.abs().sum() - plain.hessian.diagonal().dot(whitening->rowwise().squaredNorm()));
  plain.value -= logs.sum();
  plain.gradient += transpose_times(back, moments.col(0)) / 2;
  plain.hessian += congruent(curvature, back) / 2;
  return plain;
}

}  // namespace fisherlik

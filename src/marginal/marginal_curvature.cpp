// The Hessian of Laplace's approximation, by differences or as a guess, and the motion of the mode.
#include "marginal/marginal_model.h"

namespace fisherlik {
namespace {

// Shares of a coordinate's scale. They leave a Hessian of five digits, or of eight.
constexpr double kForwardStep = 3e-6;
constexpr double kCentralStep = 1e-4;
constexpr double kStepsOfReuse = 10;
constexpr std::size_t kRowsWorthThreads = 2000;
// Rounding in a serial correlation's slope, times the square of what it lacks of 1, needs this
// step.
constexpr double kSerialRounding = 1e-13;

}  // namespace

Vector MarginalModel::scales(const Vector& point, const Mode& mode,
                             const Matrix& fixed_hessian) const {
  const double rows = fixed().response().size();
  Vector result(size());
  result.head(fixed().size()) = (rows / fixed_hessian.diagonal().array().abs()).sqrt().min(1);
  EffectStrip strip(fixed(), effects(), point);
  StripTerms terms = fixed().predictors().blank_terms();
  strip.load(0, mode.effects);
  strip.observe(terms);
  for (const EffectTerm& term : effects().terms()) {
    const double information =
        Eigen::Map<const Vector>(terms[curvature_part(term.place(), term.place())],
                                 static_cast<Index>(strip.size()))
            .cwiseAbs()
            .mean();
    // The spread at which a level's rows say as much as its prior.
    const double even = smaller(sqrt(static_cast<double>(term.formula().levels) /
                                     (information * static_cast<double>(fixed().strips().rows))),
                                1);
    for (Index row = 0; term.size() > 0 && row < (term.has_matrix() ? term.width() : 1); ++row) {
      for (Index column = 0; column <= row; ++column)
        result[term.coordinate(row, column)] = larger(abs(point[term.coordinate(row, row)]), even);
    }
    if (term.structure() != Structure::serial) continue;
    const double room = 1 - abs(point[term.first_coordinate + 1]);
    result[term.first_coordinate + 1] =
        smaller(room + kSerialRounding / kForwardStep / (room * room), room / (3 * kCentralStep));
  }
  return result;
}

// Laplace's gradient is exact. Its Hessian is too, in coordinates that the volume does not depend
// on.
Evaluation MarginalModel::by_differences(const Vector& point, bool central) const {
  if (!central && recent_.finite() &&
      ((point - recent_.point).cwiseAbs().array() < recent_reach_.array()).all())
    return recent_;
  std::optional<Mode> mode = std::exchange(last_mode_, std::nullopt);
  Evaluation here = mode && last_slope_.point == point
                        ? last_slope_
                        : slope_from(point, starts_, kModeForLaplace, &mode);
  if (!here.finite() || !mode) return {point};
  const Index exact = integration_ == Integration::none && !restricted_ ? fixed().size()
                      : integration_ == Integration::closed || restricted_
                          ? fixed().predictors().main().width()
                          : 0;
  Matrix motion;
  const Matrix known = laplace_.fixed_hessian(
      point, *mode, exact < fixed().size() && !laplace_.is_exact() ? &motion : nullptr);
  const double least_step = sqrt(here.noise / fixed().response().size());
  const Vector steps = scales(point, *mode, known) * larger(central ? kCentralStep : kForwardStep,
                                                            smaller(least_step, kCentralStep));
  Matrix columns(size(), size() - exact);
  for_each_block(columns.cols(), fixed().strips().rows < kRowsWorthThreads ? size() + 1 : 2,
                 [&](std::size_t column) {
                   const Index k = exact + static_cast<Index>(column);
                   const auto beside = [&](double way) {
                     Starts starts{mode->effects, starts_.restricted, point};
                     if (k < motion.cols()) starts.joint += way * steps[k] * motion.col(k);
                     const Vector moved = point + Vector::Unit(size(), k) * (way * steps[k]);
                     Evaluation found = box_.contains(moved)
                                            ? slope_from(moved, starts, kModeForLaplace)
                                            : Evaluation{};
                     return found.finite() ? found : here;
                   };
                   const Evaluation above = beside(1);
                   const Evaluation beneath = central || above.point == point ? beside(-1) : here;
                   columns.col(k - exact) =
                       (above.gradient - beneath.gradient) / (above.point[k] - beneath.point[k]);
                 });
  here.hessian.resize(size(), size());
  here.hessian.topLeftCorner(exact, exact) = known.topLeftCorner(exact, exact);
  here.hessian.rightCols(columns.cols()) = columns;
  here.hessian.bottomLeftCorner(columns.cols(), exact) = columns.topRows(exact).transpose();
  here.hessian = Matrix(here.hessian + here.hessian.transpose()) / 2;
  if (columns.cols() == 0) return here;
  recent_ = here;
  recent_reach_ = steps * (central ? 1 : kStepsOfReuse);
  return here;
}

// A loading's information is that in a Normal sample of effects, each counted by the share of it
// that the data determine.
Evaluation MarginalModel::rough_at(const Vector& point) const {
  std::optional<Mode> mode;
  Evaluation here = slope_from(inside_ends(point), starts_, kModeForSecants, &mode);
  if (!here.finite() || !mode) return {point};
  here.hessian.setZero(size(), size());
  here.hessian.topLeftCorner(fixed().size(), fixed().size()) =
      laplace_.fixed_hessian(here.point, *mode);
  for (const EffectTerm& term : effects().terms()) {
    const Index width = term.has_matrix() ? term.width() : 1;
    const Eigen::Map<const Matrix> precisions(mode->diagonal.data() + term.first_effect, width,
                                              term.effects() / width);
    const Matrix determined = (1 - precisions.array().inverse()).max(0);
    for (Index row = 0; row < width; ++row) {
      for (Index column = 0; column <= row; ++column) {
        const Index k = term.coordinate(row, column);
        here.hessian(k, k) = -(row == column ? 2 : 1) *
                             determined.row(row).dot(determined.row(column)) /
                             larger(std::pow(point[term.coordinate(row, row)], 2), kSmallestNormal);
      }
    }
    if (term.structure() == Structure::serial)
      here.hessian(term.first_coordinate + 1, term.first_coordinate + 1) =
          -determined.squaredNorm();
  }
  here.point = point;
  return here;
}

Matrix MarginalModel::motion_of_effects(const Vector& point) const {
  const Vector centre = inside_ends(point);
  Matrix motion = Matrix::Constant(effects().size(), size(), kNaN);
  const std::optional<Mode> mode = mode_at(centre);
  if (!mode) return motion;
  const Vector steps = scales(centre, *mode, laplace_.fixed_hessian(centre, *mode)) * kCentralStep;
  const auto effects_at = [&](const Vector& moved) -> Vector {
    const std::optional<Mode> there = laplace_.mode(moved, mode->effects, kModeForLaplace);
    return there ? effects().loaded(moved, there->effects) : mode->effects * kNaN;
  };
  for (Index k = 0; k < size(); ++k) {
    const Vector above = box_.clamp(centre + steps[k] * Vector::Unit(size(), k));
    const Vector beneath = box_.clamp(centre - steps[k] * Vector::Unit(size(), k));
    motion.col(k) = (effects_at(above) - effects_at(beneath)) / (above[k] - beneath[k]);
  }
  return motion;
}

}  // namespace fisherlik

#include "marginal/effect_term.h"

#include "base/refusal.h"

namespace fisherlik {

EffectTerm::EffectTerm(EffectFormula formula, Basis basis, const Predictors& predictors)
    : formula_(std::move(formula)),
      columns_(formula_.z, std::move(basis), predictors.algebra()),
      place_(predictors.all().at(formula_.predictor).place),
      unit_(predictors.all().at(formula_.predictor).unit) {
  columns_.keep();
}

Basis EffectTerm::basis_for(const EffectFormula& formula,
                            const std::function<bool(std::size_t)>& counts,
                            const StripAlgebra& algebra) {
  const auto width = static_cast<Index>(formula.z.columns);
  const Vector extents = extents_of(formula.z);
  if (!extents.allFinite()) {
    throw bad_input("a variable with random effects for " + quoted(formula.group) +
                    " is not finite.\nLeave out such rows with `subset`, or change the formula.");
  }
  if (formula.structure != Structure::unstructured) {
    const Eigen::Map<const Matrix> z(formula.z.values, static_cast<Index>(formula.z.rows), width);
    const double size = (z / extents.maxCoeff()).norm() / sqrt(static_cast<double>(z.rows()));
    return {Matrix::Identity(width, width) / (size * extents.maxCoeff())};
  }
  Basis basis = orthonormal_basis(formula.z, extents, counts, algebra, false);
  for (Index j = 0; j < width; ++j) {
    if (basis.matrix.cols() > 0 && basis.matrix.row(j).any()) continue;
    throw no_single_maximum(quoted(formula.names.at(j)) +
                            " cannot be identified: its column is zero, or the others of its term "
                            "reproduce it.\nLeave it out.");
  }
  return basis;
}

Matrix EffectTerm::loadings(const Vector& point) const {
  if (!has_matrix()) return Matrix::Constant(1, 1, size() > 0 ? point[first_coordinate] : 1);
  Matrix result = Matrix::Zero(width(), width());
  for (Index column = 0; column < width(); ++column)
    result.col(column).tail(width() - column) =
        point.segment(coordinate(column, column), width() - column);
  return result;
}

double EffectTerm::spread(const Vector& point) const { return loadings(point).norm(); }

// A Cholesky factor needs no bounds: its singular values are ordinary peaks, by symmetry.
Interval EffectTerm::range(Index k) const {
  if (has_matrix()) return {-kInfinity, kInfinity};
  return k == 0 ? Interval{0, kInfinity} : Interval{-1, 1};
}

std::optional<std::array<Index, 2>> EffectTerm::spreads_of(Index k) const {
  if (structure() == Structure::serial && k == 1) return std::array<Index, 2>{0, 0};
  Index pair = width();
  for (Index a = 0; has_matrix() && a < width(); ++a) {
    for (Index b = a + 1; b < width(); ++b) {
      if (pair++ == k) return std::array{a, b};
    }
  }
  return std::nullopt;
}

// Among several columns a spread has a kink at 0, and its square has none.
Link EffectTerm::link(Index k) const {
  if (spreads_of(k)) return {Link::Shape::identity, 0, 1, -1, 1};
  return {has_matrix() ? Link::Shape::root : Link::Shape::identity, 0,
          abs(unit_) * basis().matrix.row(k).stableNorm(), 0};
}

Evaluation EffectTerm::link_coordinate(Index k, const Vector& point) const {
  Term result = Term::variable(point[first_coordinate + k], static_cast<int>(k));
  if (has_matrix()) {
    const auto loading = [&](Index row, Index column) {
      const Vector along = basis().matrix.row(row).stableNormalized();
      Term sum;
      for (Index j = column; j < width(); ++j) {
        const Index at = coordinate(j, column);
        sum += Term::variable(point[at], static_cast<int>(at - first_coordinate)) * along[j];
      }
      return sum;
    };
    const auto covariance = [&](Index a, Index b) {
      Term sum;
      for (Index column = 0; column < width(); ++column)
        sum += loading(a, column) * loading(b, column);
      return sum;
    };
    const auto [a, b] = spreads_of(k).value_or(std::array{k, k});
    result = covariance(a, b);
    if (a != b) result = result * exp(log(covariance(a, a) * covariance(b, b)) * -0.5);
  }
  Evaluation found{point, result.value, Vector::Zero(point.size()),
                   Matrix::Zero(point.size(), point.size()), 8 * kEpsilon * abs(result.value)};
  for (int i = 0; i < size(); ++i) {
    found.gradient[first_coordinate + i] = result.slope(i);
    for (int j = 0; j < size(); ++j)
      found.hessian(first_coordinate + i, first_coordinate + j) = result.curvature(i, j);
  }
  return found;
}

void EffectTerm::place_in(Vector& point) const {
  if (!has_matrix()) return;
  const Vector given = point.segment(first_coordinate, size());
  Matrix covariance = given.head(width()).asDiagonal();
  for (Index k = width(); k < size(); ++k) {
    const auto [a, b] = spreads_of(k).value_or(std::array{k, k});
    covariance(a, b) = covariance(b, a) = given[k] * sqrt(given[a] * given[b]);
  }
  const Matrix rows =
      basis().matrix.rowwise().stableNorm().cwiseInverse().asDiagonal() * basis().matrix;
  Matrix rest = congruent(covariance, inverse(rows).transpose());
  const double rounding = 64 * kEpsilon * rest.trace();
  for (Index column = 0; column < width(); ++column) {
    const double pivot = rest(column, column);
    const Vector loading = rest.col(column) * (pivot > rounding     ? 1 / sqrt(pivot)
                                               : pivot >= -rounding ? 0
                                                                    : kNaN);
    point.segment(coordinate(column, column), width() - column) = loading.tail(width() - column);
    rest -= loading.lazyProduct(loading.transpose());
  }
}

}  // namespace fisherlik

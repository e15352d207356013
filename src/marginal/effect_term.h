// One term of random effects: its columns, its groups, and how its covariance follows from a point.
#pragma once

#include "family/link.h"
#include "math/evaluation.h"
#include "model/predictors.h"

namespace fisherlik {

enum class Structure {
  unstructured,  // any covariance, by its Cholesky factor
  spherical,     // one spread for all the columns, as a smooth has
  serial,        // one column, whose levels are runs of times in a first-order autoregression
  flat,          // no prior at all: coefficients that are fixed, but handled as effects
};

// What a formula says of a term.
struct EffectFormula {
  Structure structure = Structure::unstructured;
  int predictor = 0;  // in the order of predictor_places()
  MatrixView z;
  // Each row's level, from 1, or 0 for one that was not fitted. Null if all rows have the one
  // level.
  const int* level = nullptr;
  Index levels = 1;
  Index times = 1;
  std::string group;
  std::vector<std::string> names;  // of its spreads, and then its correlations
};

// A level's effects are `loadings` times variables of variance 1, on columns that have no units.
class EffectTerm {
 public:
  EffectTerm(EffectFormula formula, Basis basis, const Predictors& predictors);

  // Orthonormal, or for other structures than the first, of one scale. Throws if columns are
  // aliased.
  static Basis basis_for(const EffectFormula& formula,
                         const std::function<bool(std::size_t)>& counts,
                         const StripAlgebra& algebra);

  const EffectFormula& formula() const { return formula_; }
  const Basis& basis() const { return columns_.basis(); }
  Structure structure() const { return formula_.structure; }
  int place() const { return place_; }
  double unit() const { return unit_; }
  Index width() const { return columns_.width(); }
  Index effects() const { return width() * formula_.levels; }
  bool is_grouped() const { return formula_.level != nullptr; }
  // Whether its loadings are a matrix, and not one number.
  bool has_matrix() const { return structure() == Structure::unstructured && width() > 1; }
  StripColumns strip(std::size_t index) const { return columns_.kept_strip(index); }
  double value(std::size_t row, Index column) const {
    return strip(row / kStripRows)[column][row % kStripRows];
  }
  // The first of a row's effects.
  Index effect_of(std::size_t row) const {
    return first_effect + (is_grouped() ? (formula_.level[row] - 1) * width() : 0);
  }

  // It has as many parameters as coordinates. A matrix's coordinates are its lower triangle.
  Index size() const { return static_cast<Index>(formula_.names.size()); }
  Index spreads() const { return size() == 0 ? 0 : has_matrix() ? width() : 1; }
  Index coordinate(Index row, Index column) const {
    return first_coordinate + (has_matrix() ? column * (2 * width() - column - 1) / 2 + row : 0);
  }
  Matrix loadings(const Vector& point) const;
  // Their size for a point, as the standard deviation that they give an average row.
  double spread(const Vector& point) const;
  Interval range(Index k) const;
  Link link(Index k) const;
  Evaluation link_coordinate(Index k, const Vector& point) const;
  // Turns its link coordinates into its coordinates. NaN if they are no covariance.
  void place_in(Vector& point) const;
  // The two spreads that the k-th parameter correlates. None if it is itself a spread.
  std::optional<std::array<Index, 2>> spreads_of(Index k) const;

  Index first_coordinate = 0;
  Index first_effect = 0;

 private:
  EffectFormula formula_;
  Columns columns_;
  int place_;
  double unit_;
};

}  // namespace fisherlik

// One strip of rows under given effects, and the products between its rows and the effects.
#pragma once

#include "marginal/effects.h"
#include "model/regression_model.h"

namespace fisherlik {

// Z is the matrix of the effects' columns times their loadings. Arrays "by place" have one for each
// of the family's coordinates.
class EffectStrip {
 public:
  using ByPlace = std::function<const double*(int place)>;

  EffectStrip(const RegressionModel& fixed, const Effects& effects, const Vector& point);

  void load(std::size_t strip, const Vector& effects);
  int width() const { return static_cast<int>(effects_.columns().size()); }
  std::size_t size() const { return work_.rows.size; }
  const Workspace& work() const { return work_; }
  const double* column(int k) const { return loaded_[k]; }  // of Z
  Index effect(int column, std::size_t i) const { return effect_[column * kStripRows + i]; }

  // The rows' weighted terms, with the levels at one place moved by `shift`.
  void observe(StripTerms& terms, int place = 0, double shift = 0);

  // Adds Z x to arrays by place.
  void add_times(const Vector& x, StripArrays& out) const;
  // Adds Z' y.
  void add_across(const ByPlace& y, double* out) const;
  // Adds Z' H Z to the pattern's entries, where H is the terms' Hessian.
  void add_curvature(const StripTerms& terms, Vector& entries) const;
  // For each column, and each row: its effect's row of the matrix `entries`, times the row of Z at
  // this place.
  void through(const Vector& entries, int place, StripArrays& out) const;
  // Adds the gradient of y' Z x in the loadings.
  void add_to_loadings(const ByPlace& y, const Vector& x, Vector& gradient) const;
  // The same for one place's y, where each row has its own x, with an array for each column. The
  // rows' Z x at that place are added to `products`.
  void add_to_loadings(int place, const double* y, const StripArrays& x, double* products,
                       Vector& gradient) const;

 private:
  // Columns with no groups that lie side by side, and have one place.
  struct Run {
    int first;
    int count;
    Index effect;
    int place;
  };
  StripColumns columns_of(const Run& run) const {
    return {loaded_[run.first], static_cast<std::size_t>(run.count)};
  }
  void add_combination(const Run& run, const double* coefficients, double* out) const;
  // Given each row's slope in the multiplier of a grouped column's effect.
  void add_to_loadings_of(int column, const double* slopes, Vector& gradient) const;

  const RegressionModel& fixed_;
  const Effects& effects_;
  const StripAlgebra& algebra_;
  const Vector& point_;
  std::vector<Matrix> loadings_;
  std::vector<Run> runs_;
  std::size_t strip_ = 0;
  Workspace work_;
  StripArrays levels_;
  StripArrays loaded_;  // Z
  std::vector<int> effect_;
};

}  // namespace fisherlik

// One strip of rows under given effects, and the products between its rows and the effects.
#pragma once

#include "marginal/effects.h"
#include "model/regression_model.h"

namespace fisherlik {

// Z is the matrix of the effects' columns times their loadings. Arrays "by place" have one for each
// of the family's coordinates.
class EffectStrip {
 public:
  EffectStrip(const RegressionModel& fixed, const Effects& effects, const Vector& point);

  void load(std::size_t strip, const Vector& effects);
  int width() const { return static_cast<int>(effects_.columns().size()); }
  std::size_t size() const { return work_.rows.size; }
  const Workspace& work() const { return work_; }
  // Of Z, as values times a factor.
  std::pair<const double*, double> column(int k) const;
  Index effect(int column, std::size_t i) const { return effect_[column * kStripRows + i]; }

  // The rows' weighted terms, with the levels at one place moved by `shift`.
  void observe(StripTerms& terms, int place = 0, double shift = 0);

  // Adds each row's value, times the entry of x for its effect in this column.
  void add_by_effect(int column, const double* values, const Vector& x, double* out) const;
  // Adds Z x to arrays by place.
  void add_times(const Vector& x, StripArrays& out) const;
  // Adds Z' y, where values(place) gives y.
  void add_across(const std::function<const double*(int)>& values, double* out) const;
  // Adds Z' H Z to the pattern's entries, where H is the terms' Hessian.
  void add_curvature(const StripTerms& terms, Vector& entries) const;
  // For each column, and each row: its effect's row of the matrix `entries`, times the row of Z at
  // this place.
  void through(const Vector& entries, int place, StripArrays& out) const;
  // Adds to the gradient in the loadings, given for each column the slope in its effect's
  // multiplier.
  void add_to_loadings(const StripArrays& slopes, Vector& gradient) const;

 private:
  // The columns of a term with no groups. They are many, so they are read where they lie.
  struct Run {
    int first;
    int count;
    Index effect;
    int place;
    const EffectTerm* term;
    double loading;
  };
  StripColumns columns_of(const Run& run) const { return run.term->strip(strip_); }
  void add_combination(const Run& run, const double* coefficients, double* out) const;

  const RegressionModel& fixed_;
  const Effects& effects_;
  const StripAlgebra& algebra_;
  const Vector& point_;
  std::vector<Matrix> loadings_;
  std::vector<Run> runs_;
  std::size_t strip_ = 0;
  Workspace work_;
  StripArrays levels_;
  StripArrays loaded_;  // the grouped columns
  std::vector<int> effect_;
};

}  // namespace fisherlik

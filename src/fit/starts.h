// Where the search for a regression's maximum begins.
#pragma once

#include "model/regression_model.h"

namespace fisherlik {

// A value on the main predictor's scale, moved in from an end at which that is infinite.
double level_of(const RegressionModel& model, double x, double trials);

// A frame whose zero and unit are those of the response.
Frame frame_near(const Family& family, const Response& response);

// Fits the main predictor to a few rows by least squares, and the rest to what that leaves.
class Starts {
 public:
  explicit Starts(const RegressionModel& model);

  Vector usual() const { return complete(main_, model_.predictors().known()); }
  // Lines through a few rows exactly, if the likelihood may have peaks at such.
  std::vector<Vector> for_heavy_tails() const;
  // From the other laws that the family would start from.
  std::vector<Vector> of_family() const;
  // With the ladder's coordinate at this value.
  Vector at_rung(double rung) const;

 private:
  struct Rows {
    std::vector<Matrix> columns;  // for each predictor, with a column for each row
    std::vector<Vector> constants;
    Vector values;  // on the main predictor's scale, less its constant
    Vector raw;
    Vector weights;
  };

  Vector residuals(const Vector& main) const;
  Vector complete(const Vector& main, const Known& known) const;
  std::vector<Values> constants_for(const Vector* main, Known known, bool more) const;
  Vector point_of(const Values& constants, const Vector* main) const;
  // How badly a line suits the rows, and how near another must be to be the same.
  struct Misfit {
    double size;
    double reach;
  };
  std::vector<Vector> through_few_rows(int trials, std::size_t kept,
                                       const std::function<Misfit(const Vector&)>& misfit) const;
  std::vector<Vector> with_narrow_component(double deviation) const;

  const RegressionModel& model_;
  Rows rows_;
  Vector main_;
};

// The point, or one with a wider law if the likelihood is not finite there.
Vector made_feasible(const RegressionModel& model, Vector point);

}  // namespace fisherlik

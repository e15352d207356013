// A regression whose random effects are integrated out.
#pragma once

#include "marginal/blocks.h"
#include "marginal/laplace.h"

namespace fisherlik {

enum class Integration {
  closed,  // the effects are Normal given the data
  quadrature,
  laplace,
  none,  // the effects are flat, and take their best values
};

struct MarginalOptions {
  bool force_laplace = false;
  // Whether the main coefficients are integrated out too, for the volume that they take up.
  bool reml = false;
  int fineness = 0;
};

// The sum of the evaluations of parts that are held in other processes, at some fineness.
using SharedOut = std::function<Evaluation(const Vector& point, int fineness)>;

// A point holds the regression's coordinates, and then those of each term.
class MarginalModel : public Model {
 public:
  MarginalModel(std::shared_ptr<const RegressionModel> fixed, std::vector<EffectTerm> terms,
                const MarginalOptions& options);

  Evaluation at(const Vector& point) const override { return evaluate(point, false); }
  double value_at(const Vector& point) const override;
  Evaluation curvature_at(const Vector& point) const override { return evaluate(point, true); }
  // Laplace's value and gradient alone.
  Evaluation slope_at(const Vector& point) const { return slope_within(point, kModeForLaplace); }
  // The same for a climb by secants, and with a Hessian that is only a first guess.
  Evaluation rough_slope_at(const Vector& point) const {
    return slope_within(point, kModeForSecants);
  }
  Evaluation rough_at(const Vector& point) const;
  // The exact likelihood, even if Laplace's was asked for, of every `stride`-th block. None if
  // there are no blocks.
  std::optional<Evaluation> quadrature_at(const Vector& point, int fineness,
                                          std::size_t stride = 1) const;
  // About how many terms one evaluation by quadrature takes.
  double quadrature_work() const;
  // The stride that leaves enough blocks to stand in for all.
  std::size_t thinning() const;
  std::optional<Mode> mode_at(const Vector& point) const;
  // The same where there must be one.
  Mode mode_of_fit(const Vector& maximum) const;
  // The same to a small share of a standard error.
  std::optional<Mode> mode_near(const Vector& point) const;
  // How the effects at their mode, times their loadings, move with each coordinate.
  Matrix motion_of_effects(const Vector& point) const;

  const Box& box() const override { return box_; }
  std::string name(Index parameter) const override;
  Link link(Index parameter) const override;
  Evaluation link_coordinate(Index parameter, const Vector& point) const override;
  Vector point_at(const Vector& link_coordinates) const override;
  double constant() const override;
  Matrix expected_information(const Vector&) const override;
  Contributions contributions(const Vector&) const override;
  bool has_linear_links() const override { return false; }
  std::vector<Index> voided_by(Index parameter) const override;

  const RegressionModel& fixed() const { return laplace_.fixed(); }
  const LaplaceApproximation& laplace() const { return laplace_; }
  const Effects& effects() const { return laplace_.effects(); }
  Integration integration() const { return integration_; }
  const MarginalOptions& options() const { return options_; }
  // Whether a term's spread is on a log or logit scale. That of a location on a continuous axis may
  // be any multiple of the data's own.
  bool can_run_away(const EffectTerm& term) const;
  bool is_shared_out() const { return static_cast<bool>(shared_out_); }
  // The box, holding each column of loadings that is 0, and a serial correlation whose spread is.
  Box firm_box(const Vector& point) const;
  // A correlation over time has no precision matrix at 1 or -1. This is the nearest point that has.
  Vector inside_ends(Vector point) const;
  // For each coordinate, a change over which the likelihood is far from quadratic.
  Vector scales(const Vector& point, const Mode& mode, const Matrix& fixed_hessian) const;

  const Vector& last_effects() const { return starts_.joint; }

  void refine() { ++options_.fineness; }
  void share_out(SharedOut parts) { shared_out_ = std::move(parts); }
  // Searches for the mode begin here, and then from wherever the last one ended.
  void start_effects_at(Vector effects) { starts_.joint = anchor_ = std::move(effects); }

 private:
  // In standard errors. The determinant is as exact as the mode.
  static constexpr ModeTolerance kModeForLaplace{1e-9};
  // A climb by secants needs its slopes only to a share of its last step.
  static constexpr ModeTolerance kModeForSecants{kModeForLaplace.step, 1e-3};

  // Of the effects, and of the effects with the main coefficients.
  struct Starts {
    Vector joint;
    Vector restricted;
    Vector point;  // at which `joint` was found
  };

  const EffectTerm& term_of(Index parameter) const;
  std::optional<Mode> find_mode(const Vector& point, Starts& starts, ModeTolerance tolerance) const;
  Evaluation slope_from(const Vector& point, Starts& starts, ModeTolerance tolerance,
                        std::optional<Mode>* kept = nullptr) const;
  Evaluation slope_within(const Vector& point, ModeTolerance tolerance) const;
  Evaluation by_differences(const Vector& point, bool central) const;
  Evaluation evaluate(const Vector& point, bool careful) const;

  MarginalOptions options_;
  bool has_blocks_;
  LaplaceApproximation laplace_;
  std::optional<LaplaceApproximation> restricted_;
  Integration integration_;
  Box box_;
  SharedOut shared_out_;
  Vector anchor_;
  mutable std::optional<Blocks> blocks_;
  mutable Starts starts_;
  // Where a climb by secants ends, differences begin.
  mutable Evaluation last_slope_;
  mutable std::optional<Mode> last_mode_;
  // The last evaluation by differences. Within a few of its own steps it is as good as a new one.
  mutable Evaluation recent_;
  mutable Vector recent_reach_;
};

// The exact likelihood of every `stride`-th of a model's blocks, whatever the model itself uses.
class ByQuadrature : public Objective {
 public:
  ByQuadrature(const MarginalModel& model, const Box& box, std::size_t stride)
      : model_(model), box_(box), stride_(stride) {}

  const Box& box() const override { return box_; }
  Evaluation at(const Vector& point) const override {
    return model_.quadrature_at(point, model_.options().fineness, stride_)
        .value_or(Evaluation{point});
  }

 private:
  const MarginalModel& model_;
  const Box& box_;
  std::size_t stride_;
};

}  // namespace fisherlik

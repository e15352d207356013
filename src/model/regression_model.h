// A family whose parameters follow linear predictors.
#pragma once

#include "model/model.h"
#include "model/rein.h"
#include "model/response.h"

namespace fisherlik {

// What can be asked of rows that are not in memory. Each part's answer is added to the others', or
// for `harm`, set beside them.
enum class Question { likelihood, information, firth, harm };

class RegressionModel;
using Elsewhere = std::function<Matrix(const RegressionModel&, Question, const Vector& point,
                                       const Matrix& detail)>;

// A point holds each predictor's coefficients in its orthonormal basis.
class RegressionModel : public Model {
 public:
  // With `firth`, the objective has Firth's penalty. With `elsewhere`, these rows only stand for
  // the data.
  RegressionModel(Predictors predictors, const Response& response, bool firth,
                  Elsewhere elsewhere = {});

  Evaluation at(const Vector& point) const override {
    return softened(point, creased() ? kLeastSoftness : 0);
  }
  bool creased() const override;
  Evaluation softened(const Vector& point, double softness) const override;
  const Box& box() const override { return box_; }
  std::string name(Index parameter) const override { return names_[parameter]; }
  Link link(Index parameter) const override { return links_[parameter]; }
  Evaluation link_coordinate(Index parameter, const Vector& point) const override;
  Vector point_at(const Vector& link_coordinates) const override;
  double constant() const override {
    return elsewhere_ ? constant_elsewhere_ : response_.log_jacobians(predictors_.frame());
  }
  Evaluation unreined(const Evaluation& at) const override {
    return rein_ ? log_likelihood(at.point, 0) : at;
  }
  Evaluation curvature_at(const Vector& point) const override {
    return rein_ ? at(point) : log_likelihood(point, creased() ? kLeastSoftness : 0);
  }
  Matrix expected_information(const Vector& point) const override;
  Contributions contributions(const Vector& point) const override;
  CanonicalMap canonical_map(const Vector& maximum) const override;
  double drop_equivariant(Vector& link_coordinates) const override;
  bool thread_safe() const override { return !elsewhere_; }

  void confirm(const Vector& point, bool height_only) const override {
    if (!height_only) confirm_family(point, false);
  }
  // As Family::confirm(), for the first strip.
  void confirm_family(const Vector& point, bool whole) const;

  const Family& family() const { return predictors_.family(); }
  const Predictors& predictors() const { return predictors_; }
  const Response& response() const { return response_; }
  const Strips& strips() const { return strips_; }
  const Elsewhere& elsewhere() const { return elsewhere_; }
  bool firth() const { return firth_; }
  const std::optional<Rein>& rein() const { return rein_; }
  void set_rein(Rein rein) { rein_ = std::move(rein); }
  // Each link coordinate's gradient, in a row whose part for its own predictor has unit length.
  const Matrix& jacobian() const { return jacobian_; }

  // The same model for about this many of the rows that are in memory.
  RegressionModel thinned(std::size_t rows) const;
  // With no penalty.
  Evaluation log_likelihood(const Vector& point, double softness) const;
  // The same as one part's answer: the Hessian, the gradient, and then the value, noise and
  // constant.
  Matrix packed_log_likelihood(const Vector& point, double softness) const;
  // The weighted terms of rows that hold their levels. Those become their coordinates.
  void terms_at_levels(Workspace& work, StripTerms& terms) const;
  // Calls visit(workspace, terms) for each strip, in order.
  void for_each_strip(const Vector& point,
                      const std::function<void(const Workspace&, const StripTerms&)>& visit) const;
  // Calls visit(workspace, i) for each row that has weight.
  void for_each_row(const Strips& strips, const Vector& point,
                    const std::function<void(const Workspace&, std::size_t)>& visit) const;
  // The least and greatest of the rows' coordinates at this place.
  Interval range_of(const Vector& point, int place) const;

 private:
  void add_coefficients(const Predictor& predictor);
  Evaluation sum(const Vector& point,
                 const std::function<void(Workspace&, StripTerms&)>& fill) const;

  Predictors predictors_;
  Response response_;
  const Batch* batch_;
  Strips strips_;
  bool firth_;
  std::optional<Rein> rein_;
  Elsewhere elsewhere_;
  mutable double constant_elsewhere_ = kNaN;  // it comes with each evaluation
  std::vector<std::string> names_;
  std::vector<Link> links_;
  Matrix jacobian_;
  Box box_;
};

}  // namespace fisherlik

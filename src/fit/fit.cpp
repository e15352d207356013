#include "fit/fit.h"

#include "fit/errors.h"

namespace fisherlik {

const char* status_name(Status status) {
  return status == Status::interior   ? "interior"
         : status == Status::boundary ? "boundary"
                                      : "nonregular";
}

void Fit::withdraw_std_error(Index parameter) {
  std_error[parameter] = kNaN;
  correlation.row(parameter).setConstant(kNaN);
  correlation.col(parameter).setConstant(kNaN);
}

void Fit::mark_limit(const Model& model, Index parameter, double direction) {
  status = Status::boundary;
  estimate[parameter] = model.link(parameter).to_user(direction * kInfinity);
  withdraw_std_error(parameter);
}

void Fit::mark_nonregular() {
  status = Status::nonregular;
  for (Index k = 0; k < estimate.size(); ++k) withdraw_std_error(k);
}

Fit describe_maximum(const Model& model, const Evaluation& maximum) {
  return describe_maximum(model, maximum, model.smooth_box(maximum.point));
}

Fit describe_maximum(const Model& model, const Evaluation& maximum, const Box& box) {
  const Index size = model.size();
  const Linearised links = model.linearised_links(maximum.point);
  const Errors theory(model, maximum, box);
  Fit fit{Status::interior, maximum.point, maximum.value + model.constant(),
          Vector(size),     Vector(size),  Matrix(size, size)};

  Matrix errors(size, theory.local().gradient.size());
  for (Index j = 0; j < size; ++j) {
    const Link link = model.link(j);
    errors.row(j) = theory.of(links.jacobian.row(j));
    const double spread = errors.row(j).norm();
    errors.row(j) *= (link.increasing() ? 1 : -1) / spread;
    fit.estimate[j] = link.to_user(links.coordinates[j]);
    fit.std_error[j] = spread * abs(link.slope(links.coordinates[j]));
  }
  fit.correlation = product(errors, errors.transpose());
  fit.correlation.diagonal().setOnes();
  for (Index j = 0; j < size; ++j) {
    const Link link = model.link(j);
    if (links.coordinates[j] > link.lowest && links.coordinates[j] < link.highest) continue;
    fit.status = Status::boundary;
    fit.withdraw_std_error(j);
  }
  return fit;
}

Matrix score_map(const Model& model, const Vector& point) {
  const Linearised links = model.linearised_links(point);
  Matrix map = inverse(links.jacobian);
  for (Index j = 0; j < model.size(); ++j) map.col(j) /= model.link(j).slope(links.coordinates[j]);
  return map;
}

Matrix influence_map(const Model& model, const Evaluation& maximum) {
  const Linearised links = model.linearised_links(maximum.point);
  const LocalModel local(maximum, model.smooth_box(maximum.point));
  Matrix map = Matrix::Constant(model.size(), model.size(), kNaN);
  for (Index j = 0; local.whitener && j < model.size(); ++j) {
    const Vector step = times(*local.whitener, local.whitened(links.jacobian.row(j)));
    map.col(j) =
        local.moved(Vector::Zero(model.size()), step) * model.link(j).slope(links.coordinates[j]);
  }
  return map;
}

Matrix information_for_user(const Model& model, const Vector& point, const Matrix& information) {
  return congruent(information, score_map(model, point));
}

}  // namespace fisherlik

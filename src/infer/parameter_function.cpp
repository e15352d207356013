#include "infer/parameter_function.h"

#include "family/frame.h"

namespace fisherlik {
namespace {

Vector values_of(const std::vector<Evaluation>& evaluations) {
  Vector values(evaluations.size());
  for (Index k = 0; k < values.size(); ++k) values[k] = evaluations[k].value;
  return values;
}

}  // namespace

ParameterFunction::ParameterFunction(const Model& model, std::vector<Index> uses,
                                     const Vector& centre, const Differenced::Function& function)
    : model_(model), uses_(std::move(uses)), function_(function), units_(uses_.size()) {
  const Vector scaled = values_of(scaled_parameters(centre));
  const Vector longest_steps = (4 * kEpsilon * scaled.cwiseAbs()).cwiseMax(0.125);
  const auto value = [this](const Vector& at) {
    return function_(at.cwiseProduct(units_)) / unit_;
  };
  const double size = larger(abs(value(scaled + longest_steps / 8)), abs(value(scaled)));
  if (std::isnormal(size)) unit_ = power_of_two_near(size);
  differenced_.emplace(value, Box(scaled.size()), scaled, longest_steps);
}

std::vector<Evaluation> ParameterFunction::scaled_parameters(const Vector& point) const {
  std::vector<Evaluation> parameters;
  for (Index k = 0; k < units_.size(); ++k) {
    const Link link = model_.link(uses_[k]);
    Evaluation parameter = model_.link_coordinate(uses_[k], point);
    const double coordinate = parameter.value;
    units_[k] = power_of_two_near(link.slope(coordinate));
    const double slope = link.slope(coordinate) / units_[k];
    parameter.value = link.to_user(coordinate) / units_[k];
    parameter.hessian +=
        (link.bend(coordinate) * parameter.gradient).lazyProduct(parameter.gradient.transpose());
    parameter.hessian *= slope;
    parameter.gradient *= slope;
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

double ParameterFunction::value_at(const Vector& point) const {
  Vector values(units_.size());
  for (Index k = 0; k < values.size(); ++k)
    values[k] = model_.link(uses_[k]).to_user(model_.link_coordinate(uses_[k], point).value);
  return function_(values) / unit_;
}

Evaluation ParameterFunction::at(const Vector& point) const {
  const std::vector<Evaluation> parameters = scaled_parameters(point);
  const Evaluation outer = differenced_->at(values_of(parameters));
  Matrix jacobian(units_.size(), point.size());
  for (Index k = 0; k < units_.size(); ++k) jacobian.row(k) = parameters[k].gradient;
  Evaluation result{point, outer.value, transpose_times(jacobian, outer.gradient),
                    congruent(outer.hessian, jacobian), outer.noise};
  for (Index k = 0; k < units_.size(); ++k) {
    result.hessian += outer.gradient[k] * parameters[k].hessian;
    result.noise += kEpsilon * abs(outer.gradient[k] * parameters[k].value);
  }
  return result;
}

}  // namespace fisherlik

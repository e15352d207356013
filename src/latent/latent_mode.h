// The likeliest values of the latent variables, and Laplace's approximation there.
#pragma once

#include "latent/joint.h"
#include "model/written_model.h"

namespace fisherlik {

// While it is in use, its joint density stays expanded at it.
struct LatentMode {
  std::shared_ptr<JointDensity> joint;
  Vector latent;
  SparseFactor factor;  // of minus the Hessian
  Vector diagonal;      // of that, in the factor's order
  double value;         // of Laplace's approximation
  double noise;
  double height;  // of the joint density

  // The covariance of the latent variables, times x.
  Vector solve(const Vector& x) const {
    return joint->structure().as_written(factor.solve(joint->structure().in_order(x)));
  }
  // The approximation, with its exact gradient in the parameters.
  Evaluation with_gradient() const;
  // How the mode moves with each parameter.
  Matrix motion() const;
};

class ModeFinder {
 public:
  ModeFinder(const UserFunction& function, std::shared_ptr<Tape> tape)
      : function_(function), joint_(std::make_shared<JointDensity>(std::move(tape))) {}

  const JointDensity& joint() const { return *joint_; }
  const std::shared_ptr<JointDensity>& shared_joint() const { return joint_; }
  // By Newton's method, to a small share of a standard deviation if it is only `rough`.
  std::optional<LatentMode> find(const Vector& parameters, Vector latent, bool rough);

 private:
  // The function is recorded again where a branch goes the other way.
  double move_to(const Vector& parameters, const Vector& latent);

  const UserFunction& function_;
  std::shared_ptr<JointDensity> joint_;
};

Vector joined(const Vector& parameters, const Vector& latent);

}  // namespace fisherlik

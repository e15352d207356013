// A function of the user's parameters that can only be called, as a target for the profiler.
#pragma once

#include "model/model.h"
#include "optim/differences.h"

namespace fisherlik {

// Differences are taken in the parameters themselves, where a step is exact even if the parameter
// is 1 - 1e-12 or 1e9 + noise. The value is in multiples of unit(), so that its square is finite.
class ParameterFunction : public Smooth {
 public:
  // `function` takes the values of the parameters in `uses`.
  ParameterFunction(const Model& model, std::vector<Index> uses, const Vector& centre,
                    const Differenced::Function& function);

  Evaluation at(const Vector& point) const override;
  double value_at(const Vector& point) const override;
  Slow slow() const override { return Slow::derivatives; }
  double unit() const { return unit_; }

 private:
  // The parameters at this point, each in a unit near its rate of change there.
  std::vector<Evaluation> scaled_parameters(const Vector& point) const;

  const Model& model_;
  std::vector<Index> uses_;
  Differenced::Function function_;
  double unit_ = 1;
  mutable Vector units_;
  std::optional<Differenced> differenced_;
};

}  // namespace fisherlik

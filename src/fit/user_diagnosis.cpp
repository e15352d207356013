#include "fit/user_diagnosis.h"

#include "optim/trust_region.h"

namespace fisherlik {
namespace {

class Negated : public Objective {
 public:
  explicit Negated(const Objective& objective) : objective_(objective) {}
  const Box& box() const override { return objective_.box(); }
  Evaluation at(const Vector& point) const override {
    const Evaluation at = objective_.at(point);
    return {point, -at.value, -at.gradient, -at.hessian, at.noise};
  }

 private:
  const Objective& objective_;
};

double reach_of(const Evaluation& at, Index j) { return larger(abs(at.point[j]), 1); }

// Whether moving this parameter by its own size would change nothing that rounding does not.
bool has_no_effect(const Evaluation& at, Index j) {
  return (abs(at.gradient[j]) + abs(at.hessian(j, j)) * reach_of(at, j)) * reach_of(at, j) <
         1e4 * at.noise;
}

// The information with a unit diagonal, so that no parameter's units matter. A parameter that a
// bound holds firmly is taken out of it.
struct Curvature {
  Vector scale;
  Spectrum spectrum;

  Curvature(const UserModel& model, const Evaluation& at) : scale(model.size()) {
    Matrix information = -at.hessian;
    for (Index j = 0; j < model.size(); ++j) {
      const bool on_bound =
          at.point[j] <= model.box().lower[j] || at.point[j] >= model.box().upper[j];
      const bool idle = has_no_effect(at, j);
      if (idle || (on_bound && abs(at.gradient[j]) * reach_of(at, j) > 1e4 * at.noise)) {
        information.row(j).setZero();
        information.col(j).setZero();
        information(j, j) = idle ? 0 : 1;
      }
      scale[j] = information(j, j) == 0 ? reach_of(at, j) : 1 / sqrt(abs(information(j, j)));
    }
    spectrum = fisherlik::spectrum(scale.asDiagonal() * information * scale.asDiagonal());
  }
};

double least_curvature(const UserModel& model) {
  return model.traced() ? 1e-13 : model.steps_follow_axes() ? 1e-10 : 1e-7;
}

template <class Describe>
std::string listed(const UserModel& model, Describe describe) {
  std::string list;
  for (Index j = 0; j < model.size(); ++j) {
    const std::optional<std::string> said = describe(j);
    if (said) list += (list.empty() ? "`" : ", `") + model.name(j) + "`" + *said;
  }
  return list;
}

bool is_far(const UserModel& model, const Evaluation& at, Index j) {
  return abs(at.point[j]) > (model.link(j).shape == Link::Shape::identity ? 1e12 : 25);
}

std::string heading(const UserModel& model, const Vector& start, const Evaluation& at, Index j) {
  return " goes to " + shown(model.link(j).to_user((at.point[j] - start[j]) * kInfinity));
}

Refusal unbounded(const UserModel& model, const Vector& start, const Evaluation& at) {
  const std::string trends = listed(model, [&](Index j) {
    return is_far(model, at, j) ? std::optional(heading(model, start, at, j)) : std::nullopt;
  });
  return no_maximum(
      "the log-likelihood is unbounded" + (trends.empty() ? "" : " as " + trends) + ".\n" +
      (has_minimum(model, start)
           ? "It has a minimum, so it looks like a negative log-likelihood: drop the minus sign."
           : "Check its formula, and that it is not a negative log-likelihood. If it has a "
             "degenerate spike, keep away with `lower` and `upper`."));
}

Refusal level(const UserModel& model, const Vector& start, const Evaluation& at) {
  const Curvature curvature(model, at);
  const Eigen::ArrayXd flat =
      (curvature.spectrum.values.array().abs() < 1e3 * least_curvature(model)).cast<double>();
  const auto involved = [&](Index j) {
    const auto loadings = curvature.spectrum.vectors.row(j).transpose().array().square();
    return (flat.sum() > 0 ? (loadings * flat).sum() : loadings[0]) > 1e-3;
  };
  const std::string trends = listed(model, [&](Index j) {
    const bool travelled = has_no_effect(at, j) && abs(at.point[j] - start[j]) > 3;
    return travelled ? std::optional(heading(model, start, at, j)) : std::nullopt;
  });
  if (!trends.empty()) {
    return no_maximum("the log-likelihood keeps rising toward a limit as " + trends +
                      ".\nThe data may not confine them, as with separation. Give `lower` and "
                      "`upper`, simplify the model, "
                      "or try another `start`.");
  }
  const std::string names = listed(
      model, [&](Index j) { return involved(j) ? std::optional<std::string>("") : std::nullopt; });
  if (curvature.spectrum.values[0] < -1e-4) {
    return no_convergence("the search ended at a saddle point in " + names +
                          ", not at a maximum.\nTry another `start`.");
  }
  return no_single_maximum(
      names +
      " cannot be identified: other values fit equally well.\nGive one parameter in `fixed`, "
      "simplify the model, or try a `start` at which each has an effect.");
}

}  // namespace

bool has_minimum(const UserModel& model, const Vector& start) {
  const Solution lowest = maximise(Negated(model), start, {1e-6, 100});
  const auto point = lowest.at.point.array();
  return lowest.stop == Stop::converged &&
         (point > model.box().lower.array() && point < model.box().upper.array()).any();
}

bool is_identified(const UserModel& model, const Evaluation& at) {
  return Curvature(model, at).spectrum.values[0] > least_curvature(model);
}

Vector level_direction(const UserModel& model, const Evaluation& at) {
  const Curvature curvature(model, at);
  const Vector direction = curvature.spectrum.vectors.col(0).cwiseProduct(curvature.scale);
  return direction / direction.cwiseQuotient(at.point.cwiseAbs().cwiseMax(1)).cwiseAbs().maxCoeff();
}

bool has_run_away(const UserModel& model, const Evaluation& at) {
  for (Index j = 0; j < model.size(); ++j) {
    const double pull = at.gradient[j] * (model.link(j).shape == Link::Shape::identity
                                              ? at.point[j]
                                              : std::copysign(1, at.point[j]));
    if (is_far(model, at, j) && pull > 0.1) return true;
  }
  return at.value > 1e100;
}

Refusal not_differentiable(const UserModel& model, const Vector& start) {
  const Evaluation at = model.at(start);
  const std::string names = listed(model, [&](Index j) {
    const bool finite = at.gradient.size() > 0 && std::isfinite(at.gradient[j] + at.hessian(j, j));
    return finite ? std::nullopt : std::optional<std::string>("");
  });
  return bad_input("the log-likelihood's derivatives in " + names +
                   " are not finite at `start`.\nStart further inside their range.");
}

Refusal diagnose(const UserModel& model, const Vector& start, const Solution& failure) {
  if (has_run_away(model, failure.at)) return unbounded(model, start, failure.at);
  const bool no_slope = (failure.at.gradient.cwiseAbs().array() <
                         1e-3 * (failure.at.hessian.diagonal().cwiseAbs().array().sqrt() + 1e-3))
                            .all();
  if (failure.stop == Stop::flat && no_slope) return level(model, start, failure.at);
  if (failure.stop == Stop::out_of_steps) {
    return no_convergence(
        "the search ran out of steps.\nTry a better `start`, or several with `starts`. A kink or a "
        "jump can also cause this.");
  }
  return no_convergence(
      "the search stopped where the slope is not zero but no step helps: a kink, a jump, or the "
      "edge of "
      "where the function is finite.\nGive such an edge in `lower` or `upper`, or smooth the "
      "kink.");
}

}  // namespace fisherlik

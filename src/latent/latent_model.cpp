#include "latent/latent_model.h"

#include "base/refusal.h"
#include "optim/curvature.h"
#include "optim/differences.h"
#include "optim/newton.h"
#include "optim/secant.h"

namespace fisherlik {
namespace {

// A step for differences of the gradient, in standard errors with the other parameters known. It
// leaves an error of about the second in an information with a unit diagonal.
constexpr double kSlopeStep = 2e-4;
constexpr double kSlopeCurvature = 1e-8;
// The first step, as a share of a coordinate's size or of 1, and the longest in a log or a logit.
constexpr double kFirstSlopeStep = 1e-5;
constexpr double kLongestCurvedStep = 0.05;
constexpr double kLongestPlainStep = 1e3;
// A step that is further than this factor from what its own curvature suggests is taken again.
constexpr double kStepTolerance = 10;
constexpr double kMostStepChange = 1e3;
constexpr int kMostStepRounds = 4;
// Below this eigenvalue, the errors need differences along the information's own axes.
constexpr double kCollinear = 1e-3;
constexpr double kLongestSlopeAxis = 1e4;
// In standard errors, how far the point may be from where the Hessian was taken: in a climb, and at
// the answer.
constexpr double kReachInClimb = 1e-3;
constexpr double kReachByFirmness = 30;
constexpr double kReachAtPeak = 3e-6;
constexpr double kHigherMode = 1e-3;
constexpr double kFadedSlope = 100;
constexpr Effort kBySecants{1e-2, 100};
constexpr double kReplaysInGradient = 8;
constexpr double kStepsOfLatentLimit = 20;
constexpr Index kMostLatentRidges = 20;
// In the log-likelihood.
constexpr double kUnsettledIntegral = 1e-3;
// A trial step may go where the integral fails. A search that stays there would learn nothing true.
constexpr int kMostUnsettled = 40;

Refusal unsettled_integral() {
  return no_convergence(
      "the integral over the variables in `random` did not settle as nodes were added. Their "
      "spread may be "
      "growing without limit, or they may have a kink.\nGive the spread an `upper` bound, smooth "
      "the kink, "
      "or use integration = \"laplace\" for an approximation.");
}

double errors_between(const Evaluation& from, const Vector& point) {
  if (!from.finite()) return kInfinity;
  const Vector step = point - from.point;
  const double curved = sqrt(abs(quadratic_form(from.hessian, step)));
  // Toward an asymptote a long step is few standard errors.
  return larger(curved, relative_length(step, point));
}

// Secant updates need that.
Matrix made_concave(const Matrix& hessian) {
  const std::optional<Matrix> axes = principal_axes(hessian, kLongestSlopeAxis);
  return axes ? congruent(-Matrix::Identity(hessian.rows(), hessian.cols()), inverse(*axes))
              : hessian;
}

}  // namespace

LatentModel::LatentModel(UserFunction function, std::shared_ptr<Tape> tape,
                         WrittenParameters parameters, Vector latent, bool force_laplace)
    : WrittenModel(std::move(parameters)),
      function_(std::move(function)),
      finder_(function_, std::move(tape)),
      integration_(structure().quadratic ? Integration::closed : Integration::laplace),
      first_latent_(latent),
      latent_(std::move(latent)),
      steps_(kFirstSlopeStep * start().cwiseAbs().cwiseMax(1)) {
  if (force_laplace || structure().quadratic) return;
  if (std::optional<LatentBlocks> blocks = LatentBlocks::of(finder_.joint())) {
    integration_ = Integration::quadrature;
    quadrature_ = std::make_unique<LatentQuadrature>(std::move(*blocks));
    separated_ = finder_.shared_joint();
  }
}

double LatentModel::curvature_error() const { return kSlopeCurvature; }
Index LatentModel::most_for_ridges() const { return kMostLatentRidges; }

double LatentModel::cost_of_limit() const {
  const double replay = finder_.joint().tape().cost();
  const double gradient = kReplaysInGradient * (replay + structure().pairs);
  return kStepsOfLatentLimit * (quadrature_ ? gradient + replay * quadrature_->nodes()
                                            : gradient * static_cast<double>(2 * size() + 1));
}

Contributions LatentModel::contributions(const Vector&) const {
  throw bad_input(
      "this needs a term for each observation, and with `random` the likelihood is one "
      "integral.\nUse the "
      "observed information, and the profile likelihood.");
}

std::optional<LatentMode> LatentModel::mode_at(const Vector& point, bool rough) const {
  const Vector parameters = parameters_at(point);
  if (!(parameters.array().abs() < kLargestParameter).all()) return std::nullopt;
  std::optional<LatentMode> mode = finder_.find(parameters, latent_, rough);
  if (!mode && latent_ != first_latent_) mode = finder_.find(parameters, first_latent_, rough);
  if (mode) latent_ = mode->latent;
  return mode;
}

LatentMode LatentModel::mode_of_fit(const Vector& maximum) const {
  std::optional<LatentMode> mode = mode_at(maximum);
  if (!mode)
    throw no_convergence(
        "the variables in `random` have no mode at the estimates.\nTry another `start`.");
  return std::move(*mode);
}

Evaluation LatentModel::laplace_slope(const Vector& point, bool rough) const {
  const std::optional<LatentMode> mode = mode_at(point, rough);
  if (!mode) return {point};
  Evaluation here = mode->with_gradient();
  here.point = point;
  here.gradient.array() *= slopes_at(point).array();
  return here;
}

// The Hessian times the step.
Vector LatentModel::change_in_slope(const Evaluation& here, const Vector& step,
                                    bool central) const {
  const Vector latent = latent_;
  const auto beside = [&](double steps) {
    const Vector point = here.point + steps * step;
    const Evaluation found = box().contains(point) ? laplace_slope(point, false) : Evaluation{};
    // The mode moves nearly in a line.
    latent_ = found.finite() && steps == 1 ? Vector(2 * latent - latent_) : latent;
    return found.finite() ? Vector(found.gradient - here.gradient) : Vector();
  };
  const Vector above = beside(1);
  const Vector beneath = central || above.size() == 0 ? beside(-1) : Vector();
  latent_ = latent;
  if (above.size() > 0 && beneath.size() > 0) return (above - beneath) / 2;
  if (above.size() + beneath.size() == 0) return Vector::Constant(size(), kNaN);
  const double side = above.size() > 0 ? 1 : -1;
  const Vector& near = side > 0 ? above : beneath;
  const Vector far = central ? beside(2 * side) : Vector();
  return side * (far.size() > 0 ? Vector(2 * near - far / 2) : near);
}

Matrix LatentModel::hessian_at(const Evaluation& here, bool central) const {
  Matrix hessian(size(), size());
  const double aim = larger(kSlopeStep, smaller(std::cbrt(here.noise), 100 * kSlopeStep) / 10);
  for (Index k = 0; k < size(); ++k) {
    const double longest = link(k).shape == Link::Shape::identity
                               ? larger(abs(here.point[k]), 1) * kLongestPlainStep
                               : kLongestCurvedStep;
    for (int round = 0; round < kMostStepRounds; ++round) {
      const double step =
          (here.point[k] + larger(steps_[k], 64 * kEpsilon * abs(here.point[k]))) - here.point[k];
      hessian.col(k) = change_in_slope(here, step * Vector::Unit(size(), k), central) / step;
      const double wanted = std::isnan(hessian(k, k)) ? 0 : aim / sqrt(abs(hessian(k, k)));
      steps_[k] =
          smaller(std::clamp(wanted, step / kMostStepChange, step * kMostStepChange), longest);
      if (steps_[k] < kStepTolerance * step && step < kStepTolerance * steps_[k]) break;
    }
  }
  return (hessian + hessian.transpose()) / 2;
}

Evaluation LatentModel::by_laplace(const Vector& point) const {
  Evaluation here = laplace_slope(point, false);
  if (!here.finite()) return {point};
  // Beside a curved ridge, the least curvature is as large as the distance from it.
  const double distance = errors_between(differenced_, point);
  if (distance < kReachInClimb &&
      distance < kReachInClimb * kReachByFirmness * Curvature(differenced_, box()).least()) {
    here.hessian = differenced_.hessian;
    return here;
  }
  here.hessian = hessian_at(here, true);
  return differenced_ = here;
}

Evaluation LatentModel::by_quadrature(const Vector& point, bool with_derivatives) const {
  const std::optional<LatentMode> mode = mode_at(point);
  if (!mode) return {point};
  if (mode->joint != separated_) {
    std::optional<LatentBlocks> blocks = LatentBlocks::of(*mode->joint);
    if (!blocks) return {point};
    quadrature_ = std::make_unique<LatentQuadrature>(std::move(*blocks));
    separated_ = mode->joint;
  }
  Evaluation integral = quadrature_->integrate(parameters_at(point), *mode);
  if (!std::isfinite(integral.value)) return {point};
  if (quadrature_->error() > kUnsettledIntegral && ++unsettled_ > kMostUnsettled)
    throw unsettled_integral();
  if (const std::optional<Vector> start = quadrature_->higher_start(*mode)) {
    const std::optional<LatentMode> other = finder_.find(parameters_at(point), *start, false);
    if (other && other->height > mode->height + kHigherMode) {
      latent_ = other->latent;
      return by_quadrature(point, with_derivatives);
    }
  }
  if (with_derivatives) quadrature_->differentiate(slopes_at(point), *mode, integral);
  return with_link_bends(std::move(integral), point);
}

// Toward an open bound the curvature is lost in rounding. It is then given that of an asymptote.
Evaluation LatentModel::with_faded_bounds(Evaluation at) const {
  for (Index k = 0; at.finite() && k < size(); ++k) {
    if (link(k).shape == Link::Shape::identity ||
        abs(at.gradient[k]) + abs(at.hessian(k, k)) > kFadedSlope * at.noise)
      continue;
    at.hessian.row(k).setZero();
    at.hessian.col(k).setZero();
    at.hessian(k, k) = -2 * (abs(at.gradient[k]) + at.noise);
  }
  return at;
}

Evaluation LatentModel::at(const Vector& point) const {
  if (last_.point.size() == 0 || last_.point != point)
    last_ = with_faded_bounds(integration_ == Integration::quadrature ? by_quadrature(point, true)
                                                                      : by_laplace(point));
  return last_;
}

double LatentModel::value_at(const Vector& point) const {
  if (integration_ == Integration::quadrature) return by_quadrature(point, false).value;
  const std::optional<LatentMode> mode = mode_at(point);
  return mode ? mode->value : kNaN;
}

std::optional<Vector> LatentModel::approach(const Vector& start) const {
  double highest = -kInfinity;
  const Secant secant(box(), [&](const Vector& point, bool guess) {
    const Vector latent = latent_;
    Evaluation here = laplace_slope(point, false);
    if (!here.finite() || here.value < highest - here.noise) {
      latent_ = latent;
      if (guess) return Evaluation{point};
    } else if (guess) {
      here.hessian = made_concave(hessian_at(here, false));
    }
    highest = larger(here.value, highest);
    return here;
  });
  const Solution near = maximise(secant, start, kBySecants);
  return near.at.finite() ? std::optional(near.at.point) : std::nullopt;
}

Evaluation LatentModel::steadied(Evaluation peak) const {
  if (integration_ == Integration::quadrature || !peak.finite()) return peak;
  const bool collinear = Curvature(peak, box()).least() < kCollinear;
  if (!collinear && errors_between(differenced_, peak.point) < kReachAtPeak) return peak;
  Evaluation here = laplace_slope(peak.point, false);
  const std::optional<Matrix> axes =
      collinear ? principal_axes(peak.hessian, kLongestSlopeAxis) : std::nullopt;
  if (!here.finite()) return peak;
  if (axes) {
    Matrix changes(size(), size());
    for (Index k = 0; k < size(); ++k) {
      const double reach = relative_length(axes->col(k), peak.point);
      const double step = smaller(kSlopeStep, kLongestCurvedStep / reach);
      changes.col(k) = change_in_slope(here, step * axes->col(k), true) / step;
    }
    const Matrix along = product(axes->transpose(), changes);
    here.hessian = congruent((along + along.transpose()) / 2, inverse(*axes));
  }
  if (!axes || !here.finite()) here.hessian = hessian_at(here, true);
  return here.finite() ? last_ = with_faded_bounds(differenced_ = here) : peak;
}

void LatentModel::confirm(const Vector& point, bool height_only) const {
  if (integration_ == Integration::quadrature && std::isfinite(value_at(point))) {
    if (quadrature_->branched()) {
      throw bad_input(
          "`x` branches on a variable in `random`, so it cannot be integrated exactly.\nWrite the "
          "branch "
          "as ifelse(u > 0, ...), or use integration = \"laplace\" for an approximation.");
    }
    if (quadrature_->error() > kUnsettledIntegral) throw unsettled_integral();
    if (!height_only) unsettled_ = 0;
  }
  const std::optional<LatentMode> mode = mode_at(point);
  if (!mode) return;
  const Vector inputs = joined(parameters_at(point), mode->latent);
  Tape& tape = mode->joint->tape();
  const std::optional<std::string> fault =
      tape.replay(inputs) ? function_.fault_of(tape, inputs, function_.terms(inputs),
                                               height_only ? kForHeight : kAtResult)
                          : "it branches on a value that has underflowed";
  if (fault) throw TapeMismatch(*fault);
}

Vector LatentModel::confirmed_terms(const Vector& point) const {
  confirm(point, false);
  return terms(point);
}

}  // namespace fisherlik

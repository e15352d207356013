#include "marginal/laplace.h"

#include "family/frame.h"
#include "math/set_rows.h"
#include "math/term.h"

namespace fisherlik {
namespace {

// Far up an exponential each step gains one unit of its log.
constexpr int kMostModeSteps = 300;
constexpr int kMostStepHalvings = 50;
// Within this many standard errors of the mode, steps that stop shrinking are only rounding.
constexpr double kAtMode = 1e-4;
// Rounding in a sum of many rows can hide a gain below this, so the slopes judge such a step too.
constexpr double kHiddenGain = 1e-3;
// A start whose first step would gain this much for each effect may be worse than no effects.
constexpr double kFarFromMode = 100;
// A longer step in an effect is shortened. The limit doubles for as long as such steps succeed.
constexpr double kFirstReach = 4;
// Third derivatives are central differences of the exact second ones, over this share of a natural
// step. That leaves about ten digits.
constexpr double kThirdDerivativeStep = 3e-5;
// A score in the effects that is smaller than this moves no digit of the gradient.
constexpr double kNoScore = 1e-10;

// What the arrays of a sweep's scratch hold.
enum Scratch : std::uint8_t { kByPlace, kUp, kDown, kSolved };

}  // namespace

LaplaceApproximation::Sums& LaplaceApproximation::Sums::operator+=(const Sums& other) {
  rows += other.rows;
  score += other.score;
  more += other.more;
  return *this;
}

LaplaceApproximation::LaplaceApproximation(std::shared_ptr<const RegressionModel> fixed,
                                           Effects effects)
    : fixed_(std::move(fixed)),
      effects_(std::move(effects)),
      quadratic_(fixed_->family().quadratic_in_main && !fixed_->response().censored() &&
                 !fixed_->response().truncated() &&
                 std::all_of(effects_.places().begin(), effects_.places().end(),
                             [&](int place) { return place == fixed_->family().main; })) {}

// Only a location has a scale other than 1: that of the narrowest of a few rows' laws.
double LaplaceApproximation::natural_step(const Vector& point, int place) const {
  const Predictors& predictors = fixed_->predictors();
  if (predictors.frame().axis == Axis::count ||
      (place != fixed_->family().main && fixed_->family().parameters[place].role != Role::location))
    return 1;
  Workspace work;
  predictors.place(point, 0, work);
  double step = 1;
  for (std::size_t i = 0; i < work.rows.size; i += kStripRows / 4) {
    const double width = fixed_->response().law_of(predictors, work, i).distribution().bulk().width;
    if (width > 0) step = smaller(step, width);
  }
  return step;
}

void LaplaceApproximation::add_prior(const Vector& point, const Vector& effects, Sums& sums) const {
  // By itself, so that each of many small terms is not rounded to the size of the rows' total.
  double total = 0;
  effects_.for_each_prior_entry(point, [&](Index a, Index b, double entry, double, Index) {
    const double energy = entry * effects[a] * effects[b] * (a == b ? 0.5 : 1);
    total += energy;
    sums.rows.noise += 4 * kEpsilon * abs(energy);
    sums.score[a] -= entry * effects[b];
    if (a != b) sums.score[b] -= entry * effects[a];
  });
  sums.rows.value -= total;
  sums.rows.noise += fixed_->response().hidden_noise();
}

LaplaceApproximation::Sums LaplaceApproximation::expand(const Vector& point,
                                                        const Vector& effects) const {
  const Pattern& pattern = effects_.pattern();
  Sums sums = sweep(
      point, effects, Sums{{}, Vector::Zero(effects.size()), Vector::Zero(pattern.entries())},
      pattern.entries(), [&](const EffectStrip& strip, const StripTerms& terms, Sums& part) {
        part.rows.add_values(fixed_->predictors(), strip.work(), terms);
        strip.add_across([&](int place) { return terms[slope_part(place)]; }, part.score.data());
        strip.add_curvature(terms, part.more);
      });
  sums.more *= -1;
  add_prior(point, effects, sums);
  effects_.for_each_prior_entry(point, [&](Index a, Index b, double entry, double, Index) {
    sums.more[pattern.diagonal(a) + b - a] += entry;
  });
  if (!std::isfinite(sums.score.sum() + sums.more.sum())) sums.rows.value = kNaN;
  return sums;
}

// Levenberg and Marquardt's remedy for an information that is not positive definite.
std::optional<SparseFactor> LaplaceApproximation::damped(const Vector& information) const {
  const Pattern& pattern = effects_.pattern();
  for (int power = -1; power < kMostStepHalvings; ++power) {
    Vector raised = information;
    for (Index a = 0; a < pattern.size(); ++a) {
      double& entry = raised[pattern.diagonal(a)];
      entry = larger(abs(entry), 1) * (1 + std::ldexp(1, 2 * power));
    }
    if (auto factor = SparseFactor::of(pattern, raised, fixed_->predictors().algebra()))
      return factor;
  }
  return std::nullopt;
}

// Where a density is nearly straight, Newton's step for one effect can be vast, and the others'
// gains would hide its loss. This one moves each by about `reach` at most.
Vector LaplaceApproximation::step_within(double reach, Vector information, const Vector& score,
                                         const Vector& newton) const {
  const Pattern& pattern = effects_.pattern();
  for (Index a = 0; a < pattern.size(); ++a)
    information[pattern.diagonal(a)] += abs(score[a]) / reach;
  const auto factor =
      SparseFactor::of(pattern, std::move(information), fixed_->predictors().algebra());
  return factor ? factor->solve(score) : newton;
}

std::optional<Mode> LaplaceApproximation::mode(const Vector& point, const Vector& start,
                                               ModeTolerance tolerance) const {
  const Pattern& pattern = effects_.pattern();
  Vector effects = start;
  Sums here = expand(point, effects);
  bool may_restart = !start.isZero(0);
  const auto restart_if_better = [&] {
    if (!std::exchange(may_restart, false)) return false;
    Sums at_zero = expand(point, Vector::Zero(start.size()));
    if (!std::isfinite(at_zero.rows.value) || here.rows.value >= at_zero.rows.value) return false;
    effects.setZero();
    here = std::move(at_zero);
    return true;
  };
  if (!std::isfinite(here.rows.value) && !restart_if_better()) return std::nullopt;

  double last = kInfinity;
  double reach = kFirstReach;
  double rough_enough = 0;
  for (int count = 0; count < kMostModeSteps; ++count) {
    check_interrupt();
    Vector diagonal = Vector::NullaryExpr(pattern.size(),
                                          [&](Index a) { return here.more[pattern.diagonal(a)]; });
    std::optional<SparseFactor> factor =
        SparseFactor::of(pattern, std::move(here.more), fixed_->predictors().algebra());
    const bool concave = factor.has_value();
    if (!concave && !quadratic_) factor = damped(expand(point, effects).more);
    if (!factor) return std::nullopt;
    Vector step = factor->solve(here.score);
    const double gain = here.score.dot(step);
    const double decrement = sqrt(larger(gain, 0));
    const bool only_rounding =
        (decrement < kAtMode || gain < here.rows.noise) && decrement > last / 2;
    if (count == 0) rough_enough = tolerance.share * smaller(decrement, 1);
    const bool found = quadratic_ || decrement < tolerance.step || only_rounding;
    if (concave && (found || decrement < rough_enough))
      return Mode{effects + step, std::move(*factor), std::move(diagonal), step, !found};
    if (only_rounding) return std::nullopt;
    if (gain > kFarFromMode * static_cast<double>(start.size()) && restart_if_better()) continue;
    last = decrement;
    if (step.cwiseAbs().maxCoeff() > reach)
      step = step_within(reach *= 2, expand(point, effects).more, here.score, step);
    for (int halvings = 0;; ++halvings, step /= 2) {
      if (halvings == kMostStepHalvings) return std::nullopt;
      if (halvings > 0) reach = larger(reach / 4, kFirstReach);
      Sums there = expand(point, effects + step);
      const bool rises_by_slopes = gain < kHiddenGain && std::isfinite(there.rows.value) &&
                                   abs(there.score.dot(step)) < here.score.dot(step) / 2;
      if (!(there.rows.value >= here.rows.value - 4 * here.rows.noise) && !rises_by_slopes)
        continue;
      here = std::move(there);
      break;
    }
    effects += step;
  }
  return std::nullopt;
}

// Minus half the log determinant changes with each row's levels through the third derivatives, and
// with the loadings directly.
void LaplaceApproximation::add_volume_slopes(EffectStrip& strip, const StripTerms& terms,
                                             const Vector& inverse, const Values& steps,
                                             Sums& sums) const {
  const std::size_t rows = strip.size();
  StripTerms& up = sums.scratch[kUp];
  StripTerms& down = sums.scratch[kDown];
  StripArrays& solved = sums.scratch[kSolved];
  for (const int place : effects_.places()) {
    strip.through(inverse, place, solved);
    strip.observe(up, place, steps[place]);
    if (!quadratic_) strip.observe(down, place, -steps[place]);
    const double factor = (quadratic_ ? 0.5 : 0.25) / steps[place];
    for (const int other : effects_.places()) {
      std::array<double, kStripRows> covariance{};
      strip.add_to_loadings(other, terms[curvature_part(place, other)], solved, covariance.data(),
                            sums.rows.gradient);
      for (int moved = 0; moved < fixed_->family().size(); ++moved) {
        const int part = curvature_part(moved, other);
        const double* above = up[part];
        const double* beneath = quadratic_ ? terms[part] : down[part];
        double* slope = sums.scratch[kByPlace][moved];
        set_rows(slope, 0, rows, [=, &covariance](std::size_t i) {
          return slope[i] + factor * (above[i] - beneath[i]) * covariance[i];
        });
      }
    }
  }
}

Evaluation LaplaceApproximation::slope(const Vector& point, const Mode& mode, Parts parts) const {
  const Pattern& pattern = effects_.pattern();
  const Predictors& predictors = fixed_->predictors();
  const Vector& effects = mode.effects;
  const int places = fixed_->family().size();
  const Vector inverse = parts.volume ? mode.factor.selected_inverse() : Vector();
  Values steps(places);
  for (const int place : effects_.places()) {
    // The second derivatives of a quadratic are linear, so any step is exact.
    if (parts.volume)
      steps[place] =
          power_of_two_near(natural_step(point, place) * (quadratic_ ? 1 : kThirdDerivativeStep));
  }

  const Sums zero{{point.size(), false},
                  Vector::Zero(effects.size()),
                  Vector::Zero(effects.size()),
                  {StripArrays(places), predictors.blank_terms(), predictors.blank_terms(), {}}};
  Sums sums = sweep(
      point, effects, zero, effects.size(), [&](EffectStrip& strip, StripTerms& terms, Sums& part) {
        StripArrays& by_place = part.scratch[kByPlace];
        by_place.clear();
        part.rows.add_values(predictors, strip.work(), terms);
        strip.add_across([&](int place) { return terms[slope_part(place)]; }, part.score.data());
        if (parts.volume) add_volume_slopes(strip, terms, inverse, steps, part);
        if (parts.volume && !quadratic_)
          strip.add_across([&](int place) { return by_place[place]; }, part.more.data());
        for (int place = 0; place < places; ++place) {
          double* slope = terms[slope_part(place)];
          const double* more = by_place[place];
          const double own = parts.joint ? 1 : 0;
          set_rows(slope, 0, kStripRows, [=](std::size_t i) { return own * slope[i] + more[i]; });
        }
        part.rows.add_derivatives(predictors, strip.work(), terms);
        strip.add_to_loadings([&](int place) { return terms[slope_part(place)]; }, effects,
                              part.rows.gradient);
      });
  add_prior(point, effects, sums);

  // What rounding has left of the score is made good to first order, along with the mode's motion.
  const bool settled =
      quadratic_ && (sums.score.size() == 0 || sums.score.cwiseAbs().maxCoeff() < kNoScore);
  const Vector adjoint =
      settled ? Vector(Vector::Zero(effects.size()))
              : mode.factor.solve(parts.joint ? Vector(sums.more + sums.score) : sums.more);
  Evaluation result{
      point, parts.joint ? sums.rows.value : 0, std::move(sums.rows.gradient), {}, sums.rows.noise};
  if (!settled) result.gradient += slope_through_mode(point, effects, adjoint);
  effects_.for_each_prior_entry(point, [&](Index a, Index b, double, double change, Index moved) {
    if (moved < 0) return;
    const double product = (parts.joint ? effects[a] * effects[b] : 0) + adjoint[a] * effects[b] +
                           adjoint[b] * effects[a] +
                           (parts.volume ? inverse[pattern.diagonal(a) + b - a] : 0);
    result.gradient[moved] -= change * product * (a == b ? 0.5 : 1);
  });
  if (!parts.volume) return result;
  // The determinant is carried over the last step, to first order.
  result.value += sums.more.dot(mode.last_step) - mode.factor.log_determinant() / 2;
  effects_.add_prior_volume(result);
  result.noise += 4 * kEpsilon * abs(mode.factor.log_determinant());
  for (Index a = 0; a < pattern.size(); ++a)
    result.noise += 8 * kEpsilon * mode.diagonal[a] * inverse[pattern.diagonal(a)];
  return result;
}

// The gradient, in the point, of the rows' score in the effects along `adjoint`.
Vector LaplaceApproximation::slope_through_mode(const Vector& point, const Vector& effects,
                                                const Vector& adjoint) const {
  const int places = fixed_->family().size();
  const Sums zero{
      {point.size(), false}, {}, {}, {StripArrays(places), fixed_->predictors().blank_terms()}};
  return sweep(point, effects, zero, 0,
               [&](const EffectStrip& strip, const StripTerms& terms, Sums& part) {
                 StripArrays& moves = part.scratch[kByPlace];
                 StripTerms& changes = part.scratch[kUp];
                 moves.clear();
                 strip.add_times(adjoint, moves);
                 for (int place = 0; place < places; ++place) {
                   double* change = changes[slope_part(place)];
                   std::fill_n(change, kStripRows, 0);
                   for (const int moved : effects_.places()) {
                     const double* curvature = terms[curvature_part(place, moved)];
                     const double* move = moves[moved];
                     set_rows(change, 0, kStripRows,
                              [=](std::size_t i) { return change[i] + curvature[i] * move[i]; });
                   }
                 }
                 part.rows.add_derivatives(fixed_->predictors(), strip.work(), changes);
                 strip.add_to_loadings([&](int place) { return changes[slope_part(place)]; },
                                       effects, part.rows.gradient);
                 strip.add_to_loadings([&](int place) { return terms[slope_part(place)]; }, adjoint,
                                       part.rows.gradient);
               })
      .rows.gradient;
}

Matrix LaplaceApproximation::fixed_hessian(const Vector& point, const Mode& mode,
                                           Matrix* motion) const {
  const Predictors& predictors = fixed_->predictors();
  const Index size = effects_.size();
  const Sums zero{{predictors.size(), true}, {}, Vector::Zero(size * predictors.size())};
  const Sums sums =
      sweep(point, mode.effects, zero, zero.more.size(),
            [&](const EffectStrip& strip, const StripTerms& terms, Sums& part) {
              part.rows.add_derivatives(predictors, strip.work(), terms);
              std::array<double, kStripRows> weighted{};
              for (std::size_t k = 0; k < predictors.all().size(); ++k) {
                const Predictor& predictor = predictors.all()[k];
                for (Index j = 0; j < predictor.width(); ++j) {
                  const double* column = strip.work().columns[k][j];
                  strip.add_across(
                      [&](int place) {
                        const double* curvature = terms[curvature_part(place, predictor.place)];
                        set_rows(weighted.data(), 0, kStripRows,
                                 [=](std::size_t i) { return curvature[i] * column[i]; });
                        return weighted.data();
                      },
                      part.more.data() + (predictor.first + j) * size);
                }
              }
            });
  const Eigen::Map<const Matrix> across(sums.more.data(), size, predictors.size());
  Matrix hessian = sums.rows.hessian;
  if (motion != nullptr) motion->resize(size, predictors.size());
  for (Index j = 0; j < predictors.size(); ++j) {
    check_interrupt();
    const Vector solved = mode.factor.solve(across.col(j));
    for (Index i = j; i < predictors.size(); ++i) hessian(i, j) += across.col(i).dot(solved);
    if (motion != nullptr) motion->col(j) = solved;
  }
  return hessian.selfadjointView<Eigen::Lower>();
}

}  // namespace fisherlik

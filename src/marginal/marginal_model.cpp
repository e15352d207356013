#include "marginal/marginal_model.h"

#include "base/refusal.h"
#include "marginal/quadrature.h"

namespace fisherlik {
namespace {

// In standard errors, for each effect. Quadrature only needs to begin near the mode.
constexpr double kModeForQuadrature = 0.03;
// Toward a spread of 0, effects that kept their size would be far up their prior.
constexpr double kMostRescaling = 3;
// Up to this many rows times coordinates, central differences cost nothing that would be noticed.
constexpr double kMostForCentral = 1e5;
// Nearer its end than this, or than a hundredth over the number of times, a serial correlation's
// likelihood is continued as a quadratic.
constexpr double kSerialMargin = 1e-4;

// So many blocks put a peak within a few per cent.
constexpr Index kBlocksThatStandIn = 300;
constexpr Index kBlocksForEachCoordinate = 30;

// The main predictor's columns, as effects with no prior.
std::vector<EffectTerm> with_main_columns(std::vector<EffectTerm> terms,
                                          const Predictors& predictors) {
  const Columns& columns = predictors.main().columns;
  if (columns.width() > 0)
    terms.emplace_back(EffectFormula{Structure::flat, 0, columns.view()}, columns.basis(),
                       predictors);
  return terms;
}

Integration integration_for(const LaplaceApproximation& laplace, bool has_blocks,
                            const MarginalOptions& options) {
  const std::vector<EffectTerm>& terms = laplace.effects().terms();
  if (!terms.empty() && terms.front().structure() == Structure::flat) return Integration::none;
  if (laplace.is_exact()) return Integration::closed;
  return has_blocks && !options.force_laplace ? Integration::quadrature : Integration::laplace;
}

Refusal needs_independent_rows() {
  return bad_input(
      "this needs rows that are independent, or their expected information, and the model has "
      "random or absorbed effects.\nUse the observed information, and the profile likelihood.");
}

}  // namespace

MarginalModel::MarginalModel(std::shared_ptr<const RegressionModel> fixed,
                             std::vector<EffectTerm> terms, const MarginalOptions& options)
    : options_(options),
      has_blocks_(!options.reml && Blocks::exist(terms)),
      laplace_(fixed, Effects(terms, fixed->size(), has_blocks_)),
      integration_(integration_for(laplace_, has_blocks_, options)),
      box_(effects().coordinates()),
      anchor_(Vector::Zero(effects().size())) {
  box_.lower.head(fixed->size()) = fixed->box().lower;
  box_.upper.head(fixed->size()) = fixed->box().upper;
  for (Index k = fixed->size(); k < box_.lower.size(); ++k) {
    const Interval range = term_of(k).range(k - term_of(k).first_coordinate);
    box_.lower[k] = range.lower;
    box_.upper[k] = range.upper;
  }
  starts_.joint = anchor_;
  if (!options.reml) return;
  Effects wider(with_main_columns(std::move(terms), fixed->predictors()), fixed->size(), false);
  starts_.restricted = Vector::Zero(wider.size());
  restricted_.emplace(std::move(fixed), std::move(wider));
}

const EffectTerm& MarginalModel::term_of(Index parameter) const {
  return *std::find_if(
      effects().terms().begin(), effects().terms().end(),
      [&](const EffectTerm& term) { return parameter < term.first_coordinate + term.size(); });
}

bool MarginalModel::can_run_away(const EffectTerm& term) const {
  const Family& family = fixed().family();
  return term.is_grouped() && term.size() > 0 &&
         (family.axis() == Axis::count || family.parameters[term.place()].role != Role::location);
}

std::string MarginalModel::name(Index parameter) const {
  if (parameter < fixed().size()) return fixed().name(parameter);
  return term_of(parameter).formula().names[parameter - term_of(parameter).first_coordinate];
}

Link MarginalModel::link(Index parameter) const {
  if (parameter < fixed().size()) return fixed().link(parameter);
  return term_of(parameter).link(parameter - term_of(parameter).first_coordinate);
}

Evaluation MarginalModel::link_coordinate(Index parameter, const Vector& point) const {
  if (parameter >= fixed().size())
    return term_of(parameter).link_coordinate(parameter - term_of(parameter).first_coordinate,
                                              point);
  Evaluation result = fixed().link_coordinate(parameter, point.head(fixed().size()));
  result.point = point;
  result.gradient.conservativeResizeLike(Vector::Zero(size()));
  result.hessian.setZero(size(), size());
  return result;
}

Vector MarginalModel::point_at(const Vector& link_coordinates) const {
  Vector point = link_coordinates;
  point.head(fixed().size()) = fixed().point_at(link_coordinates.head(fixed().size()));
  for (const EffectTerm& term : effects().terms()) term.place_in(point);
  return point;
}

std::vector<Index> MarginalModel::voided_by(Index parameter) const {
  if (parameter < fixed().size()) return {};
  const Index first = term_of(parameter).first_coordinate;
  const auto pair = term_of(parameter).spreads_of(parameter - first);
  return pair ? std::vector{first + (*pair)[0], first + (*pair)[1]} : std::vector<Index>();
}

// The restricted likelihood is an integral over the coefficients in the user's units.
double MarginalModel::constant() const {
  double sum = fixed().constant();
  if (!restricted_) return sum;
  for (const EffectTerm& term : restricted_->effects().terms()) {
    const Matrix& basis = term.basis().matrix;
    for (Index j = 0, column = 0; term.structure() == Structure::flat && j < basis.rows(); ++j) {
      if (basis.row(j).any())
        sum += static_cast<double>(term.formula().levels) *
               (kLogRootTwoPi + log(abs(term.unit())) + log(abs(basis(j, column++))));
    }
  }
  return sum;
}

Matrix MarginalModel::expected_information(const Vector&) const { throw needs_independent_rows(); }
Contributions MarginalModel::contributions(const Vector&) const { throw needs_independent_rows(); }

Box MarginalModel::firm_box(const Vector& point) const {
  Box firm = box_;
  for (const EffectTerm& term : effects().terms()) {
    const Index k = term.first_coordinate + 1;
    if (term.structure() == Structure::serial && point[k - 1] == 0)
      firm.lower[k] = firm.upper[k] = point[k];
    for (Index column = 0; term.has_matrix() && column < term.width(); ++column) {
      const Index first = term.coordinate(column, column);
      const Index count = term.width() - column;
      if (point.segment(first, count).isZero(0))
        firm.lower.segment(first, count) = firm.upper.segment(first, count).setZero();
    }
  }
  return firm;
}

Vector MarginalModel::inside_ends(Vector point) const {
  for (const EffectTerm& term : effects().terms()) {
    if (term.structure() != Structure::serial) continue;
    const double most =
        1 - smaller(kSerialMargin, 0.01 / static_cast<double>(term.formula().times));
    point[term.first_coordinate + 1] = std::clamp(point[term.first_coordinate + 1], -most, most);
  }
  return point;
}

std::optional<Mode> MarginalModel::find_mode(const Vector& point, Starts& starts,
                                             ModeTolerance tolerance) const {
  // All that is not quadratic is in the rows' levels, so the best start leaves those as they were.
  Vector start = starts.joint;
  for (const EffectTerm& term : effects().terms()) {
    if (term.has_matrix() || term.size() == 0 || starts.point.size() == 0) continue;
    const double ratio = starts.point[term.first_coordinate] / point[term.first_coordinate];
    if (ratio < kMostRescaling) start.segment(term.first_effect, term.effects()) *= ratio;
  }
  std::optional<Mode> mode = laplace_.mode(point, start, tolerance);
  if (!mode && start != anchor_) mode = laplace_.mode(point, anchor_, tolerance);
  if (mode) starts = {mode->effects, std::move(starts.restricted), point};
  return mode;
}

std::optional<Mode> MarginalModel::mode_at(const Vector& point) const {
  return find_mode(inside_ends(point), starts_, kModeForLaplace);
}

Mode MarginalModel::mode_of_fit(const Vector& maximum) const {
  std::optional<Mode> mode = mode_at(maximum);
  if (!mode) throw no_convergence("the effects have no mode at the estimates.\nUse fewer effects.");
  return std::move(*mode);
}

std::optional<Mode> MarginalModel::mode_near(const Vector& point) const {
  return find_mode(inside_ends(point), starts_,
                   {kModeForQuadrature * sqrt(static_cast<double>(effects().size()))});
}

// Under REML the volume is taken where the main coefficients are at their best too, so it does not
// depend on them.
Evaluation MarginalModel::slope_from(const Vector& point, Starts& starts, ModeTolerance tolerance,
                                     std::optional<Mode>* kept) const {
  std::optional<Mode> mode = find_mode(point, starts, tolerance);
  if (!mode) return {point};
  Evaluation result =
      laplace_.slope(point, *mode, {true, !restricted_ && integration_ != Integration::none});
  if (kept != nullptr) *kept = std::move(mode);
  if (!restricted_) return result;
  const std::optional<Mode> wider = restricted_->mode(point, starts.restricted, kModeForLaplace);
  if (!wider) return {point};
  const Index width = fixed().predictors().main().width();
  starts.restricted = wider->effects;
  Evaluation volume = restricted_->slope(point, *wider, {false, true});
  volume.gradient.head(width).setZero();
  result.value += volume.value;
  result.gradient += volume.gradient;
  result.noise += volume.noise;
  return result;
}

Evaluation MarginalModel::slope_within(const Vector& point, ModeTolerance tolerance) const {
  last_mode_.reset();
  Evaluation result = last_slope_ = slope_from(inside_ends(point), starts_, tolerance, &last_mode_);
  if (last_mode_ && last_mode_->is_rough) last_mode_.reset();
  if (result.finite()) result.value += result.gradient.dot(point - result.point);
  result.point = point;
  return result;
}

std::optional<Evaluation> MarginalModel::quadrature_at(const Vector& point, int fineness,
                                                       std::size_t stride) const {
  if (!has_blocks_) return std::nullopt;
  if (shared_out_ && integration_ == Integration::quadrature) return shared_out_(point, fineness);
  if (!blocks_) blocks_.emplace(fixed(), effects());
  const std::optional<Mode> mode = mode_near(point);
  return mode ? by_quadrature(laplace_, *blocks_, point, *mode, fineness, stride)
              : Evaluation{point};
}

double MarginalModel::quadrature_work() const {
  constexpr double usual_nodes = 20;
  return static_cast<double>(fixed().strips().rows) * std::pow(usual_nodes, effects().grouped());
}

std::size_t MarginalModel::thinning() const {
  if (integration_ != Integration::quadrature || shared_out_) return 1;
  const Index blocks = effects().terms()[effects().columns().back().term].formula().levels;
  return std::max<Index>(blocks / (kBlocksThatStandIn + kBlocksForEachCoordinate * size()), 1);
}

// Laplace's Hessian takes a search for the mode for each coordinate.
double MarginalModel::value_at(const Vector& point) const {
  const bool by_one_mode =
      integration_ != Integration::quadrature && !shared_out_ && point.allFinite();
  return (by_one_mode ? slope_at(point) : at(point)).value;
}

Evaluation MarginalModel::evaluate(const Vector& point, bool careful) const {
  if (!point.allFinite()) return {point};
  if (shared_out_) return shared_out_(point, options_.fineness);
  const bool central =
      careful && static_cast<double>(fixed().strips().rows * size()) < kMostForCentral;
  Evaluation result = integration_ == Integration::quadrature
                          ? quadrature_at(point, options_.fineness).value_or(Evaluation{point})
                          : by_differences(inside_ends(point), central);
  if (!result.finite()) return {point};
  const Vector beyond = point - result.point;
  result.value += result.gradient.dot(beyond) + quadratic_form(result.hessian, beyond) / 2;
  result.gradient += times(result.hessian, beyond);
  result.point = point;
  // A column of zeros can turn into the later ones with no change in the covariance. That freedom
  // is none of the likelihood's, so it is given a curvature.
  for (const EffectTerm& term : effects().terms()) {
    for (Index column = 0; term.has_matrix() && column < term.width(); ++column) {
      const Index first = term.coordinate(column, column);
      if (!point.segment(first, term.width() - column).isZero(0)) continue;
      for (Index row = column + 1; row < term.width(); ++row) {
        const Index k = term.coordinate(row, column);
        if (point[term.coordinate(row, row)] != 0)
          result.hessian(k, k) = -abs(result.hessian(first, first));
      }
    }
  }
  return result;
}

}  // namespace fisherlik

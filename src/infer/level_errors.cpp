#include "infer/level_errors.h"

#include "base/refusal.h"
#include "infer/predictions.h"
#include "math/rmath.h"
#include "math/roots.h"
#include "math/standard_laws.h"

namespace fisherlik {
namespace {

// The main level's nodes are equally spaced out to this many standard deviations past the limit's
// score, at most this many of the law's widths apart, and at most this many on each side.
constexpr double kLevelReach = 4;
constexpr double kWidthsApart = 0.8;
constexpr double kMostLevelNodes = 1000;
// The other levels take the three-point Gauss-Hermite rule, up to this many of them.
constexpr Index kMostOtherLevels = 4;
constexpr double kLimitShareOfWidth = 1e-7;
// A prediction that bends by less than this share of its error has Wald's limits. Any other is
// followed by steps between these multiples of the radius, which leave it five digits.
constexpr double kLinearEnough = 1e-5;
constexpr double kLongestAscent = 20;
constexpr double kShortestAscent = 2e-3;
constexpr int kMostAscents = 60;
constexpr double kVarianceStep = 1e-5;
constexpr double kLeastDegrees = 1;
// A Normal tail beyond this score is near underflow.
constexpr double kFurthestReach = 35;

// A row's law, averaged over its levels.
class AverageLaw {
 public:
  AverageLaw(const Predictors& rows, const Values& coordinates, Matrix covariance,
             const Frame& frame, double score) {
    const Family& family = rows.family();
    const int main = family.main;
    struct Node {
      Vector shift;
      double weight;
    };
    std::vector<Node> nodes{{Vector::Zero(family.size()), 1}};
    for (int place = 0, used = 0; place < family.size() && used < kMostOtherLevels; ++place) {
      if (place == main || !(covariance(place, place) > 0)) continue;
      const Vector along = covariance.col(place) / sqrt(covariance(place, place));
      covariance -= along.lazyProduct(along.transpose());
      ++used;
      for (const Node& node : std::exchange(nodes, {})) {
        for (const double way : {-1.0, 0.0, 1.0})
          nodes.push_back(
              {node.shift + way * sqrt(3.0) * along, node.weight * (way == 0 ? 4 : 1) / 6});
      }
    }
    const RowLaw middle = RowLaw::of_row(family, coordinates, frame);
    bulk_ = middle.distribution().bulk();
    const double spread = sqrt(larger(covariance(main, main), 0));
    const double width =
        frame.axis == Axis::count ? bulk_.width / (1 + bulk_.centre) / 2 : bulk_.width;
    const double step = std::clamp(kWidthsApart * width / spread,
                                   (kLevelReach + score) / kMostLevelNodes, kWidthsApart);
    const int reach = static_cast<int>((kLevelReach + score) / step);
    bulk_.centre += middle.shift();
    for (const Node& node : nodes) {
      for (int k = -reach; k <= reach; ++k) {
        Values moved = coordinates;
        for (const Predictor& one : rows.all()) {
          const double level = unbent(one.bend, coordinates[one.place]) + node.shift[one.place] +
                               (one.place == main ? k * step * spread : 0);
          const Interval range =
              one.lone ? ranges_of(one.role).searched : Interval{-kInfinity, kInfinity};
          moved[one.place] = std::clamp(bent(one.bend, level), range.lower, range.upper);
        }
        laws_.push_back(RowLaw::of_row(family, moved, frame));
        weights_.push_back(node.weight * exp(-k * step * k * step / 2));
        total_ += weights_.back();
      }
    }
  }

  // On the axis.
  double quantile(double size, Tail tail) const {
    const bool discrete = laws_[0].distribution().discrete();
    const auto excess = [&](double y) {
      check_interrupt();
      double sum = 0;
      for (std::size_t k = 0; k < laws_.size(); ++k)
        sum += weights_[k] * exp(log_tail(laws_[k].distribution(),
                                          discrete ? std::floor(y) : y - laws_[k].shift(), tail)
                                     .value);
      return tail == Tail::lower ? sum / total_ - size : size - sum / total_;
    };
    const double found = find_root(excess, bulk_.centre, bulk_.width,
                                   discrete ? 0.5 : kLimitShareOfWidth * bulk_.width);
    return discrete ? std::floor(found) : found;
  }

 private:
  std::vector<RowLaw> laws_;
  Values weights_;
  double total_ = 0;
  Bulk bulk_{};
};

// A row's prediction, as a function of the standard Normal variables behind its levels.
class ScoredPrediction {
 public:
  ScoredPrediction(const Prediction& prediction, const Workspace& work, std::size_t i,
                   const Matrix& covariance)
      : prediction_(prediction), coordinates_(work.coordinates(i)) {
    const Spectrum axes = spectrum(covariance);
    root_ = axes.vectors * axes.values.cwiseMax(0).cwiseSqrt().asDiagonal();
    row_.first_row = work.row(i);
    row_.rows.coordinates.resize(static_cast<int>(coordinates_.size()));
  }

  Evaluation at(const Vector& scores) {
    const Vector shift = times(root_, scores);
    for (const Predictor& one : prediction_.predictors().all()) {
      const double own = coordinates_[one.place];
      const Interval range =
          one.lone ? ranges_of(one.role).searched : Interval{-kInfinity, kInfinity};
      row_.rows.coordinates[one.place][0] =
          shift[one.place] == 0
              ? own
              : std::clamp(bent(one.bend, unbent(one.bend, own) + shift[one.place]), range.lower,
                           range.upper);
    }
    const Term term = prediction_.at(row_, 0);
    const Index size = scores.size();
    const Vector slopes =
        Vector::NullaryExpr(size, [&](Index a) { return term.slope(static_cast<int>(a)); });
    const Matrix bends = Matrix::NullaryExpr(size, size, [&](Index a, Index b) {
      return term.curvature(static_cast<int>(a), static_cast<int>(b));
    });
    return {scores, term.value, transpose_times(root_, slopes), congruent(bends, root_)};
  }

  // Of sign times the function, within this radius: by projected ascent, from the centre and from
  // each end of the widest axis.
  double greatest(const Evaluation& centre, double sign, double radius) {
    double best = sign * centre.value;
    for (const double end : {0.0, -radius, radius}) {
      Evaluation here = end == 0 ? centre : at(end * Vector::Unit(root_.cols(), root_.cols() - 1));
      double length = kLongestAscent * radius;
      for (int step = 0; step < kMostAscents && here.finite(); ++step) {
        Vector next = here.point + sign * length * here.gradient.normalized();
        next *= smaller(radius / next.norm(), 1);
        if (!((next - here.point).norm() > kShortestAscent * radius)) break;
        Evaluation there = at(next);
        if (there.finite() && sign * there.value > sign * here.value) {
          here = std::move(there);
        } else {
          length /= 3;
        }
      }
      if (here.finite()) best = larger(best, sign * here.value);
    }
    return best;
  }

 private:
  const Prediction& prediction_;
  Values coordinates_;
  Matrix root_;
  Workspace row_;
};

// The variance, on the main level's scale, that a row's own law has.
double own_variance(const Family& family, const Values& coordinates, const Frame& frame) {
  const Bulk bulk = RowLaw::of_row(family, coordinates, frame).distribution().bulk();
  return std::pow(frame.axis == Axis::count ? bulk.width / (1 + bulk.centre) : bulk.width, 2);
}

// The Normal score that a limit must have, if the variances are estimated: Student's, with
// Satterthwaite's degrees of freedom. In a Normal linear model that is exact.
double reach_for(double level, const LevelErrors& errors, const LevelErrors::Parts& parts,
                 const Values& coordinates, const Frame& frame) {
  const Predictors& rows = errors.rows();
  const double own = own_variance(rows.family(), coordinates, frame);
  Vector error = parts.fresh_error;
  for (const Predictor& one : rows.all()) {
    if (one.place == rows.family().main || one.width() == 0) continue;
    const auto moved = [&](double step) {
      Values beside = coordinates;
      beside[one.place] = bent(one.bend, unbent(one.bend, coordinates[one.place]) + step);
      return log(own_variance(rows.family(), beside, frame));
    };
    const double slope = own * (moved(kVarianceStep) - log(own)) / kVarianceStep;
    if (std::isfinite(slope)) error += slope * parts.estimated.col(one.place);
  }
  const double degrees =
      larger(2 * std::pow(own + parts.fresh, 2) / error.squaredNorm(), kLeastDegrees);
  if (!std::isfinite(degrees)) return normal_quantile((1 - level) / 2, Tail::upper);
  // Maximum likelihood has not paid for the main coefficients.
  const double share =
      static_cast<double>(rows.main().width()) / errors.model().fixed().response().size();
  const double left =
      errors.model().options().reml ? degrees : larger(degrees - larger(share * degrees, 1), 1);
  return smaller(student_quantile((1 - level) / 2, left, Tail::upper) * sqrt(degrees / left),
                 kFurthestReach);
}

template <class Visit>
Matrix for_each_new_row(const LevelErrors& errors, const Vector& maximum, Index columns,
                        Visit visit) {
  const Predictors& rows = errors.rows();
  Matrix results = Matrix::Constant(static_cast<Index>(rows.rows()), columns, kNaN);
  Progress progress("Predicting", rows.rows());
  Workspace work;
  for (std::size_t strip = 0; strip < Strips{rows.rows()}.count(); ++strip) {
    progress.reach(strip * kStripRows);
    rows.place(maximum, strip, work);
    for_each_block(work.rows.size, 8, [&](std::size_t i) {
      const LevelErrors::Parts parts = errors.of_row(work, i);
      const Values coordinates = work.coordinates(i);
      if (parts.covariance().allFinite() && std::all_of(coordinates.begin(), coordinates.end(),
                                                        [](double x) { return std::isfinite(x); }))
        results.row(static_cast<Index>(work.row(i))) = visit(work, i, parts);
    });
  }
  return results;
}

}  // namespace

LevelErrors::LevelErrors(const MarginalModel& model, const Vector& maximum, const Predictors& rows,
                         std::vector<EffectTerm> terms)
    : model_(model),
      rows_(rows),
      terms_(std::move(terms)),
      errors_(model, model.curvature_at(maximum), model.firm_box(maximum)),
      mode_(model.mode_of_fit(maximum)),
      inverse_(mode_.factor.selected_inverse()),
      motion_(model.motion_of_effects(maximum).transpose()) {
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    terms_[k].first_coordinate = model.effects().terms()[k].first_coordinate;
    terms_[k].first_effect = model.effects().terms()[k].first_effect;
    loadings_.push_back(model.effects().terms()[k].loadings(maximum));
  }
}

// A new row may join effects that no fitted row does, and then the factor must be solved.
void LevelErrors::add_conditional(const std::vector<Entry>& entries, Matrix& covariance) const {
  const Pattern& pattern = model_.effects().pattern();
  for (const Entry& a : entries) {
    Vector solved;
    for (const Entry& b : entries) {
      const Index position = pattern.position(a.effect, b.effect);
      if (position < 0 && solved.size() == 0)
        solved = mode_.factor.solve(Vector::Unit(pattern.size(), a.effect));
      covariance(a.place, b.place) +=
          a.loaded * b.loaded * (position < 0 ? solved[b.effect] : inverse_[position]);
    }
  }
}

LevelErrors::Parts LevelErrors::of_row(const Workspace& work, std::size_t i) const {
  const int places = rows_.family().size();
  const std::size_t row = work.row(i);
  Matrix result = Matrix::Zero(places, places);
  Matrix gradients(model_.size(), places);
  for (int place = 0; place < places; ++place)
    gradients.col(place) = rows_.gradient_of(Term::variable(0, place), work, i, model_.size());
  std::vector<Entry> entries;
  double fresh = 0;
  Vector fresh_gradient = Vector::Zero(model_.size());
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    const EffectTerm& term = terms_[k];
    if (term.formula().z.rows == 0) continue;
    const Vector z = Vector::NullaryExpr(term.width(), [&](Index j) { return term.value(row, j); });
    const Vector loaded =
        term.has_matrix() ? transpose_times(loadings_[k], z) : Vector(z * loadings_[k](0, 0));
    if (term.is_grouped() && term.formula().level[row] < 1) {
      result(term.place(), term.place()) += loaded.squaredNorm();
      if (term.place() != rows_.family().main) continue;
      fresh += loaded.squaredNorm();
      for (Index column = 0; column < term.width(); ++column) {
        for (Index j = column; j < term.width(); ++j)
          fresh_gradient[term.coordinate(j, column)] += 2 * loaded[column] * z[j];
      }
      continue;
    }
    gradients.col(term.place()) += times(motion_.middleCols(term.effect_of(row), term.width()), z);
    for (Index j = 0; j < term.width(); ++j)
      entries.push_back({term.effect_of(row) + j, term.place(), loaded[j]});
  }
  add_conditional(entries, result);
  Matrix spreads(errors_.local().gradient.size(), places);
  for (int place = 0; place < places; ++place)
    spreads.col(place) = errors_.of(gradients.col(place));
  return {std::move(result), std::move(spreads), fresh, errors_.of(fresh_gradient)};
}

Vector predictor_errors(const LevelErrors& errors, const Predictor& predictor,
                        const Vector& maximum) {
  return for_each_new_row(
      errors, maximum, 1, [&](const Workspace&, std::size_t, const LevelErrors::Parts& parts) {
        const Matrix covariance = parts.covariance();
        return Vector::Constant(
            1, abs(predictor.unit) * sqrt(covariance(predictor.place, predictor.place)));
      });
}

Matrix conditional_limits(const Prediction& prediction, const LevelErrors& errors,
                          const Vector& maximum, double goal) {
  return for_each_new_row(
      errors, maximum, 3,
      [&](const Workspace& work, std::size_t i, const LevelErrors::Parts& parts) {
        ScoredPrediction function(prediction, work, i, parts.covariance());
        const Evaluation centre = function.at(Vector::Zero(parts.given.rows()));
        const double error = std::isfinite(centre.value) ? centre.gradient.norm() : kNaN;
        Interval range{centre.value - goal * error, centre.value + goal * error};
        if (centre.hessian.norm() * goal > kLinearEnough * error)
          range = {-function.greatest(centre, -1, goal), function.greatest(centre, 1, goal)};
        const Link& link = prediction.link();
        const Eigen::RowVector2d limits = limits_for_user(link, range.lower, range.upper);
        return Eigen::RowVector3d(error * abs(link.slope(centre.value)), limits[0], limits[1]);
      });
}

Matrix new_response_limits(const LevelErrors& errors, const Vector& trials, const Vector& maximum,
                           double level) {
  const int main = errors.rows().family().main;
  return for_each_new_row(
      errors, maximum, 2,
      [&](const Workspace& work, std::size_t i, const LevelErrors::Parts& parts) {
        Frame frame = errors.rows().frame();
        frame.trials = trials[static_cast<Index>(work.row(i)) % trials.size()];
        Matrix covariance = parts.given;
        covariance(main, main) += parts.estimated.col(main).squaredNorm();
        const double reach = reach_for(level, errors, parts, work.coordinates(i), frame);
        const AverageLaw law(errors.rows(), work.coordinates(i), covariance, frame, reach);
        const double tail = exp(StandardNormal::log_survival(Jet<double, 1>(reach)).value);
        return Eigen::RowVector2d(restore(frame, law.quantile(tail, Tail::lower)),
                                  restore(frame, law.quantile(tail, Tail::upper)));
      });
}

}  // namespace fisherlik

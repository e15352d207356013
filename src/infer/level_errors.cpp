#include "infer/level_errors.h"

#include "base/refusal.h"
#include "infer/predictions.h"
#include "math/roots.h"

namespace fisherlik {
namespace {

// The main level's nodes are equally spaced out to this many standard deviations, at most this
// many of the law's widths apart, and at most this many on each side.
constexpr double kLevelReach = 5;
constexpr double kWidthsApart = 0.8;
constexpr double kMostLevelNodes = 1000;
// The other levels take the three-point Gauss-Hermite rule, up to this many of them.
constexpr Index kMostOtherLevels = 4;
constexpr double kLimitShareOfWidth = 1e-7;

// A row's law, averaged over its levels.
class AverageLaw {
 public:
  AverageLaw(const Predictors& rows, const Values& coordinates, Matrix covariance,
             const Frame& frame) {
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
    const double step =
        std::clamp(kWidthsApart * width / spread, kLevelReach / kMostLevelNodes, kWidthsApart);
    const int reach = static_cast<int>(kLevelReach / step);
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
      const Matrix covariance = errors.covariance(work, i);
      const Values coordinates = work.coordinates(i);
      if (covariance.allFinite() && std::all_of(coordinates.begin(), coordinates.end(),
                                                [](double x) { return std::isfinite(x); }))
        results.row(static_cast<Index>(work.row(i))) = visit(work, i, covariance);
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

Matrix LevelErrors::covariance(const Workspace& work, std::size_t i) const {
  const int places = rows_.family().size();
  const std::size_t row = work.row(i);
  Matrix result = Matrix::Zero(places, places);
  Matrix gradients(model_.size(), places);
  for (int place = 0; place < places; ++place)
    gradients.col(place) = rows_.gradient_of(Term::variable(0, place), work, i, model_.size());
  std::vector<Entry> entries;
  for (std::size_t k = 0; k < terms_.size(); ++k) {
    const EffectTerm& term = terms_[k];
    if (term.formula().z.rows == 0) continue;
    const Vector z = Vector::NullaryExpr(term.width(), [&](Index j) { return term.value(row, j); });
    const Vector loaded =
        term.has_matrix() ? transpose_times(loadings_[k], z) : Vector(z * loadings_[k](0, 0));
    if (term.is_grouped() && term.formula().level[row] < 1) {
      result(term.place(), term.place()) += loaded.squaredNorm();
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
  return result + product(spreads.transpose(), spreads);
}

Vector predictor_errors(const LevelErrors& errors, const Predictor& predictor,
                        const Vector& maximum) {
  return for_each_new_row(
      errors, maximum, 1, [&](const Workspace&, std::size_t, const Matrix& covariance) {
        return Vector::Constant(
            1, abs(predictor.unit) * sqrt(covariance(predictor.place, predictor.place)));
      });
}

Matrix conditional_limits(const Prediction& prediction, const LevelErrors& errors,
                          const Vector& maximum, double goal) {
  return for_each_new_row(
      errors, maximum, 3, [&](const Workspace& work, std::size_t i, const Matrix& covariance) {
        const Term term = prediction.at(work, i);
        const Vector slopes = Vector::NullaryExpr(
            covariance.rows(), [&](Index place) { return term.slope(static_cast<int>(place)); });
        const double error =
            std::isfinite(term.value) ? sqrt(larger(quadratic_form(covariance, slopes), 0)) : kNaN;
        const Link& link = prediction.link();
        const Eigen::RowVector2d limits =
            limits_for_user(link, term.value - goal * error, term.value + goal * error);
        return Eigen::RowVector3d(error * abs(link.slope(term.value)), limits[0], limits[1]);
      });
}

Matrix new_response_limits(const LevelErrors& errors, const Vector& trials, const Vector& maximum,
                           double level) {
  return for_each_new_row(
      errors, maximum, 2, [&](const Workspace& work, std::size_t i, const Matrix& covariance) {
        Frame frame = errors.rows().frame();
        frame.trials = trials[static_cast<Index>(work.row(i)) % trials.size()];
        const AverageLaw law(errors.rows(), work.coordinates(i), covariance, frame);
        return Eigen::RowVector2d(restore(frame, law.quantile((1 - level) / 2, Tail::lower)),
                                  restore(frame, law.quantile((1 - level) / 2, Tail::upper)));
      });
}

}  // namespace fisherlik

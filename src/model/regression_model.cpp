#include "model/regression_model.h"

#include "base/refusal.h"
#include "model/firth.h"
#include "model/strip_sums.h"
#include "model/tangent.h"

namespace fisherlik {
RegressionModel::RegressionModel(Predictors predictors, const Response& response, bool firth,
                                 Elsewhere elsewhere)
    : predictors_(std::move(predictors)),
      response_(response),
      batch_(&family().batch()),
      strips_{predictors_.rows()},
      firth_(firth),
      elsewhere_(std::move(elsewhere)),
      jacobian_(Matrix::Zero(predictors_.size(), predictors_.size())),
      box_(predictors_.size()) {
  for (const Predictor& predictor : predictors_.all()) add_coefficients(predictor);
}

void RegressionModel::add_coefficients(const Predictor& predictor) {
  const Matrix& basis = predictor.columns.basis().matrix;
  for (Index j = 0; j < basis.rows(); ++j) {
    const double largest = basis.cols() > 0 ? basis.row(j).cwiseAbs().maxCoeff() : 0;
    if (largest == 0) continue;
    const auto k = static_cast<Index>(links_.size());
    const double length = largest * (basis.row(j) / largest).norm();
    jacobian_.row(k).segment(predictor.first, predictor.width()) =
        basis.row(j) / std::copysign(length, predictor.unit);
    Link link{Link::Shape::identity, j == 0 && predictor.formula.intercept ? predictor.origin : 0,
              length * abs(predictor.unit)};
    if (predictor.lone) {
      if (predictor.role == Role::reciprocal) link = {Link::Shape::minus_log, 0, 1, 0};
      if (predictor.role == Role::share) link = {Link::Shape::log_odds, 0, 1, 0, 1};
      if (predictor.role == Role::excess) link = {Link::Shape::plus_log, 0, 1, 0};
      if (predictor.role == Role::tail_index) link.lowest = -1;
      if (predictor.place == family().threshold()) link.highest = 0;
      link.limited_by_data = is_limited_by_data(predictor.role);
      box_.lower[k] = larger(link.lowest, ranges_of(predictor.role).searched.lower);
      box_.upper[k] = smaller(link.highest, ranges_of(predictor.role).searched.upper);
    }
    // What centring took from the main predictor, it also took from each other intercept.
    const Basis& main = predictors_.main().columns.basis();
    if (j == 0 && predictor.formula.intercept && main.centres.size() > 0)
      jacobian_.row(k).head(main.matrix.cols()) =
          transpose_times(main.matrix, main.centres) / length;
    links_.push_back(link);
    names_.push_back(predictor.formula.names.at(j));
  }
}

bool RegressionModel::creased() const {
  return predictors_.main().role == Role::cusp || family().has_walls;
}

void RegressionModel::confirm_family(const Vector& point, bool whole) const {
  if (!family().is_built) return;
  Workspace work;
  predictors_.place(point, 0, work);
  StripRows& rows = work.rows;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const Event event = response_.data().event(i);
    if (event.weight == 0) continue;
    for (int j = 0; j < family().size(); ++j) rows.coordinates[j][kept] = rows.coordinates[j][i];
    rows.x[kept++] = std::isfinite(event.lower) ? event.lower : event.upper;
  }
  rows.size = kept;
  family().confirm(rows, predictors_.frame(), whole);
}

RegressionModel RegressionModel::thinned(std::size_t rows) const {
  RegressionModel few = *this;
  few.elsewhere_ = nullptr;
  few.strips_ = strips_.thinned_to(rows);
  return few;
}

Evaluation RegressionModel::sum(const Vector& point,
                                const std::function<void(Workspace&, StripTerms&)>& fill) const {
  StripSums sums =
      sum_over_strips(strips_, size() * size(), [&](std::size_t first, std::size_t last) {
        StripSums part(size(), true);
        Workspace work;
        StripTerms terms = predictors_.blank_terms();
        for (std::size_t k = first; k < last; ++k) {
          predictors_.place(point, strips_.index(k), work);
          fill(work, terms);
          response_.weigh(work, terms);
          part.add_values(predictors_, work, terms);
          part.add_derivatives(predictors_, work, terms);
        }
        return part;
      });
  sums.noise += response_.hidden_noise() / static_cast<double>(strips_.stride);
  return {point, sums.value, std::move(sums.gradient), sums.hessian.selfadjointView<Eigen::Lower>(),
          sums.noise};
}

void RegressionModel::terms_at_levels(Workspace& work, StripTerms& terms) const {
  predictors_.bend(work.rows);
  response_.observe(predictors_, *batch_, creased() ? kLeastSoftness : 0, work, terms);
  response_.weigh(work, terms);
}

Evaluation RegressionModel::log_likelihood(const Vector& point, double softness) const {
  if (elsewhere_) {
    const Matrix packed =
        elsewhere_(*this, Question::likelihood, point, Matrix::Constant(1, 1, softness));
    const double* rest = packed.data() + size() * size();
    constant_elsewhere_ = rest[size() + 2];
    return {point, rest[size()], Eigen::Map<const Vector>(rest, size()),
            Eigen::Map<const Matrix>(packed.data(), size(), size()), rest[size() + 1]};
  }
  return sum(point, [&](Workspace& work, StripTerms& terms) {
    response_.observe(predictors_, *batch_, softness, work, terms);
  });
}

Matrix RegressionModel::packed_log_likelihood(const Vector& point, double softness) const {
  const Evaluation here = log_likelihood(point, softness);
  Vector packed(size() * (size() + 1) + 3);
  packed << Eigen::Map<const Vector>(here.hessian.data(), size() * size()), here.gradient,
      here.value, here.noise, constant();
  return packed;
}

Evaluation RegressionModel::softened(const Vector& point, double softness) const {
  Evaluation result = log_likelihood(point, softness);
  if (rein_) return rein_->applied_to(std::move(result));
  return firth_ ? with_firth_penalty(*this, std::move(result)) : result;
}

Matrix RegressionModel::expected_information(const Vector& point) const {
  if (elsewhere_) return elsewhere_(*this, Question::information, point, {});
  // Under a canonical link the observed information does not depend on the data.
  const bool canonical = family().reduction == ReductionKind::total && family().mean_is_main;
  if (canonical && !response_.censored()) return -log_likelihood(point, 0).hessian;
  return -sum(point, [&](Workspace& work, StripTerms& terms) {
            response_.expect(predictors_, work, terms);
          }).hessian;
}

void RegressionModel::for_each_strip(
    const Vector& point,
    const std::function<void(const Workspace&, const StripTerms&)>& visit) const {
  Workspace work;
  StripTerms terms = predictors_.blank_terms();
  for (std::size_t k = 0; k < strips_.count(); ++k) {
    check_interrupt();
    predictors_.place(point, strips_.index(k), work);
    response_.observe(predictors_, *batch_, 0, work, terms);
    visit(work, terms);
  }
}

void RegressionModel::for_each_row(
    const Strips& strips, const Vector& point,
    const std::function<void(const Workspace&, std::size_t)>& visit) const {
  Workspace work;
  for (std::size_t k = 0; k < strips.count(); ++k) {
    check_interrupt();
    predictors_.place(point, strips.index(k), work);
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      if (response_.weight(work.first_row + i) > 0) visit(work, i);
    }
  }
}

Interval RegressionModel::range_of(const Vector& point, int place) const {
  Interval range{kInfinity, -kInfinity};
  for_each_row(strips_, point, [&](const Workspace& work, std::size_t i) {
    const double value = work.rows.coordinates[place][i];
    range = {smaller(value, range.lower), larger(value, range.upper)};
  });
  return range;
}

Contributions RegressionModel::contributions(const Vector& point) const {
  if (elsewhere_) throw needs_rows();
  const auto rows = static_cast<Index>(predictors_.rows());
  Contributions each{Vector(rows), Matrix(rows, size()), Vector(rows)};
  for_each_strip(point, [&](const Workspace& work, const StripTerms& terms) {
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      const auto row = static_cast<Index>(work.first_row + i);
      each.values[row] = terms[0][i];
      each.scores.row(row) = predictors_.gradient_of(term_at(terms, work, i), work, i);
      each.weights[row] = response_.weight(row);
    }
  });
  return each;
}

CanonicalMap RegressionModel::canonical_map(const Vector& maximum) const {
  if (response_.censored() || elsewhere_ || !family().has_tangents())
    return Model::canonical_map(maximum);
  const Observations& data = response_.data();
  struct Row {
    Tangent tangent;
    Values coordinates;
  };
  std::vector<Row> rows(predictors_.rows());
  for_each_strip(maximum, [&](const Workspace& work, const StripTerms&) {
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      const Event event = data.event(work.first_row + i);
      if (event.weight == 0) continue;
      const RowLaw law = response_.law_of(predictors_, work, i);
      const Interval window = data.window_of(event);
      rows[work.first_row + i] = {
          data.discrete()
              ? Tangent::of_counts(law, window)
              : Tangent::of_value(law, standardise(predictors_.frame(), event.lower), window),
          work.coordinates(i)};
    }
  });
  return [this, rows = std::move(rows)](const Vector& point) {
    Canonical sum{Vector::Zero(size()), Matrix::Zero(size(), size())};
    for_each_strip(point, [&](const Workspace& work, const StripTerms&) {
      for (std::size_t i = 0; i < work.rows.size; ++i) {
        const Row& row = rows[work.first_row + i];
        const Terms terms = row.tangent.at(response_.law_of(predictors_, work, i));
        for (const Predictor& predictor : predictors_.all()) {
          const Term unit =
              predictors_.in_levels(Term::variable(0, predictor.place), row.coordinates);
          const Vector along =
              predictors_.gradient_of(unit, work, i) * response_.weight(work.first_row + i);
          const Term term = predictors_.in_levels(terms[predictor.place], work.coordinates(i));
          sum.value += along * term.value;
          sum.jacobian += along.lazyProduct(predictors_.gradient_of(term, work, i).transpose());
        }
      }
    });
    return sum;
  };
}

double RegressionModel::drop_equivariant(Vector& link_coordinates) const {
  const std::vector<Predictor>& all = predictors_.all();
  const bool lone = std::all_of(all.begin() + 1, all.end(), [](const Predictor& other) {
    return other.lone || other.width() == 0;
  });
  if (!lone || response_.truncated() || !predictors_.main_only_moves()) return 0;
  link_coordinates.head(all[0].width()).setZero();
  const Predictor* scale = predictors_.free_at(family().spread);
  if (family().axis() != Axis::linear || scale == nullptr) return 0;
  return -std::exchange(link_coordinates[scale->first], 0) * static_cast<double>(all[0].width());
}

Evaluation RegressionModel::link_coordinate(Index parameter, const Vector& point) const {
  const Vector gradient = jacobian_.row(parameter);
  return {point, gradient.dot(point), gradient, Matrix::Zero(size(), size()),
          2 * kEpsilon * gradient.cwiseAbs().dot(point.cwiseAbs())};
}

Vector RegressionModel::point_at(const Vector& link_coordinates) const {
  Vector point = link_coordinates;
  // Each predictor's block is triangular, and may also lean on the main one's.
  for (const Predictor& predictor : predictors_.all()) {
    const Index first = predictor.first;
    for (Index k = first + predictor.width() - 1; k >= first; --k) {
      point[k] = (point[k] - jacobian_.row(k).head(first).dot(point.head(first))) / jacobian_(k, k);
      point.segment(first, k - first) -= point[k] * jacobian_.col(k).segment(first, k - first);
    }
  }
  return point;
}

}  // namespace fisherlik

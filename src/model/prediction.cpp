#include "model/prediction.h"

#include "data/row_law.h"

namespace fisherlik {
namespace {

using Shape = Link::Shape;

// From the main predictor's scale to the data's units.
Link response_link(const Family& family, const Frame& frame) {
  switch (frame.axis) {
    case Axis::linear:
      return {Shape::identity, frame.origin, frame.unit};
    case Axis::scaled:
      return {Shape::log, 0, frame.unit};
    case Axis::log:
      return {Shape::log, 0, frame.origin};
    default:
      return {family.support == Support::counts ? Shape::log : Shape::logit};
  }
}

}  // namespace

Prediction::Prediction(const Predictors& predictors, const std::string& what, double probability,
                       Vector trials)
    : predictors_(predictors),
      predictor_(&predictors.main()),
      probability_(probability),
      trials_(std::move(trials)) {
  const Family& family = predictors.family();
  const Frame& frame = predictors.frame();
  if (what == "link") {
    link_ = {Shape::identity, predictor_->origin, predictor_->unit};
    return;
  }
  link_ = response_link(family, frame);
  kind_ = what == "quantile" ? Kind::quantile : Kind::mean;
  if (kind_ == Kind::quantile && frame.axis == Axis::count) link_ = {};
  for (const Predictor& predictor : predictors.all()) {
    const bool is_parameter = what == family.parameters[predictor.place].name;
    if (!is_parameter &&
        (what != family.coordinate_name(predictor.place) || &predictor == &predictors.main()))
      continue;
    predictor_ = &predictor;
    place_ = predictor.place;
    kind_ = is_parameter && predictor.bend == Predictor::Bend::none ? Kind::parameter : Kind::level;
    link_ = kind_ == Kind::parameter
                ? family.link(place_, frame)
                : Link{predictor.role == Role::share ? Shape::logit : Shape::log};
    return;
  }
}

Term Prediction::quantile(const Values& coordinates, double trials) const {
  Frame frame = predictors_.frame();
  frame.trials = trials;
  const RowLaw law = RowLaw::of_row(predictors_.family(), coordinates, frame);
  if (frame.axis == Axis::count)
    return Term(quantile_of(law.distribution(), log(probability_), Tail::lower));
  const Term place = quantile_term(law.distribution(), probability_) + law.shift();
  return frame.axis == Axis::scaled ? log(place) : place;
}

Term Prediction::at(const Workspace& work, std::size_t i) const {
  const Values coordinates = work.coordinates(i);
  const Family& family = predictors_.family();
  const Frame& frame = predictors_.frame();
  if (std::any_of(coordinates.begin(), coordinates.end(), [](double x) { return std::isnan(x); }))
    return Term(kNaN);
  if (kind_ == Kind::level) {
    const double coordinate = coordinates[predictor_->place];
    const double level = predictor_->bend == Predictor::Bend::none    ? coordinate
                         : predictor_->bend == Predictor::Bend::share ? logit(coordinate)
                                                                      : -log(coordinate);
    return Term::variable(level, predictor_->place);
  }
  const Terms row = variables_at(coordinates);
  if (kind_ == Kind::parameter) {
    return predictors_.in_levels(
        (family.rows_have_links ? row : family.to_links(row, frame))[place_], coordinates);
  }
  const Term linked =
      kind_ == Kind::mean
          ? family.linked_mean(row).value_or(row[family.main] * family.main_sign)
          : quantile(coordinates, trials_[static_cast<Index>(work.first_row + i) % trials_.size()]);
  return predictors_.in_levels(linked + (frame.axis == Axis::logit ? logit(frame.origin) : 0),
                               coordinates);
}

Term RowTarget::term_at(const Vector& point) const {
  predictors_.place(point, row_ / kStripRows, work_);
  return function_(work_, row_ % kStripRows);
}

Evaluation RowTarget::at(const Vector& point) const {
  const std::size_t i = row_ % kStripRows;
  const Term term = term_at(point);
  Evaluation result{point, term.value, predictors_.gradient_of(term, work_, i),
                    Matrix(point.size(), point.size())};
  for (std::size_t k = 0; k < predictors_.all().size(); ++k) {
    const Predictor& predictor = predictors_.all()[k];
    Term slope;
    for (int j = 0; j < predictors_.family().size(); ++j)
      slope.part(slope_part(j)) = term.curvature(predictor.place, j);
    const Vector across = predictors_.gradient_of(slope, work_, i);
    for (Index j = 0; j < predictor.width(); ++j)
      result.hessian.col(predictor.first + j) = across * work_.columns[k][j][i];
  }
  result.noise =
      64 * kEpsilon * (abs(result.value) + result.gradient.cwiseAbs().dot(point.cwiseAbs()));
  return result;
}

}  // namespace fisherlik

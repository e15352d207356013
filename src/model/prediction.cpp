#include "model/prediction.h"

#include "data/row_law.h"

namespace fisherlik {
namespace {

using Shape = Link::Shape;

}  // namespace

Prediction::Prediction(const Predictors& predictors, const std::string& what, Vector at,
                       Vector trials, const Interval& window)
    : predictors_(predictors),
      predictor_(&predictors.main()),
      at_(std::move(at)),
      trials_(std::move(trials)),
      window_(window),
      measure_(Measure::named(what, predictors.family())) {
  const Family& family = predictors.family();
  const Frame& frame = predictors.frame();
  if (what == "(link)") {
    link_ = {Shape::identity, predictor_->origin, predictor_->unit};
    return;
  }
  if (what == "(chance)") {
    kind_ = Kind::chance;
    link_ = {Shape::logit};
    return;
  }
  link_ = measure_ ? measure_->link(frame) : family.mean_link(frame);
  kind_ = measure_ ? Kind::measure : Kind::mean;
  for (const Predictor& predictor : predictors.all()) {
    const bool is_parameter = what == family.parameters[predictor.place].name;
    if (!is_parameter && what != family.coordinate_name(predictor.place)) continue;
    if (!is_parameter && &predictor == &predictors.main()) {
      kind_ = Kind::main;
      link_ = {frame.axis == Axis::logit ? Shape::logit : Shape::log};
      return;
    }
    predictor_ = &predictor;
    place_ = predictor.place;
    kind_ = is_parameter && predictor.bend == Predictor::Bend::none ? Kind::parameter : Kind::level;
    link_ = kind_ == Kind::parameter
                ? family.link(place_, frame)
                : Link{family.link_name(place_) == "logit" ? Shape::logit : Shape::log};
    if (kind_ == Kind::level) units_ = {predictor.origin, predictor.unit};
    return;
  }
}

Frame Prediction::frame_of(std::size_t row) const {
  Frame frame = predictors_.frame();
  frame.trials = trials_[static_cast<Index>(row) % trials_.size()];
  return frame;
}

Term Prediction::measured(const Values& coordinates, std::size_t row) const {
  const Frame frame = frame_of(row);
  const Family& family = predictors_.family();
  // Past the end of a link's range there is no law.
  if (std::isnan(family.usual_main(variables_at(coordinates), frame).value)) return Term(kNaN);
  const RowLaw whole = RowLaw::of_row(family, coordinates, frame);
  return function_within(whole.distribution(), whole.shift(), frame, window_,
                         [&](const Distribution& law, double shift) {
                           return measure_->of(law, shift, frame, argument(row));
                         });
}

MovingLaw Prediction::law_of(std::size_t row) const {
  const Frame frame = frame_of(row);
  return {predictors_.family(), frame, window_,
          [this, row, frame](const Vector& point, const LawFunction& function) {
            const RowTarget target(predictors_, row, [&](const Workspace& work, std::size_t i) {
              const Values coordinates = work.coordinates(i);
              const RowLaw law = RowLaw::of_row(predictors_.family(), coordinates, frame);
              return predictors_.in_levels(function(law.distribution(), law.shift()), coordinates);
            });
            return target.at(point);
          }};
}

Term Prediction::at(const Workspace& work, std::size_t i) const {
  const Values coordinates = work.coordinates(i);
  const Family& family = predictors_.family();
  const Frame frame = frame_of(work.first_row + i);
  if (std::any_of(coordinates.begin(), coordinates.end(), [](double x) { return std::isnan(x); }))
    return Term(kNaN);
  if (kind_ == Kind::level) {
    const double level = unbent(predictor_->bend, coordinates[predictor_->place]);
    return Term::variable(level, predictor_->place) * units_.unit + units_.origin;
  }
  if (kind_ == Kind::chance) {
    const Term log_chance =
        family.distribution(coordinates, frame)->log_density(argument(work.first_row + i));
    return log_chance - log_complement(log_chance);
  }
  const Terms row = variables_at(coordinates);
  const Term linked = kind_ == Kind::parameter ? family.links_of(row, frame)[place_]
                      : kind_ == Kind::main    ? family.usual_main(row, frame)
                      : kind_ == Kind::mean    ? family.linked_mean(row, frame)
                                               : measured(coordinates, work.first_row + i);
  return predictors_.in_levels(linked, coordinates);
}

double Prediction::without_cure(const Workspace& work, std::size_t i) const {
  const Family& family = predictors_.family();
  if (kind_ != Kind::mean || family.share_of != ShareOf::cured) return kNaN;
  Values coordinates = work.coordinates(i);
  coordinates.back() = 0;
  return link_.to_user(family.linked_mean(variables_at(coordinates), predictors_.frame()).value);
}

Term RowTarget::term_at(const Vector& point) const {
  predictors_.place(point, row_ / kStripRows, work_);
  return function_(work_, row_ % kStripRows);
}

Evaluation RowTarget::at(const Vector& point) const {
  const std::size_t i = row_ % kStripRows;
  const Term term = term_at(point);
  Evaluation result{point, term.value, predictors_.gradient_of(term, work_, i, point.size()),
                    Matrix::Zero(point.size(), point.size())};
  for (std::size_t k = 0; k < predictors_.all().size(); ++k) {
    const Predictor& predictor = predictors_.all()[k];
    Term slope;
    for (int j = 0; j < predictors_.family().size(); ++j)
      slope.part(slope_part(j)) = term.curvature(predictor.place, j);
    const Vector across = predictors_.gradient_of(slope, work_, i, point.size());
    for (Index j = 0; j < predictor.width(); ++j)
      result.hessian.col(predictor.first + j) = across * work_.columns[k][j][i];
  }
  result.noise = result.usual_noise();
  return result;
}

}  // namespace fisherlik

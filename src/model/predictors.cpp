#include "model/predictors.h"

namespace fisherlik {
namespace {

using Bend = Predictor::Bend;

// A bent coordinate's slope in its level, and the second derivative over that.
std::array<double, 2> bend_at(Bend bend, double coordinate) {
  if (bend == Bend::reciprocal) return {-coordinate, -1};
  if (bend == Bend::excess) return {coordinate, 1};
  return {coordinate * (1 - coordinate), 1 - 2 * coordinate};
}

// part(k) gives the place of each part of the term.
template <class Part>
void unbend(const Predictor& predictor, int size, double coordinate, Part part) {
  const int j = predictor.place;
  const auto [slope, ratio] = bend_at(predictor.bend, coordinate);
  for (int k = 0; k < size; ++k) part(curvature_part(j, k)) *= slope;
  part(slope_part(j)) *= slope;
  part(curvature_part(j, j)) = part(curvature_part(j, j)) * slope + part(slope_part(j)) * ratio;
}

}  // namespace

double bent(Bend bend, double level) {
  if (bend == Bend::excess) return exp(level);
  return bend == Bend::none ? level : bend == Bend::reciprocal ? exp(-level) : sigmoid(level);
}

double unbent(Bend bend, double coordinate) {
  if (bend == Bend::excess) return log(coordinate);
  return bend == Bend::none         ? coordinate
         : bend == Bend::reciprocal ? -log(coordinate)
                                    : logit(coordinate);
}

double Predictor::level_for(double coordinate) const {
  if (bend == Bend::none) return coordinate;
  return unbent(bend, std::clamp(coordinate, 0.01, bend == Bend::share ? 0.99 : kInfinity));
}

std::vector<int> predictor_places(const Family& family) {
  std::vector<int> places{family.main};
  for (int j = 0; j < family.size(); ++j) {
    if (j != family.main) places.push_back(j);
  }
  return places;
}

Predictors::Predictors(const Family& family, const Known& known, const Frame& frame,
                       std::size_t rows, const std::vector<Formula>& formulas,
                       const std::vector<Basis>& bases)
    : family_(&family),
      known_(known),
      frame_(frame),
      algebra_(family.kernels().algebra),
      rows_(rows) {
  for (const int place : predictor_places(family)) {
    const Formula& formula = formulas.at(all_.size());
    Predictor predictor{place, family.parameters[place].role, formula,
                        Columns(formula.x, bases.at(all_.size()), algebra_)};
    const Units units = family.units_of(place, frame);
    predictor.origin = units.origin;
    predictor.unit = units.unit;
    predictor.lone = formula.intercept && predictor.width() == 1 && formula.offset == nullptr &&
                     !formula.has_effects;
    if (known.is_fixed(place)) {
      predictor.constant = family.link(place, frame).from_user(known[place]);
    } else {
      if (!formula.intercept) predictor.constant = -predictor.origin / predictor.unit;
      if (!predictor.lone && predictor.role == Role::reciprocal) predictor.bend = Bend::reciprocal;
      if (!predictor.lone && predictor.role == Role::share) predictor.bend = Bend::share;
      if (!predictor.lone && predictor.role == Role::excess) predictor.bend = Bend::excess;
    }
    predictor.first = size_;
    size_ += predictor.width();
    all_.push_back(std::move(predictor));
  }
}

const Predictor* Predictors::free_at(int place) const {
  for (const Predictor& predictor : all_) {
    if (predictor.place == place && predictor.width() > 0) return &predictor;
  }
  return nullptr;
}

bool Predictors::main_only_moves() const {
  if (frame_.axis == Axis::count || frame_.axis == Axis::logit || !family_->main_moves)
    return false;
  return frame_.axis == Axis::linear ||
         std::none_of(all_.begin() + 1, all_.end(),
                      [](const Predictor& other) { return other.role == Role::scale; });
}

Predictors Predictors::with_bases(const std::vector<Basis>& bases) const {
  std::vector<Formula> formulas;
  formulas.reserve(all_.size());
  for (const Predictor& predictor : all_) formulas.push_back(predictor.formula);
  return {*family_, known_, frame_, rows_, formulas, bases};
}

void Predictors::place_levels(const Vector& point, std::size_t strip, Workspace& work) const {
  work.first_row = strip * kStripRows;
  const std::size_t count = work.rows.size = Strips{rows_}.rows_in(strip);
  work.columns.resize(all_.size());
  work.scratch.resize(all_.size());
  work.level_sizes.resize(all_.size());
  work.rows.coordinates.resize(family_->size());
  for (std::size_t k = 0; k < all_.size(); ++k) {
    const Predictor& predictor = all_[k];
    double* levels = work.rows.coordinates[predictor.place];
    work.columns[k] = predictor.columns.strip(strip, work.scratch[k]);
    algebra_.combine(work.columns[k], point.data() + predictor.first, levels);
    double size = 0;
    for (std::size_t i = 0; i < count; i += 8) size = larger(size, abs(levels[i]));
    work.level_sizes[k] = size + abs(predictor.constant);
    if (const double* offset = predictor.formula.offset) {
      for (std::size_t i = 0; i < count; ++i)
        levels[i] += offset[work.first_row + i] / predictor.unit + predictor.constant;
    } else if (predictor.constant != 0) {
      for (std::size_t i = 0; i < count; ++i) levels[i] += predictor.constant;
    }
  }
}

void Predictors::bend(StripRows& rows) const {
  for (const Predictor& predictor : all_) {
    double* levels = rows.coordinates[predictor.place];
    for (std::size_t i = 0; predictor.bend != Bend::none && i < rows.size; ++i)
      levels[i] = bent(predictor.bend, levels[i]);
    std::fill(levels + rows.size, levels + kStripRows, levels[0]);
  }
}

Term Predictors::in_levels(const Term& term, const Values& coordinates) const {
  Term result = term;
  for (const Predictor& predictor : all_) {
    if (predictor.bend == Bend::none) continue;
    unbend(predictor, family_->size(), coordinates[predictor.place],
           [&](int k) -> double& { return result.part(k); });
  }
  return result;
}

void Predictors::in_levels(StripTerms& terms, const StripRows& rows) const {
  for (const Predictor& predictor : all_) {
    for (std::size_t i = 0; predictor.bend != Bend::none && i < rows.size; ++i) {
      unbend(predictor, family_->size(), rows.coordinates[predictor.place][i],
             [&](int k) -> double& { return terms[k][i]; });
    }
  }
}

Vector Predictors::gradient_of(const Term& term, const Workspace& work, std::size_t i,
                               Index size) const {
  Vector gradient = Vector::Zero(std::max(size, size_));
  for (std::size_t k = 0; k < all_.size(); ++k) {
    for (Index j = 0; j < all_[k].width(); ++j) {
      gradient[all_[k].first + j] = term.slope(all_[k].place) * work.columns[k][j][i];
    }
  }
  return gradient;
}

}  // namespace fisherlik

// The linear predictors of a regression, which turn a point into each row's coordinates.
#pragma once

#include "data/columns.h"
#include "data/passes.h"
#include "family/family.h"

namespace fisherlik {

// What a formula gives one parameter. With no columns, the predictor is its offset.
struct Formula {
  MatrixView x;
  const double* offset = nullptr;
  bool intercept = false;  // whether the first column is all ones
  std::vector<std::string> names;
  bool has_effects = false;  // whether random effects are added to it
};

// The law's coordinates in the order of their predictors, the main one first.
std::vector<int> predictor_places(const Family& family);

// The frame takes the units out of a predictor: it is origin + unit * level. An intercept absorbs
// the origin. A row's coordinate is the level, or a function of it if it has a closed range.
struct Predictor {
  enum class Bend { none, reciprocal, share, excess };

  int place = 0;
  Role role = Role::location;
  Formula formula;
  Columns columns;
  double origin = 0;
  double unit = 1;
  Bend bend = Bend::none;
  double constant = 0;  // of the level
  Index first = 0;      // its first coordinate in the point
  // A lone intercept is the row's coordinate itself, so that it can reach the end of its range.
  bool lone = false;

  Index width() const { return columns.width(); }
  // The level at which the row's coordinate has this value.
  double level_for(double coordinate) const;
};

// A strip's columns and coordinates. One of these serves a whole run of strips.
struct Workspace {
  std::size_t first_row = 0;
  // If the strip is not a run of rows, which row each of its places holds.
  const int* listed_rows = nullptr;
  // One of each for each predictor.
  std::vector<StripColumns> columns;
  std::vector<std::vector<double>> scratch;
  Values level_sizes;
  StripRows rows{};
  // For incomplete data: the exact rows, the ends of the ranges that others lie in, and their
  // terms.
  std::array<StripRows, 4> gathered;
  std::array<StripTerms, 2> gathered_terms;

  std::size_t row(std::size_t i) const {
    return listed_rows != nullptr ? static_cast<std::size_t>(listed_rows[i]) : first_row + i;
  }
  Values coordinates(std::size_t i) const {
    Values values(rows.coordinates.count());
    for (int j = 0; j < rows.coordinates.count(); ++j) values[j] = rows.coordinates[j][i];
    return values;
  }
};

class Predictors {
 public:
  // There is a formula and a basis for each of predictor_places().
  Predictors(const Family& family, const Known& known, const Frame& frame, std::size_t rows,
             const std::vector<Formula>& formulas, const std::vector<Basis>& bases);

  const Family& family() const { return *family_; }
  const Known& known() const { return known_; }
  const Frame& frame() const { return frame_; }
  const StripAlgebra& algebra() const { return algebra_; }
  std::size_t rows() const { return rows_; }
  Index size() const { return size_; }
  const std::vector<Predictor>& all() const { return all_; }
  const Predictor& main() const { return all_.front(); }
  // That of the coordinate at this place. Null if there is none, or it has nothing to estimate.
  const Predictor* free_at(int place) const;
  StripTerms blank_terms() const { return StripTerms(part_count(family_->size())); }
  // Whether the main predictor only moves or stretches a whole law, and so leaves its information
  // alone.
  bool main_only_moves() const;
  Predictors with_bases(const std::vector<Basis>& bases) const;

  void place(const Vector& point, std::size_t strip, Workspace& work) const {
    place_levels(point, strip, work);
    bend(work.rows);
  }
  // The two halves of that: the rows get their levels, and those become coordinates.
  void place_levels(const Vector& point, std::size_t strip, Workspace& work) const;
  void bend(StripRows& rows) const;
  // A term's derivatives in the row's coordinates become those in its levels.
  Term in_levels(const Term& term, const Values& coordinates) const;
  void in_levels(StripTerms& terms, const StripRows& rows) const;
  // The gradient in the point, of a term of row i whose derivatives are in levels.
  // It is 0 in any coordinates beyond ours, up to `size`.
  Vector gradient_of(const Term& term, const Workspace& work, std::size_t i, Index size = 0) const;

 private:
  const Family* family_;
  Known known_;
  Frame frame_;
  StripAlgebra algebra_;
  std::size_t rows_;
  Index size_ = 0;
  std::vector<Predictor> all_;
};

double bent(Predictor::Bend bend, double level);
double unbent(Predictor::Bend bend, double coordinate);

}  // namespace fisherlik

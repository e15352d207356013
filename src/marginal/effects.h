// All of a model's random effects, in the order in which they are eliminated: the term with the
// most levels first (Bates, Alday and Kokandakar, arXiv 2505.11674), and those with no groups last.
#pragma once

#include "marginal/effect_term.h"
#include "marginal/sparse_factor.h"

namespace fisherlik {

class Effects {
 public:
  // The terms' coordinates follow the first `fixed` of a point, in the order given. With
  // `as_forest`, the factor keeps each effect's law given the later ones.
  Effects(std::vector<EffectTerm> terms, Index fixed, bool as_forest);

  // In the order given.
  const std::vector<EffectTerm>& terms() const { return terms_; }
  Index size() const { return pattern_.size(); }
  Index coordinates() const { return coordinates_; }
  const Pattern& pattern() const { return pattern_; }
  // The places of the family's coordinates that have effects.
  const std::vector<int>& places() const { return places_; }

  // A row has one effect for each column. Those of grouped terms come first.
  struct Column {
    std::size_t term;
    Index within;
    int place;
  };
  const std::vector<Column>& columns() const { return columns_; }
  int grouped() const { return grouped_; }
  // For each row, where the effects of two grouped columns meet in the pattern.
  const int* positions(int a, int b) const {
    return positions_[pair_index(std::max(a, b), std::min(a, b))].data();
  }

  // Calls visit(a, b, entry, its slope, the coordinate that moves it or -1) for the lower triangle
  // of the effects' prior precision. b is a or a + 1.
  template <class Visit>
  void for_each_prior_entry(const Vector& point, Visit visit) const {
    for (const EffectTerm& term : terms_) {
      const Index end = term.structure() == Structure::flat ? 0 : term.effects();
      const bool serial = term.structure() == Structure::serial;
      const Index moved = term.first_coordinate + 1;
      const double r = serial ? point[moved] : 0;
      const double inflation = 1 / ((1 - r) * (1 + r));
      for (Index k = 0, a = term.first_effect; k < end; ++k, ++a) {
        if (!serial) {
          visit(a, a, 1.0, 0.0, Index{-1});
          continue;
        }
        const Index time = k % term.formula().times;
        const bool last = time + 1 == term.formula().times;
        const double neighbours = (time > 0 ? 1 : 0) + (last ? 0 : 1);
        visit(a, a, 1 + neighbours * r * r * inflation, 2 * neighbours * r * inflation * inflation,
              moved);
        if (!last) visit(a, a + 1, -r * inflation, -(1 + r * r) * inflation * inflation, moved);
      }
    }
  }
  // Adds half the log determinant of that precision, and its gradient.
  void add_prior_volume(Evaluation& at) const;
  // Each effect times its loadings.
  Vector loaded(const Vector& point, Vector effects) const;

 private:
  Pattern lay_out(Index fixed, bool as_forest);

  std::vector<EffectTerm> terms_;
  std::vector<Column> columns_;
  std::vector<int> places_;
  int grouped_ = 0;
  Index coordinates_ = 0;
  Pattern pattern_;
  std::vector<std::vector<int>> positions_;
};

}  // namespace fisherlik

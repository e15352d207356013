#include "marginal/effects.h"

#include <numeric>

#include "base/refusal.h"

namespace fisherlik {

Effects::Effects(std::vector<EffectTerm> terms, Index fixed, bool as_forest)
    : terms_(std::move(terms)), pattern_(lay_out(fixed, as_forest)) {
  if (pattern_.entries() > std::numeric_limits<int>::max())
    throw bad_input(
        "the random effects have over 2e9 pairs that depend on each other.\nUse fewer terms or "
        "levels.");
  for (int a = 0; a < grouped_; ++a) {
    for (int b = 0; b <= a; ++b) {
      const EffectTerm& first = terms_[columns_[a].term];
      const EffectTerm& second = terms_[columns_[b].term];
      std::vector<int>& found = positions_.emplace_back(first.formula().z.rows);
      for (std::size_t row = 0; row < found.size(); ++row) {
        found[row] = static_cast<int>(pattern_.position(
            first.effect_of(row) + columns_[a].within, second.effect_of(row) + columns_[b].within));
      }
    }
  }
}

Pattern Effects::lay_out(Index fixed, bool as_forest) {
  coordinates_ = fixed;
  for (EffectTerm& term : terms_) {
    term.first_coordinate = std::exchange(coordinates_, coordinates_ + term.size());
    if (std::count(places_.begin(), places_.end(), term.place()) == 0)
      places_.push_back(term.place());
  }
  std::vector<std::size_t> order(terms_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto levels = [&](std::size_t k) {
    return terms_[k].is_grouped() ? terms_[k].formula().levels : 0;
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return levels(a) > levels(b); });

  Index size = 0;
  std::vector<std::vector<int>> below;
  for (const std::size_t k : order) {
    EffectTerm& term = terms_[k];
    term.first_effect = std::exchange(size, size + term.effects());
    for (Index within = 0; within < term.width(); ++within)
      columns_.push_back({k, within, term.place()});
    if (!term.is_grouped()) continue;
    grouped_ = static_cast<int>(columns_.size());
    for (Index j = 0; j < term.effects(); ++j) {
      const Index run = term.structure() == Structure::serial ? term.formula().times : term.width();
      const Index later =
          std::min(run - 1 - j % run, term.structure() == Structure::serial ? 1 : run);
      std::vector<int>& rows = below.emplace_back(later);
      std::iota(rows.begin(), rows.end(), static_cast<int>(term.first_effect + j + 1));
    }
  }
  // A level's first effect passes its rows on to the others as it is eliminated.
  for (int a = 0; a < grouped_; ++a) {
    const EffectTerm& first = terms_[columns_[a].term];
    for (int b = a + static_cast<int>(first.width()); columns_[a].within == 0 && b < grouped_;
         ++b) {
      for (std::size_t row = 0; row < first.formula().z.rows; ++row) {
        std::vector<int>& rows = below[first.effect_of(row)];
        const auto other =
            static_cast<int>(terms_[columns_[b].term].effect_of(row) + columns_[b].within);
        if (rows.empty() || rows.back() != other) rows.push_back(other);
      }
    }
  }
  const Index full = size - static_cast<Index>(below.size());
  return {std::move(below), full, !as_forest};
}

void Effects::add_prior_volume(Evaluation& at) const {
  for (const EffectTerm& term : terms_) {
    if (term.structure() != Structure::serial) continue;
    const double r = at.point[term.first_coordinate + 1];
    const Index groups = term.effects() / term.formula().times;
    const auto steps = static_cast<double>(term.effects() - groups);
    at.value -= steps * (log1p(-r) + log1p(r)) / 2;
    at.gradient[term.first_coordinate + 1] += steps * r / ((1 - r) * (1 + r));
  }
}

Vector Effects::loaded(const Vector& point, Vector effects) const {
  for (const EffectTerm& term : terms_) {
    const Matrix loadings = term.loadings(point);
    Eigen::Map<Matrix> by_level(effects.data() + term.first_effect, loadings.rows(),
                                term.effects() / loadings.rows());
    by_level = product(loadings, by_level);
  }
  return effects;
}

}  // namespace fisherlik

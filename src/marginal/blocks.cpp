#include "marginal/blocks.h"

#include <numeric>

namespace fisherlik {
namespace {

// Whether each of the first term's groups lies within one of the second's.
bool lies_within(const EffectFormula& inner, const EffectFormula& outer) {
  std::vector<int> owners(inner.levels + 1);
  for (std::size_t row = 0; row < inner.z.rows; ++row) {
    int& owner = owners[inner.level[row]];
    if (owner != 0 && owner != outer.level[row]) return false;
    owner = outer.level[row];
  }
  return true;
}

// A counting sort, which keeps ties in order.
std::vector<int> sorted_by(const std::vector<int>& rows, const EffectFormula& key) {
  std::vector<int> next(key.levels + 2);
  for (const int row : rows) ++next[key.level[row] + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> sorted(rows.size());
  for (const int row : rows) sorted[next[key.level[row]]++] = row;
  return sorted;
}

}  // namespace

bool Blocks::exist(const std::vector<EffectTerm>& terms) {
  Index width = 0;
  for (const EffectTerm& term : terms) {
    if (term.structure() != Structure::unstructured || !term.is_grouped()) return false;
    width += term.width();
  }
  if (terms.empty() || width > kMostEffects) return false;
  return std::all_of(terms.begin() + 1, terms.end(), [&](const EffectTerm& term) {
    const bool inside = lies_within(term.formula(), terms[0].formula());
    const bool outside = lies_within(terms[0].formula(), term.formula());
    return width == 2 ? inside || outside : inside && outside;
  });
}

Blocks::Blocks(const RegressionModel& fixed, const Effects& effects) {
  const Predictors& predictors = fixed.predictors();
  const std::vector<Effects::Column>& columns = effects.columns();
  const auto term_of = [&](const Effects::Column& column) -> const EffectTerm& {
    return effects.terms()[column.term];
  };
  for (std::size_t row = 0; row < predictors.rows(); ++row) {
    if (fixed.response().weight(row) > 0) rows.push_back(static_cast<int>(row));
  }
  rows = sorted_by(rows, term_of(columns.front()).formula());
  if (effects.terms().size() > 1) rows = sorted_by(rows, term_of(columns.back()).formula());

  std::vector<int> ranks(predictors.rows(), -1);
  const std::size_t root = columns.size() - 1;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    ranks[rows[k]] = static_cast<int>(k);
    Leaf leaf{k, k, {}};
    for (std::size_t e = 0; e <= root; ++e)
      leaf.effects[e] = term_of(columns[e]).effect_of(rows[k]) + columns[e].within;
    if (leaves.empty() || leaves.back().effects[root] != leaf.effects[root])
      starts.push_back(leaves.size());
    if (leaves.empty() || leaves.back().effects != leaf.effects) leaves.push_back(leaf);
    ++leaves.back().last;
  }
  starts.push_back(leaves.size());

  for (const Predictor& predictor : predictors.all())
    places.insert(places.end(), predictor.width(), predictor.place);
  for (const Effects::Column& column : columns) places.push_back(column.place);
  values.resize(static_cast<Index>(places.size()), static_cast<Index>(rows.size()));
  const Vector origin = Vector::Zero(predictors.size());
  over_strips(fixed.strips(), 0, [&](std::size_t first, std::size_t last) {
    Workspace work;
    for (std::size_t strip = first; strip < last; ++strip) {
      predictors.place_levels(origin, strip, work);
      for (std::size_t i = 0; i < work.rows.size; ++i) {
        if (ranks[work.row(i)] < 0) continue;
        double* value = &values(0, ranks[work.row(i)]);
        for (const StripColumns& own : work.columns) {
          for (std::size_t j = 0; j < own.count; ++j) *value++ = own[j][i];
        }
        for (const Effects::Column& column : columns)
          *value++ = term_of(column).strip(strip)[column.within][i];
      }
    }
    return 0;
  });
}

}  // namespace fisherlik

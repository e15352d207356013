#include "marginal/effect_strip.h"

#include "math/set_rows.h"
#include "math/term.h"

namespace fisherlik {
namespace {

using StripValues = std::array<double, kStripRows>;

// Neighbouring rows often add to the same entry, and would each wait for the one before. So four
// stretches of the strip take turns.
template <class Visit>
void in_turns(std::size_t rows, Visit visit) {
  const std::size_t quarter = rows / 4;
  for (std::size_t i = 0; i < quarter; ++i) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) visit(k * quarter + i);
  }
  for (std::size_t i = 4 * quarter; i < rows; ++i) visit(i);
}

}  // namespace

EffectStrip::EffectStrip(const RegressionModel& fixed, const Effects& effects, const Vector& point)
    : fixed_(fixed),
      effects_(effects),
      algebra_(fixed.predictors().algebra()),
      point_(point),
      loaded_(width()),
      effect_(effects.columns().size() * kStripRows) {
  for (const EffectTerm& term : effects.terms()) loadings_.push_back(term.loadings(point));
  for (int k = effects.grouped(); k < width(); ++k) {
    const Effects::Column& column = effects.columns()[k];
    const EffectTerm& term = effects.terms()[column.term];
    std::fill_n(&effect_[k * kStripRows], kStripRows,
                static_cast<int>(term.first_effect + column.within));
    if (runs_.empty() || runs_.back().place != column.place)
      runs_.push_back({k, 0, term.first_effect, column.place});
    ++runs_.back().count;
  }
}

void EffectStrip::load(std::size_t strip, const Vector& effects) {
  strip_ = strip;
  fixed_.predictors().place_levels(point_, strip, work_);
  for (int k = 0; k < loaded_.count(); ++k) {
    const Effects::Column& column = effects_.columns()[k];
    const EffectTerm& term = effects_.terms()[column.term];
    const StripColumns z = term.strip(strip);
    const Matrix& loadings = loadings_[column.term];
    if (term.has_matrix()) {
      algebra_.combine(z, loadings.col(column.within).data(), loaded_[k]);
    } else {
      set_rows(loaded_[k], 0, kStripRows,
               [own = z[column.within], loading = loadings(0, 0)](std::size_t i) {
                 return loading * own[i];
               });
    }
    if (!term.is_grouped()) continue;
    const int* level = term.formula().level + work_.first_row;
    const auto width = static_cast<int>(term.width());
    const auto first = static_cast<int>(term.first_effect + column.within) - width;
    int* effect = &effect_[k * kStripRows];
    for (std::size_t i = 0, count = size(); i < count; ++i) effect[i] = first + level[i] * width;
  }
  levels_ = work_.rows.coordinates;
  add_times(effects, levels_);
  const std::vector<Predictor>& all = fixed_.predictors().all();
  for (std::size_t k = 0; k < all.size(); ++k)
    work_.level_sizes[k] += abs(levels_[all[k].place][0]);
}

void EffectStrip::observe(StripTerms& terms, int place, double shift) {
  work_.rows.coordinates = levels_;
  double* moved = work_.rows.coordinates[place];
  if (shift != 0) set_rows(moved, 0, kStripRows, [=](std::size_t i) { return moved[i] + shift; });
  fixed_.terms_at_levels(work_, terms);
}

void EffectStrip::add_combination(const Run& run, const double* coefficients, double* out) const {
  StripValues sum;
  algebra_.combine(columns_of(run), coefficients, sum.data());
  set_rows(out, 0, kStripRows, [&](std::size_t i) { return out[i] + sum[i]; });
}

void EffectStrip::add_times(const Vector& x, StripArrays& out) const {
  for (int k = 0; k < effects_.grouped(); ++k) {
    double* sum = out[effects_.columns()[k].place];
    for (std::size_t i = 0; i < size(); ++i) sum[i] += loaded_[k][i] * x[effect(k, i)];
  }
  for (const Run& run : runs_) add_combination(run, x.data() + run.effect, out[run.place]);
}

void EffectStrip::add_across(const ByPlace& y, double* out) const {
  for (int k = 0; k < effects_.grouped(); ++k) {
    const double* values = y(effects_.columns()[k].place);
    in_turns(size(), [&](std::size_t i) { out[effect(k, i)] += loaded_[k][i] * values[i]; });
  }
  for (const Run& run : runs_) algebra_.add_sums(columns_of(run), y(run.place), out + run.effect);
}

void EffectStrip::add_curvature(const StripTerms& terms, Vector& entries) const {
  const Pattern& pattern = effects_.pattern();
  const std::vector<Effects::Column>& columns = effects_.columns();
  for (int a = 0; a < effects_.grouped(); ++a) {
    for (int b = 0; b <= a; ++b) {
      const double* curvature = terms[curvature_part(columns[a].place, columns[b].place)];
      const int* position = effects_.positions(a, b) + work_.first_row;
      in_turns(size(), [&](std::size_t i) {
        entries[position[i]] += curvature[i] * loaded_[a][i] * loaded_[b][i];
      });
    }
    // The effects with no groups end every column.
    for (const Run& run : runs_) {
      const double* curvature = terms[curvature_part(columns[a].place, run.place)];
      const StripColumns z = columns_of(run);
      for (std::size_t i = 0; i < size(); ++i) {
        double* entry = entries.data() + pattern.end(effect(a, i)) - (pattern.size() - run.effect);
        const double factor = curvature[i] * loaded_[a][i];
        for (int j = 0; j < run.count; ++j) entry[j] += factor * z[j][i];
      }
    }
  }
  for (std::size_t a = 0; a < runs_.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      algebra_.add_products(
          columns_of(runs_[a]), terms[curvature_part(runs_[a].place, runs_[b].place)],
          columns_of(runs_[b]), a == b,
          entries.data() + pattern.position(runs_[a].effect, runs_[b].effect), pattern.tail());
    }
  }
}

void EffectStrip::through(const Vector& entries, int place, StripArrays& out) const {
  const Pattern& pattern = effects_.pattern();
  const std::vector<Effects::Column>& columns = effects_.columns();
  out.resize(width());
  for (int a = 0; a < width(); ++a) {
    bool blank = true;
    for (const Run& run : runs_) {
      if (a < effects_.grouped() || run.place != place) continue;
      // The tail's inverse has both triangles.
      const double* row =
          entries.data() + pattern.end(effect(a, 0)) - (pattern.size() - run.effect);
      if (std::exchange(blank, false)) {
        algebra_.combine(columns_of(run), row, out[a]);
      } else {
        add_combination(run, row, out[a]);
      }
    }
    if (blank) std::fill_n(out[a], kStripRows, 0.0);
  }
  for (int a = 0; a < effects_.grouped(); ++a) {
    for (int b = 0; b < effects_.grouped(); ++b) {
      if (columns[b].place != place) continue;
      const int* position = effects_.positions(a, b) + work_.first_row;
      for (std::size_t i = 0; i < size(); ++i) out[a][i] += entries[position[i]] * loaded_[b][i];
    }
    for (const Run& run : runs_) {
      const StripColumns z = columns_of(run);
      for (std::size_t i = 0; i < size(); ++i) {
        const double* entry =
            entries.data() + pattern.end(effect(a, i)) - (pattern.size() - run.effect);
        for (int j = 0; run.place == place && j < run.count; ++j) out[a][i] += entry[j] * z[j][i];
        for (int j = 0; columns[a].place == place && j < run.count; ++j)
          out[run.first + j][i] += entry[j] * loaded_[a][i];
      }
    }
  }
}

void EffectStrip::add_to_loadings_of(int column, const double* slopes, Vector& gradient) const {
  const Index within = effects_.columns()[column].within;
  const EffectTerm& term = effects_.terms()[effects_.columns()[column].term];
  if (term.size() == 0) return;
  const Index count = term.has_matrix() ? term.width() - within : 1;
  algebra_.add_sums({term.strip(strip_)[within], static_cast<std::size_t>(count)}, slopes,
                    &gradient[term.coordinate(within, within)]);
}

void EffectStrip::add_to_loadings(const ByPlace& y, const Vector& x, Vector& gradient) const {
  StripValues values;
  std::fill(values.begin() + size(), values.end(), 0.0);
  for (int k = 0; k < effects_.grouped(); ++k) {
    const double* own = y(effects_.columns()[k].place);
    for (std::size_t i = 0; i < size(); ++i) values[i] = own[i] * x[effect(k, i)];
    add_to_loadings_of(k, values.data(), gradient);
  }
  for (const EffectTerm& term : effects_.terms()) {
    if (term.is_grouped() || term.size() == 0) continue;
    algebra_.combine(term.strip(strip_), x.data() + term.first_effect, values.data());
    algebra_.add_sums({values.data(), 1}, y(term.place()), &gradient[term.first_coordinate]);
  }
}

void EffectStrip::add_to_loadings(int place, const double* y, const StripArrays& x,
                                  double* products, Vector& gradient) const {
  StripValues values;
  for (int k = 0; k < width(); ++k) {
    const Effects::Column& column = effects_.columns()[k];
    const EffectTerm& term = effects_.terms()[column.term];
    if (column.place != place) continue;
    const double* own = x[k];
    if (term.is_grouped()) {
      set_rows(products, 0, kStripRows,
               [&, z = loaded_[k]](std::size_t i) { return products[i] + z[i] * own[i]; });
      set_rows(values.data(), 0, kStripRows, [&](std::size_t i) { return y[i] * own[i]; });
      add_to_loadings_of(k, values.data(), gradient);
      continue;
    }
    // The columns of a term with no groups share one loading, so they are summed first.
    const double* z = term.strip(strip_)[column.within];
    if (column.within == 0) values.fill(0);
    set_rows(values.data(), 0, kStripRows,
             [&](std::size_t i) { return values[i] + z[i] * own[i]; });
    if (column.within + 1 < term.width()) continue;
    const double loading = loadings_[column.term](0, 0);
    set_rows(products, 0, kStripRows,
             [&](std::size_t i) { return products[i] + loading * values[i]; });
    if (term.size() > 0) algebra_.add_sums({values.data(), 1}, y, &gradient[term.first_coordinate]);
  }
}

}  // namespace fisherlik

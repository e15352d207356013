#include "marginal/effect_strip.h"

#include "math/term.h"

namespace fisherlik {
namespace {

std::array<double, kStripRows> scaled(const double* values, double factor) {
  std::array<double, kStripRows> result{};
  for (std::size_t i = 0; i < kStripRows; ++i) result[i] = factor * values[i];
  return result;
}

}  // namespace

EffectStrip::EffectStrip(const RegressionModel& fixed, const Effects& effects, const Vector& point)
    : fixed_(fixed),
      effects_(effects),
      algebra_(fixed.predictors().algebra()),
      point_(point),
      loaded_(effects.grouped()),
      effect_(effects.columns().size() * kStripRows) {
  for (const EffectTerm& term : effects.terms()) loadings_.push_back(term.loadings(point));
  for (int k = effects.grouped(); k < width(); ++k) {
    const Effects::Column& column = effects.columns()[k];
    const EffectTerm& term = effects.terms()[column.term];
    std::fill_n(&effect_[k * kStripRows], kStripRows,
                static_cast<int>(term.first_effect + column.within));
    if (column.within == 0)
      runs_.push_back({k, static_cast<int>(term.width()), term.first_effect, column.place, &term,
                       loadings_[column.term](0, 0)});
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
      algebra_.combine({z[column.within], 1}, loadings.data(), loaded_[k]);
    }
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

std::pair<const double*, double> EffectStrip::column(int k) const {
  if (k < effects_.grouped()) return {loaded_[k], 1};
  const Effects::Column& own = effects_.columns()[k];
  return {effects_.terms()[own.term].strip(strip_)[own.within], loadings_[own.term](0, 0)};
}

void EffectStrip::observe(StripTerms& terms, int place, double shift) {
  work_.rows.coordinates = levels_;
  double* moved = work_.rows.coordinates[place];
  for (std::size_t i = 0; shift != 0 && i < kStripRows; ++i) moved[i] += shift;
  fixed_.terms_at_levels(work_, terms);
}

void EffectStrip::add_combination(const Run& run, const double* coefficients, double* out) const {
  std::array<double, kStripRows> sum{};
  algebra_.combine(columns_of(run), coefficients, sum.data());
  const double loading = run.loading;
#pragma omp simd
  for (std::size_t i = 0; i < kStripRows; ++i) out[i] += loading * sum[i];
}

void EffectStrip::add_by_effect(int column, const double* values, const Vector& x,
                                double* out) const {
  if (column < effects_.grouped()) {
    for (std::size_t i = 0; i < size(); ++i) out[i] += values[i] * x[effect(column, i)];
    return;
  }
  const double factor = x[effect(column, 0)];
#pragma omp simd
  for (std::size_t i = 0; i < kStripRows; ++i) out[i] += values[i] * factor;
}

void EffectStrip::add_times(const Vector& x, StripArrays& out) const {
  for (int k = 0; k < effects_.grouped(); ++k) {
    double* sum = out[effects_.columns()[k].place];
    for (std::size_t i = 0; i < size(); ++i) sum[i] += loaded_[k][i] * x[effect(k, i)];
  }
  for (const Run& run : runs_) add_combination(run, x.data() + run.effect, out[run.place]);
}

void EffectStrip::add_across(const std::function<const double*(int)>& values, double* out) const {
  for (int k = 0; k < effects_.grouped(); ++k) {
    const double* y = values(effects_.columns()[k].place);
    for (std::size_t i = 0; i < size(); ++i) out[effect(k, i)] += loaded_[k][i] * y[i];
  }
  for (const Run& run : runs_)
    algebra_.add_sums(columns_of(run), scaled(values(run.place), run.loading).data(),
                      out + run.effect);
}

void EffectStrip::add_curvature(const StripTerms& terms, Vector& entries) const {
  const Pattern& pattern = effects_.pattern();
  const std::vector<Effects::Column>& columns = effects_.columns();
  for (int a = 0; a < effects_.grouped(); ++a) {
    for (int b = 0; b <= a; ++b) {
      const double* curvature = terms[curvature_part(columns[a].place, columns[b].place)];
      const int* position = effects_.positions(a, b) + work_.first_row;
      for (std::size_t i = 0; i < size(); ++i)
        entries[position[i]] += curvature[i] * loaded_[a][i] * loaded_[b][i];
    }
    // The effects with no groups end every column.
    for (const Run& run : runs_) {
      const double* curvature = terms[curvature_part(columns[a].place, run.place)];
      const StripColumns z = columns_of(run);
      for (std::size_t i = 0; i < size(); ++i) {
        double* entry = entries.data() + pattern.end(effect(a, i)) - (pattern.size() - run.effect);
        const double factor = curvature[i] * loaded_[a][i] * run.loading;
        for (int j = 0; j < run.count; ++j) entry[j] += factor * z[j][i];
      }
    }
  }
  for (std::size_t a = 0; a < runs_.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      algebra_.add_products(columns_of(runs_[a]),
                            scaled(terms[curvature_part(runs_[a].place, runs_[b].place)],
                                   runs_[a].loading * runs_[b].loading)
                                .data(),
                            columns_of(runs_[b]), a == b,
                            entries.data() + pattern.position(runs_[a].effect, runs_[b].effect),
                            pattern.tail());
    }
  }
}

void EffectStrip::through(const Vector& entries, int place, StripArrays& out) const {
  const Pattern& pattern = effects_.pattern();
  const std::vector<Effects::Column>& columns = effects_.columns();
  out.resize(width());
  out.clear();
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
        for (int j = 0; run.place == place && j < run.count; ++j)
          out[a][i] += entry[j] * run.loading * z[j][i];
        for (int j = 0; columns[a].place == place && j < run.count; ++j)
          out[run.first + j][i] += entry[j] * loaded_[a][i];
      }
    }
  }
  // The tail's inverse has both triangles.
  for (int a = effects_.grouped(); a < width(); ++a) {
    const double* end = entries.data() + pattern.end(effect(a, 0));
    for (const Run& run : runs_) {
      if (run.place == place) add_combination(run, end - (pattern.size() - run.effect), out[a]);
    }
  }
}

void EffectStrip::add_to_loadings(const StripArrays& slopes, Vector& gradient) const {
  for (int k = 0; k < width(); ++k) {
    const Effects::Column& column = effects_.columns()[k];
    const EffectTerm& term = effects_.terms()[column.term];
    if (term.size() == 0) continue;
    const Index count = term.has_matrix() ? term.width() - column.within : 1;
    algebra_.add_sums({term.strip(strip_)[column.within], static_cast<std::size_t>(count)},
                      slopes[k], &gradient[term.coordinate(column.within, column.within)]);
  }
}

}  // namespace fisherlik

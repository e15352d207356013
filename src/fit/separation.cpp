#include "fit/separation.h"

#include "fit/diagnosis.h"
#include "math/cone.h"

namespace fisherlik {
namespace {

// This many rows, and this many for each column, nearly always rule out separation by themselves.
constexpr std::size_t kTrialRows = 2000;
constexpr std::size_t kTrialRowsEach = 50;
// They must span the columns by this share of their size.
constexpr double kSpanMargin = 1e-8;
// Rows times squared columns times searches, up to which the culprits are pared down.
constexpr double kMostParingWork = 2e9;
// A unit direction moves a coefficient, and exact rows hold a direction, by more than these.
constexpr double kMoves = 1e-9;
constexpr double kAnchored = 1e-11;

// A value at an end of what could be seen is ever more likely as the law moves past that end.
Freedom freedom_at_ends(const RegressionModel& model, std::size_t row) {
  const Observations& data = model.response().data();
  const Event event = data.event(row);
  const bool hurdle = model.family().share_of == ShareOf::all_zeros;
  if (event.weight == 0 || (hurdle && event.upper <= 0)) return Freedom::either;
  if (event.exact() && !data.discrete())
    return (data.support == Support::nonnegative || data.has_atom) && event.lower == 0
               ? Freedom::down
               : Freedom::none;
  Interval window{-kInfinity, kInfinity};
  if (model.response().truncated()) window = data.window_of(event);
  const Interval range =
      event.exact() ? Interval{event.lower - 1, event.lower} : data.range_of(event);
  if (data.discrete()) window.lower = larger(window.lower, hurdle ? 0 : -1);
  if (data.discrete() && data.support != Support::counts)
    window.upper = smaller(window.upper, model.response().trials(row));
  const bool lowest = range.lower <= window.lower;
  const bool highest = range.upper >= window.upper;
  if (lowest && highest) return Freedom::either;
  // Far from a window, a heavy tail is flat across it.
  const bool heavy = model.family().peaks_at_clusters || !model.family().ladder.empty();
  if (heavy && std::isfinite(lowest ? window.lower : window.upper)) return Freedom::none;
  return lowest ? Freedom::down : highest ? Freedom::up : Freedom::none;
}

// A share can grow for a row that may be its own, and shrink for any other.
Freedom freedom_of_share(const RegressionModel& model, std::size_t row) {
  const Observations& data = model.response().data();
  const Event event = data.event(row);
  if (event.weight > 0 && model.family().share_of == ShareOf::cured)
    return event.upper == kInfinity ? Freedom::up : Freedom::down;
  if (event.weight == 0 || data.window_of(event).lower >= 0) return Freedom::either;
  return (event.exact() ? event.lower == 0 : data.range_of(event).lower < 0) ? Freedom::up
                                                                             : Freedom::down;
}

class Separation {
 public:
  Separation(const RegressionModel& model, const Predictor& predictor)
      : model_(model), predictor_(predictor) {}

  // Rows that rule out every direction rule it out for all the data, so a few are tried first.
  bool ruled_out_by_few() const {
    const Strips few = model_.strips().thinned_to(kTrialRows + kTrialRowsEach * width());
    if (few.stride == 1) return false;
    Matrix products = products_of(few, [](Freedom freedom) { return freedom != Freedom::either; });
    products.diagonal().array() -= kSpanMargin * products.trace();
    return whitener(products) && !direction(few, {});
  }

  Matrix products_of(const Strips& strips, bool (*counts)(Freedom)) const {
    Matrix products = Matrix::Zero(width(), width());
    for_each(strips, 0, strips.count(), [&](const StripColumns& z, const Freedoms& freedoms) {
      PerRow counted;
      for (std::size_t i = 0; i < kStripRows; ++i) counted[i] = counts(freedoms[i]) ? 1 : 0;
      model_.predictors().algebra().add_products(z, counted.data(), z, false, products.data(),
                                                 width());
    });
    return products;
  }

  // Rows that the direction harms, each as a unit vector along which it would gain.
  std::vector<Vector> harmed_by(const Vector& way, const Strips& strips) const;

  // The coefficients that move, in sets each of which is as small as it can be, and how they move.
  std::vector<Index> culprits(std::vector<Vector>& ways) const {
    std::vector<Index> held;
    // Each further search is a few passes, which is dear only for a huge design.
    double searches = kMostParingWork / (static_cast<double>(model_.strips().rows + 20 * width()) *
                                         static_cast<double>(width() * width()));
    std::optional<Vector> way = direction(model_.strips(), held);
    while (way) {
      std::vector<Index> spared = held;
      for (Index j = width() - 1; j >= first_slope() && searches > 0; --j) {
        spared.push_back(j);
        if (!moves(j, *way)) continue;
        --searches;
        std::optional<Vector> without = direction(model_.strips(), spared);
        if (!without) spared.pop_back();
        if (without) way = std::move(without);
      }
      ways.push_back(*way);
      const std::size_t before = held.size();
      for (Index j = first_slope(); j < width(); ++j) {
        if (moves(j, *way)) held.push_back(j);
      }
      if (held.size() == before) return held.empty() ? std::vector<Index>{0} : held;
      way = searches > 0 ? direction(model_.strips(), held) : std::nullopt;
    }
    std::sort(held.begin(), held.end());
    return held;
  }

  std::vector<double> rows_moved_by(const std::vector<Vector>& ways) const {
    std::vector<double> rows;
    std::size_t first_row = 0;
    for_each(model_.strips(), 0, model_.strips().count(),
             [&](const StripColumns& z, const Freedoms& freedoms) {
               PerRow most{};
               for (const Vector& way : ways) {
                 PerRow along;
                 model_.predictors().algebra().combine(z, way.data(), along.data());
                 for (std::size_t i = 0; i < kStripRows; ++i)
                   most[i] = larger(most[i], abs(along[i]));
               }
               for (std::size_t i = 0; i < kStripRows; ++i) {
                 if (most[i] > kMoves && freedoms[i] != Freedom::either)
                   rows.push_back(static_cast<double>(first_row + i + 1));
               }
               first_row += kStripRows;
             });
    return rows;
  }

 private:
  using PerRow = std::array<double, kStripRows>;
  using Freedoms = std::array<Freedom, kStripRows>;

  Index width() const { return predictor_.width(); }
  Index first_slope() const { return predictor_.formula.intercept ? 1 : 0; }
  Vector gradient_of(Index coefficient) const {
    return model_.jacobian().row(predictor_.first + coefficient).segment(predictor_.first, width());
  }
  bool moves(Index coefficient, const Vector& way) const {
    return abs(gradient_of(coefficient).dot(way)) > kMoves;
  }

  template <class Visit>
  void for_each(const Strips& strips, std::size_t first, std::size_t last, Visit visit) const {
    std::vector<double> scratch;
    const auto freedom = predictor_.role == Role::share ? freedom_of_share : freedom_of;
    for (std::size_t k = first; k < last; ++k) {
      const std::size_t index = strips.index(k);
      Freedoms freedoms;
      for (std::size_t i = 0; i < kStripRows; ++i) {
        freedoms[i] =
            i < strips.rows_in(index) ? freedom(model_, index * kStripRows + i) : Freedom::either;
      }
      visit(predictor_.columns.strip(index, scratch), freedoms);
    }
  }

  // Any direction that helps some row and harms none has a positive product with this sum.
  Vector pull(const Strips& strips) const {
    return sum_over_strips(strips, width(), [&](std::size_t first, std::size_t last) {
      Vector sum = Vector::Zero(width());
      for_each(strips, first, last, [&](const StripColumns& z, const Freedoms& freedoms) {
        PerRow signs;
        for (std::size_t i = 0; i < kStripRows; ++i)
          signs[i] = freedoms[i] == Freedom::either ? 0 : static_cast<double>(freedoms[i]);
        model_.predictors().algebra().add_sums(z, signs.data(), sum.data());
      });
      return sum;
    });
  }

  // A linear programme, to which rows are added as they turn out to matter.
  std::optional<Vector> direction(const Strips& strips, const std::vector<Index>& held) const {
    ConeSearch search(pull(strips));
    for (const Index j : held) {
      search.add(gradient_of(j));
      search.add(-gradient_of(j));
    }
    while (std::optional<Vector> way = search.direction()) {
      std::vector<Vector> harmed = harmed_by(*way, strips);
      if (harmed.empty() && model_.elsewhere() && strips.stride == 1) {
        const Matrix far = model_.elsewhere()(model_, Question::harm, *way,
                                              Matrix::Constant(1, 1, predictor_.place));
        for (Index k = 0; k < far.cols(); ++k) harmed.emplace_back(far.col(k));
      }
      if (harmed.empty()) return way;
      for (Vector& row : harmed) search.add(std::move(row));
    }
    return std::nullopt;
  }

  const RegressionModel& model_;
  const Predictor& predictor_;
};

std::vector<Vector> Separation::harmed_by(const Vector& way, const Strips& strips) const {
  const std::size_t most = 8 + 4 * width();
  using Harm = std::pair<double, Vector>;
  const auto keep_worst = [most](std::vector<Harm>& harms) {
    std::sort(harms.begin(), harms.end(),
              [](const Harm& a, const Harm& b) { return a.first < b.first; });
    if (harms.size() > most) harms.resize(most);
  };
  std::vector<Harm> all;
  for (auto& part : over_strips(strips, most * width(), [&](std::size_t first, std::size_t last) {
         std::vector<Harm> harms;
         double bar = -ConeSearch::kSlack;
         Vector row(width());
         for_each(strips, first, last, [&](const StripColumns& z, const Freedoms& freedoms) {
           PerRow along;
           model_.predictors().algebra().combine(z, way.data(), along.data());
           for (std::size_t i = 0; i < kStripRows; ++i) {
             const double sign = freedoms[i] != Freedom::none ? static_cast<double>(freedoms[i])
                                 : along[i] > 0               ? -1
                                                              : 1;
             if (freedoms[i] == Freedom::either || sign * along[i] >= 0) continue;
             for (Index j = 0; j < width(); ++j) row[j] = sign * z[j][i];
             const double length = row.norm();
             if (sign * along[i] < 2 * bar * length)
               harms.emplace_back(sign * along[i] / length, row / length);
           }
           if (harms.size() < 2 * most) return;
           keep_worst(harms);
           bar = harms.back().first / 2;
         });
         keep_worst(harms);
         return harms;
       })) {
    std::move(part.begin(), part.end(), std::back_inserter(all));
  }
  keep_worst(all);
  std::vector<Vector> rows;
  rows.reserve(all.size());
  for (Harm& harm : all) rows.push_back(std::move(harm.second));
  return rows;
}

Separated separated(const RegressionModel& model, const Predictor& predictor,
                    const std::vector<Index>& culprits) {
  std::vector<std::string> each;
  each.reserve(culprits.size());
  for (const Index j : culprits) each.push_back(quoted(model.name(predictor.first + j)));
  const std::string names = listed(each);
  const bool several = culprits.size() > 1;
  const bool everyone = predictor.formula.intercept && culprits[0] == 0;
  const Observations& data = model.response().data();
  const Response& response = model.response();
  const std::string consequence =
      ", so the likelihood keeps rising as " +
      std::string(several ? "their coefficients go" : "its coefficient goes") + " to infinity.\n";
  if (data.discrete() && data.support != Support::counts && !response.censored() &&
      predictor.role != Role::share && !response.truncated()) {
    return {no_maximum(
                (everyone ? "every outcome of " + quoted(data.name) + " is the same"
                          : names + (several ? " separate" : " separates") +
                                " the successes from the failures") +
                (model.family().peaks == Peaks::concave && !model.family().is_built
                     ? ".\nUse penalty = \"firth\" for finite estimates, or limit = TRUE for the "
                       "infinite ones."
                     : ".\nUse limit = TRUE for the fit in that limit, or leave out those terms.")),
            true};
  }
  const std::string kind =
      predictor.role == Role::share
          ? (model.family().share_of == ShareOf::cured ? "all censored, or all events"
                                                       : "all zero, or all above zero")
      : model.family().share_of == ShareOf::all_zeros && !response.censored() ? "all at most 1"
      : response.censored()  ? "all censored on one side"
      : response.truncated() ? "all at an end of `truncation`"
                             : "all zero";
  // A continuous density at 0 grows for ever.
  const bool has_limit = data.discrete() || data.has_atom || response.censored();
  const std::string or_limit = has_limit ? ", or use limit = TRUE for the fit in that limit." : ".";
  return {no_maximum(
              everyone ? "the values of " + quoted(data.name) + " are " + kind +
                             ".\nCollect more data" + or_limit
                       : names + (several ? " single" : " singles") + " out rows whose values of " +
                             quoted(data.name) + " are " + kind + consequence +
                             "Merge those rows with another group, leave them out" + or_limit),
          has_limit};
}

}  // namespace

Freedom freedom_of(const RegressionModel& model, std::size_t row) {
  const Freedom freedom = freedom_at_ends(model, row);
  const bool barred = (freedom == Freedom::down && !model.family().escapes[0]) ||
                      (freedom == Freedom::up && !model.family().escapes[1]);
  return barred ? Freedom::none : freedom;
}

std::vector<Freedom> freedoms_of_groups(const RegressionModel& model, const int* level,
                                        Index levels) {
  std::vector<Freedom> groups(levels, Freedom::either);
  for (std::size_t row = 0; row < model.strips().rows; ++row) {
    Freedom& group = groups[level[row] - 1];
    if (group == Freedom::none) continue;
    const Freedom own = freedom_of(model, row);
    if (own != Freedom::either)
      group = group == Freedom::either || group == own ? own : Freedom::none;
  }
  return groups;
}

Matrix rows_harmed(const RegressionModel& model, const Predictor& predictor, const Vector& way) {
  const std::vector<Vector> rows = Separation(model, predictor).harmed_by(way, model.strips());
  Matrix columns(way.size(), rows.size());
  for (Index k = 0; k < columns.cols(); ++k) columns.col(k) = rows[k];
  return columns;
}

std::vector<Vector> unanchored_directions(const RegressionModel& model) {
  std::vector<Vector> directions;
  for (const Predictor& predictor : model.predictors().all()) {
    const bool applies = predictor.place != model.family().main && predictor.role != Role::share &&
                         model.family().escapes[1];
    if (!applies || predictor.width() < 2 || !model.response().censored()) continue;
    const Spectrum axes =
        spectrum(Separation(model, predictor).products_of(model.strips(), [](Freedom freedom) {
          return freedom == Freedom::none;
        }));
    for (Index k = 0; k < predictor.width() && axes.values[k] < kAnchored * axes.values.maxCoeff();
         ++k) {
      Vector direction = Vector::Zero(model.size());
      direction.segment(predictor.first, predictor.width()) = axes.vectors.col(k);
      const Interval moves = model.range_of(direction, predictor.place);
      directions.emplace_back(direction / larger(moves.upper - moves.lower, 1));
    }
  }
  return directions;
}

std::optional<Separated> separation_in(const RegressionModel& model) {
  const Response& response = model.response();
  const bool has_ends =
      (response.censored() || response.data().discrete() || response.data().has_atom ||
       response.data().support == Support::nonnegative) &&
      (model.family().escapes[0] || model.family().escapes[1]);
  for (const Predictor& predictor : model.predictors().all()) {
    const bool applies = predictor.place == model.family().main
                             ? has_ends
                             : predictor.bend == Predictor::Bend::share;
    if (!applies || predictor.width() == 0) continue;
    const Separation separation(model, predictor);
    if (separation.ruled_out_by_few()) continue;
    std::vector<Vector> ways;
    const std::vector<Index> culprits = separation.culprits(ways);
    if (culprits.empty()) continue;
    Separated found = separated(model, predictor, culprits);
    found.rows = std::make_shared<std::vector<double>>(separation.rows_moved_by(ways));
    return found;
  }
  return std::nullopt;
}

}  // namespace fisherlik

#include "built/levels.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/refusal.h"
#include "built/sigmoids.h"

namespace fisherlik {
namespace {

class LevelLaw : public Distribution {
 public:
  // It takes the first and the last of a run of levels.
  using LogMass = std::function<Term(int, int)>;

  LevelLaw(double top, LogMass log_mass) : top_(top), log_mass_(std::move(log_mass)) {}

  bool discrete() const override { return true; }
  Bulk bulk() const override { return {std::round(top_ / 2), top_, 0, top_}; }
  std::vector<Bulk> modes() const override {
    std::vector<Bulk> modes;
    for (int k = 0; k <= top_; ++k) modes.push_back({static_cast<double>(k), 1});
    return modes;
  }
  Term log_density(double y) const override { return run(y, y); }
  std::optional<Term> log_mass_of_parts(const Interval& range, double) const override {
    return run(range.lower + 1, range.upper);
  }

 private:
  Term run(double first, double last) const {
    first = larger(first, 0);
    last = smaller(last, top_);
    return first <= last ? log_mass_(static_cast<int>(first), static_cast<int>(last))
                         : Term(-kInfinity);
  }

  double top_;
  LogMass log_mass_;
};

class OfLevels : public Composite {
 protected:
  explicit OfLevels(std::size_t count) : top_(static_cast<int>(count) - 1) {
    support = Support::levels;
    ends = {0, static_cast<double>(top_)};
    main_is_parameter = has_tails = true;
    main_moves = starts_from_line = false;
    escapes = {false, false};
    peaks = Peaks::one;
  }

  // None is 0, whatever the few rows lack.
  Values shares_in(const Pilot& data) const {
    Values shares(top_ + 1, 0.5 / static_cast<double>(data.rows().size()));
    for (const Pilot::Row& row : data.rows())
      shares[std::clamp(static_cast<int>(row.x), 0, top_)] += row.weight / data.size();
    return shares;
  }

  Term linked_mean(const Terms&, const Frame&) const override { return Term(kNaN); }

  double draw(const Values& values, double) const override {
    const auto law = member(values, plain_frame());
    double rest = draw_uniform();
    int level = 0;
    while (level < top_ && (rest -= exp(law->log_density(level).value)) > 0) ++level;
    return level;
  }

  int top_;
};

// With derivatives in the two ends of a range.
using InEnds = Jet<double, 2>;

// log(1 - exp(-width)), of the width between two cuts, which rows usually share.
class Gap {
 public:
  const Sigmoid::One& factor_at(double width) {
    if (width != width_) factor_ = log_complement(-Sigmoid::One::variable(width, 0));
    width_ = width;
    return factor_;
  }

 private:
  double width_ = kNaN;
  Sigmoid::One factor_;
};

// The mass is the product of three factors: the chance of being above `from`, that of being below
// `to`, and the gap's. So nothing cancels, and one log serves.
InEnds log_logistic_mass(double from, double to, const Sigmoid::One& gap) {
  const std::array beyond{from, -to};
  const std::array small{exp(-abs(from)), exp(-abs(to))};
  InEnds mass(gap.value - log1p(small[0] + small[1] + small[0] * small[1]));
  for (const int end : {0, 1}) {
    const double share = 1 / (1 + small[end]);
    const double outside = beyond[end] < 0 ? small[end] * share : share;
    mass.value -= larger(0, beyond[end]);
    mass.gradient[end] = (end == 0 ? -1 : 1) * (outside + gap.gradient[0]);
    mass.hessian[pair_index(end, end)] = gap.hessian[0] - small[end] * share * share;
  }
  mass.hessian[pair_index(1, 0)] = -gap.hessian[0];
  return mass;
}

class Ordinal final : public OfLevels {
 public:
  Ordinal(const std::vector<std::string>& levels, const Sigmoid& sigmoid)
      : OfLevels(levels.size()), sigmoid_(sigmoid) {
    name = "ordinal";
    title = "Ordinal";
    main_is_centred = true;
    if (!sigmoid.is_log_concave) peaks = Peaks::several;
    parameters.push_back({"location", Role::real});
    for (int k = 0; k < top_; ++k)
      parameters.push_back({kept(levels[k] + "|" + levels[k + 1]), Role::real});
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    if (piece != Piece::density) return RowBatch::terms(piece, rows, frame, terms);
    std::fill_n(terms[0], part_count(size()) * kStripRows, 0);
    std::vector<Gap> gaps(top_ + 1);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const int level = rows.x[i] > 0 ? static_cast<int>(smaller(rows.x[i], top_)) : 0;
      log_mass(
          level, level, gaps[level], [&](int j) { return rows.coordinates[j][i]; },
          [&](int k) -> double& { return terms[k][i]; });
    }
  }

  Values start(const Pilot& data, const Known&) const override {
    const Values shares = shares_in(data);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    Values values{0};
    double below = 0;
    for (int k = 0; k < top_; ++k)
      values.push_back(sigmoid_.place_of(logit((below += shares[k]) / total)));
    return values;
  }

 private:
  // Between two cuts, each less the location. An end that is infinite has no cut.
  InEnds log_mass_between(double from, double to) const {
    const auto tail = [&](int end, bool lower) {
      const double z = end == 0 ? from : to;
      if (std::isinf(z)) return InEnds((z < 0) == lower ? -kInfinity : 0);
      return through(InEnds::variable(z, end), lower ? sigmoid_.log_cdf : sigmoid_.log_survival);
    };
    const bool lower = from + to < 0;
    const InEnds wider = tail(lower ? 1 : 0, lower);
    return wider + log_complement(tail(lower ? 0 : 1, lower) - wider);
  }

  // Only three coordinates have a part: the location, and the cuts at `first` and `last` + 1.
  template <class Coordinate, class PartOf>
  void log_mass(int first, int last, Gap& gap, Coordinate coordinate, PartOf part) const {
    const std::array places{first, last < top_ ? last + 1 : 0};
    const double below = first > 0 ? coordinate(first) : -kInfinity;
    const double above = last < top_ ? coordinate(last + 1) : kInfinity;
    const double from = first > 0 ? below - coordinate(0) : below;
    const double to = last < top_ ? above - coordinate(0) : above;
    const InEnds mass = sigmoid_.is_logistic
                            ? log_logistic_mass(from, to, gap.factor_at(above - below))
                            : log_mass_between(from, to);
    part(0) = mass.value;
    part(slope_part(0)) = -mass.gradient[0] - mass.gradient[1];
    part(curvature_part(0, 0)) = mass.hessian[0] + 2 * mass.hessian[1] + mass.hessian[2];
    for (const int end : {0, 1}) {
      if (places[end] == 0) continue;
      part(slope_part(places[end])) = mass.gradient[end];
      part(curvature_part(places[end], 0)) = -mass.curvature(end, 0) - mass.curvature(end, 1);
      part(curvature_part(places[end], places[end])) = mass.curvature(end, end);
    }
    if (places[0] > 0 && places[1] > 0)
      part(curvature_part(places[0], places[1])) = mass.hessian[1];
  }

  std::unique_ptr<Distribution> member(const Values& law, const Frame&) const override {
    return std::make_unique<LevelLaw>(top_, [this, law](int first, int last) {
      // Cuts with terms of their own can cross, where there are no data.
      if (!std::is_sorted(law.begin() + 1, law.end())) return Term(kNaN);
      Term term;
      Gap gap;
      log_mass(
          first, last, gap, [&](int j) { return law[j]; },
          [&](int k) -> double& { return term.part(k); });
      return term;
    });
  }

  Sigmoid sigmoid_;
};

class Categorical final : public OfLevels {
 public:
  explicit Categorical(const std::vector<std::string>& levels) : OfLevels(levels.size()) {
    name = "categorical";
    title = "Categorical";
    for (int k = 0; k < top_; ++k) {
      parameters.push_back({kept(levels[k + 1]), Role::real});
      if (k > 0) like_main.push_back(k);
    }
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    if (piece != Piece::density) return RowBatch::terms(piece, rows, frame, terms);
    Values chances(top_ + 1);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const auto odds = [&](int level) { return level > 0 ? rows.coordinates[level - 1][i] : 0; };
      int likeliest = 0;
      for (int k = 1; k <= top_; ++k) likeliest = odds(k) > odds(likeliest) ? k : likeliest;
      // The others' share is kept apart, because 1 less the likeliest's would lose its digits.
      double others = 0;
      for (int k = 0; k <= top_; ++k)
        others += chances[k] = k == likeliest ? 0 : exp(odds(k) - odds(likeliest));
      chances[likeliest] = 1;
      for (double& chance : chances) chance /= 1 + others;
      const int seen = rows.x[i] > 0 ? static_cast<int>(smaller(rows.x[i], top_)) : 0;
      terms[0][i] = odds(seen) - odds(likeliest) - log1p(others);
      for (int k = 1; k <= top_; ++k) {
        const double rest = k == likeliest ? others / (1 + others) : 1 - chances[k];
        terms[slope_part(k - 1)][i] = k == seen ? rest : -chances[k];
        for (int j = 1; j <= k; ++j)
          terms[curvature_part(k - 1, j - 1)][i] = chances[k] * (j == k ? -rest : chances[j]);
      }
    }
  }

  Values start(const Pilot& data, const Known&) const override {
    const Values shares = shares_in(data);
    Values values;
    for (int k = 1; k <= top_; ++k) values.push_back(log(shares[k] / shares[0]));
    return values;
  }

 private:
  std::unique_ptr<Distribution> member(const Values& law, const Frame&) const override {
    Terms odds = variables_at(law);
    odds.insert(odds.begin(), Term());
    return std::make_unique<LevelLaw>(top_, [odds, whole = log_sum_of(odds)](int first, int last) {
      return log_sum_of(slice(odds, first, last - first + 1)) - whole;
    });
  }
};

}  // namespace

std::unique_ptr<Family> ordinal(const std::vector<std::string>& levels, const std::string& link) {
  const std::optional<Sigmoid> sigmoid = sigmoid_for(link);
  if (!sigmoid)
    throw bad_input("`link` cannot be \"" + link +
                    "\" for the ordinal family.\nUse one of: logit, probit, cloglog, cauchit.");
  return std::make_unique<Ordinal>(levels, *sigmoid);
}

std::unique_ptr<Family> categorical(const std::vector<std::string>& levels) {
  return std::make_unique<Categorical>(levels);
}

}  // namespace fisherlik

#include "built/user_family.h"

#include <algorithm>

#include "base/refusal.h"
#include "base/threads.h"
#include "built/mode_search.h"

namespace fisherlik {
namespace {

// A tail below this has lost too many digits as 1 less the user's cdf, and is integrated.
constexpr double kLeastComplement = 1e-3;
// A log density below this, on its axis, adds nothing to an integral that begins in the bulk.
constexpr double kFarTail = -25;
// How far a density's integral may be from 1, or from its cdf, and its record from R's value.
constexpr double kMassError = 1e-4;
constexpr double kRecordError = 1e-6;
// A formula in log factorials keeps five digits at this count. Beyond it, and far past the bulk, a
// mass function is continued as the power law that it has there.
constexpr double kFurthestCount = 1e10;
constexpr double kFarPastBulk = 1e4;
// The moves by which a start is looked for, in coordinates, and how often each is tried.
constexpr std::array kStartMoves{0.5, 1.5, 4.0, 11.0, 28.0};
constexpr int kStartSweeps = 4;

template <class Value>
double weighted_sum(const Rows& rows, Value value) {
  double sum = 0;
  if (const double* weights = rows.weights) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < rows.size; ++i) sum += weights[i] * value(i);
  } else {
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (std::size_t i = 0; i < rows.size; ++i) sum += value(i);
  }
  return sum;
}

class UserDistribution : public Distribution {
 public:
  UserDistribution(const UserLaw& user, Values law, std::vector<Link> links, const Frame& frame)
      : user_(user),
        law_(std::move(law)),
        links_(std::move(links)),
        frame_(frame),
        bulk_(bulk_by_search(
            [this](const Values& places) { return heights_at(places); }, frame.axis,
            {standardise(frame, user.ends.lower), standardise(frame, user.ends.upper)})) {}

  bool discrete() const override { return user_.discrete; }
  Bulk bulk() const override { return bulk_; }

  Term log_density(double y) const override {
    const double x = restore(frame_, y);
    if (y < bulk_.lowest || y > bulk_.highest) return Term(-kInfinity);
    if (discrete() && x > furthest_count() + 2) return beyond_counts(x);
    // A long run of counts is integrated, and a mass function need not know what lies between them.
    if (discrete() && x != std::floor(x)) return between_counts(x);
    return within_range(term_of(*user_.log_density, x) - log_jacobian(frame_, x));
  }

  // Running the formula costs little more for many rows than for one.
  Terms log_densities(const Values& places) const override {
    if (discrete()) return Distribution::log_densities(places);
    const auto size = static_cast<int>(law_.size());
    const Values x = values_at(places);
    Values parts(part_count(size) * x.size());
    user_.log_density->evaluate({x.data(), x.size(), law_.data(), 1, true, links_, size},
                                parts.data(), x.size());
    Terms terms(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      parts[i] -= log_jacobian(frame_, x[i]);
      const bool inside = places[i] >= bulk_.lowest && places[i] <= bulk_.highest;
      terms[i] = inside ? within_range(term_from(&parts[i], size, x.size())) : Term(-kInfinity);
    }
    return terms;
  }

  std::optional<Term> closed_log_tail(double y, Tail tail) const override {
    if (!user_.cdf) return std::nullopt;
    const Term cdf = term_of(*user_.cdf, restore(frame_, y));
    if (!(cdf.value > kLeastComplement && cdf.value < 1 - kLeastComplement)) return std::nullopt;
    return tail == Tail::lower ? log(cdf) : log1p(-cdf);
  }

 private:
  // Far out in a tail, a formula's derivatives may overflow before its value does.
  Term within_range(Term term) const {
    bool lost = !std::isfinite(term.value);
    const int parts = term.value < kFarTail ? part_count(static_cast<int>(law_.size())) : 0;
    for (int k = 1; k < parts; ++k) lost = lost || !std::isfinite(term[k]);
    return lost ? Term(-kInfinity) : std::move(term);
  }

  Term term_of(const RowFormula& formula, double x) const {
    const auto size = static_cast<int>(law_.size());
    Values parts(part_count(size));
    formula.evaluate({&x, 1, law_.data(), 1, true, links_, size}, parts.data(), 1);
    return term_from(parts.data(), size);
  }

  double furthest_count() const {
    return std::round(larger(kFurthestCount, kFarPastBulk * (bulk_.centre + bulk_.width)));
  }

  Term beyond_counts(double x) const {
    const double far = furthest_count();
    const double near = std::round(far / 16);
    Term last = log_density(far);
    if (!std::isfinite(last.value)) return last;
    return last + (last - log_density(near)) * (log(x / far) / log(far / near));
  }

  // The cubic through the four nearest.
  Term between_counts(double x) const {
    const double base = std::floor(x);
    const double t = x - base;
    return (log_density(base + 2) * (t + 1) - log_density(base - 1) * (t - 2)) * (t * (t - 1) / 6) +
           (log_density(base) * (t - 1) - log_density(base + 1) * t) * ((t + 1) * (t - 2) / 2);
  }

  Values values_at(Values places) const {
    for (double& place : places) place = restore(frame_, place);
    return places;
  }

  Values heights_at(const Values& places) const {
    const Values x = values_at(places);
    Values heights(places.size());
    user_.log_density->evaluate({x.data(), x.size(), law_.data(), 1, true, links_, 0},
                                heights.data(), 1);
    for (std::size_t i = 0; i < x.size(); ++i) heights[i] -= log_jacobian(frame_, x[i]);
    return heights;
  }

  const UserLaw& user_;
  Values law_;
  std::vector<Link> links_;
  Frame frame_;
  Bulk bulk_;
};

class UserFamily final : public Composite {
 public:
  explicit UserFamily(UserLaw user) : user_(std::move(user)) {
    name = title = user_.name;
    ends = user_.ends;
    support = user_.discrete                       ? Support::counts
              : ends.lower == 0 && ends.upper == 1 ? Support::unit_interval
              : ends.lower >= 0                    ? Support::positive
                                                   : Support::real;
    if (ends.lower == 0) ends.lower = -kInfinity;
    if (support == Support::unit_interval) ends.upper = kInfinity;
    for (std::size_t j = 0; j < user_.roles.size(); ++j) {
      const Role role = user_.roles[j];
      if (j > 0 && spread < 0 && !user_.discrete && (role == Role::scale || role == Role::positive))
        spread = size();
      parameters.push_back({user_.parameters[j].c_str(), role});
    }
    main_is_parameter = true;
    main_moves = starts_from_line = has_draws = false;
    escapes = {false, false};
    calls_host = user_.calls_host;
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    if (piece != Piece::density) return RowBatch::terms(piece, rows, frame, terms);
    evaluate(rows, frame, size(), terms);
  }

  void stretched_terms(const StripRows& rows, const Frame& frame,
                       StripTerms& terms) const override {
    evaluate(rows, frame, size() + 1, terms);
    for (std::size_t i = 0; i < rows.size; ++i) terms[slope_part(size())][i] += 1;
  }

  // The values on their own scale are all that is wanted, so the axis is left out.
  Total total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
              int variables) const override {
    if (piece != Piece::density) return Composite::total(piece, rows, frame, law, variables);
    const int count = part_count(size());
    thread_local Values kept;
    // The host's function may come back here.
    Values parts = std::move(kept);
    parts.resize(count * rows.size);
    user_.log_density->evaluate({rows.x, rows.size, law.data(), 1, true, links_in(frame), size()},
                                parts.data(), rows.size);
    const double constant = constant_log_jacobian(frame);
    const double* values = parts.data();
    Total total;
    total.magnitude =
        weighted_sum(rows, [=](std::size_t i) { return abs(values[i]) + abs(constant); });
    for (int k = 0; k < count; ++k) {
      total.sum.part(k) =
          weighted_sum(rows, [part = values + k * rows.size, less = k == 0 ? constant : 0](
                                 std::size_t i) { return part[i] - less; });
    }
    kept = std::move(parts);
    return total;
  }

  void confirm(const StripRows& rows, const Frame& frame, bool whole) const override {
    if (inside_thread() || rows.size == 0) return;
    if (!user_.calls_host) check_record(rows, frame);
    for (std::size_t i = 0; whole && i < (rows.one_law ? 1 : rows.size); i += 1 + rows.size / 3) {
      Values law(size());
      for (int j = 0; j < size(); ++j) law[j] = rows.coordinates[j][i];
      check_mass(law, frame);
    }
  }

  // Nothing is known of the parameters' sizes, so each in turn tries moves of many sizes.
  Values start(const Pilot& data, const Known& known) const override {
    const Frame frame = frame_near(data, kNaN, 1);
    const std::vector<Link> links = links_in(frame);
    Values law = first_guess(known, links);
    Values x;
    for (const Pilot::Row& row : data.rows()) x.push_back(row.x);
    const auto height_at = [&](const Values& trial) {
      Values terms(x.size());
      user_.log_density->evaluate({x.data(), x.size(), trial.data(), 1, true, links, 0},
                                  terms.data(), 1);
      double sum = 0;
      for (std::size_t i = 0; i < x.size(); ++i)
        sum += data.rows()[i].weight / data.size() * (abs(terms[i]) < 1e280 ? terms[i] : -1e280);
      return sum;
    };
    double height = height_at(law);
    // A function that is no density would lead this search anywhere.
    if (!inside_thread() && height > -1e3) check_mass(law, frame);
    for (int sweep = 0, moved = 1; sweep < kStartSweeps && moved > 0; ++sweep) {
      moved = 0;
      for (int j = 0; j < size(); ++j) {
        const Values from = law;
        for (std::size_t k = 0; k < 2 * kStartMoves.size() && !known.is_fixed(j); ++k) {
          Values trial = from;
          trial[j] += kStartMoves[k / 2] * (k % 2 == 0 ? 1 : -1);
          // A longer move must earn its place, or the law would drift along a ridge to its limit.
          const double there = height_at(trial);
          if (!(there > height + 0.05 * kStartMoves[k / 2])) continue;
          height = there;
          law = std::move(trial);
          ++moved;
        }
      }
    }
    return values_at(law, links);
  }

  std::vector<Values> more_starts(const Pilot& data, const Known& known) const override {
    const std::vector<Link> links = links_in(frame_near(data, kNaN, 1));
    std::vector<Values> starts;
    const bool given = std::any_of(user_.start.begin(), user_.start.end(),
                                   [](double x) { return !std::isnan(x); });
    if (given || data.size() < 2000) starts.push_back(values_at(first_guess(known, links), links));
    return starts;
  }

 private:
  std::vector<Link> links_in(const Frame& frame) const {
    std::vector<Link> links;
    links.reserve(size());
    for (int j = 0; j < size(); ++j) links.push_back(link(j, frame));
    return links;
  }

  static Values values_at(Values law, const std::vector<Link>& links) {
    for (std::size_t j = 0; j < law.size(); ++j) law[j] = links[j].to_user(law[j]);
    return law;
  }

  // Unequal, and off 0, where a formula may be singular or symmetric.
  Values first_guess(const Known& known, const std::vector<Link>& links) const {
    Values law(size());
    for (int j = 0; j < size(); ++j) {
      const double given = links[j].from_user(known.value_or(j, user_.start[j]));
      law[j] = std::isfinite(given) ? given : 0.1 + 0.07 * j;
    }
    return law;
  }

  void evaluate(const StripRows& rows, const Frame& frame, int variables, StripTerms& terms) const {
    user_.log_density->evaluate({rows.x, rows.size, rows.coordinates[0], kStripRows, rows.one_law,
                                 links_in(frame), variables},
                                terms[0], kStripRows);
    for (std::size_t i = 0; i < rows.size; ++i) {
      terms[0][i] -= log_jacobian(frame, rows.x[i]);
      // A combinator may ask about values for which the formula was not written.
      if (rows.x[i] >= user_.ends.lower && rows.x[i] <= user_.ends.upper) continue;
      for (int k = 0; k < part_count(variables); ++k) terms[k][i] = k == 0 ? -kInfinity : 0;
    }
  }

  std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const override {
    return std::make_unique<UserDistribution>(user_, law, links_in(frame), frame);
  }

  std::string described(const Values& law, const Frame& frame) const {
    const Values values = values_at(law, links_in(frame));
    std::string text;
    for (int j = 0; j < size(); ++j)
      append(text, ", ", user_.parameters[j] + " = " + shown(values[j], 4));
    return text;
  }

  void check_record(const StripRows& rows, const Frame& frame) const {
    const std::vector<Link> links = links_in(frame);
    const FormulaRows question{rows.x, rows.size, rows.coordinates[0], kStripRows, rows.one_law,
                               links,  0};
    Values recorded(rows.size);
    Values plain(rows.size);
    user_.log_density->evaluate(question, recorded.data(), 1);
    called_formula(user_.plain_log_density)->evaluate(question, plain.data(), 1);
    for (std::size_t i = 0; i < rows.size; ++i) {
      // R's value may have underflowed on the way.
      const bool both_tiny = !(plain[i] > -kEndOfLogScale) && !(recorded[i] > -kEndOfLogScale);
      if (both_tiny || !std::isfinite(plain[i]) ||
          abs(recorded[i] - plain[i]) < kRecordError * (1 + abs(plain[i])))
        continue;
      throw bad_input("the log density of the " + name + " `family` is " + shown(plain[i], 7) +
                      " at " + shown(rows.x[i], 7) + ", but its record gives " +
                      shown(recorded[i], 7) +
                      ".\nWrite it so that it depends on that value and the parameters alone.");
    }
  }

  void check_mass(const Values& law, const Frame& frame) const {
    const UserDistribution member(user_, law, links_in(frame), frame);
    const Bulk bulk = member.bulk();
    if (!std::isfinite(member.log_density(bulk.centre).value)) return;
    // Doubles cannot reach all of a pole at an end other than 0.
    const auto beside = [&](double end, double side) {
      const double x = end + side * 1e-12 * abs(end);
      const double y = standardise(frame, x);
      return user_.discrete || end == 0 || std::isinf(end)
                 ? 0
                 : exp(member.log_density(y).value + log_jacobian(frame, x)) * 1e-11 * abs(end);
    };
    const double slack = kMassError + beside(user_.ends.lower, 1) + beside(user_.ends.upper, -1);
    const double mass = exp(log_mass_within(member, {-kInfinity, kInfinity}));
    if (!(abs(mass - 1) < slack)) {
      throw bad_input(
          "the density of the " + name + " `family` integrates to " + shown(mass, 5) +
          ", not 1, at " + described(law, frame) +
          ".\nInclude its normalising constant, give its log, and check its `support`.");
    }
    if (!user_.cdf) return;
    const double median = quantile_of(member, -kLogTwo, Tail::lower);
    const double below = exp(log_mass_within(member, {-kInfinity, median}));
    const double x = restore(frame, median);
    double cdf = kNaN;
    user_.cdf->evaluate({&x, 1, law.data(), 1, true, links_in(frame), 0}, &cdf, 1);
    if (abs(cdf - below) < slack) return;
    throw bad_input("the `cdf` of the " + name + " family is " + shown(cdf, 5) + " at " +
                    shown(x, 5) + ", but its density integrates to " + shown(below, 5) +
                    " there, at " + described(law, frame) +
                    ".\nCorrect one of them, or leave out `cdf`.");
  }

  UserLaw user_;
};

}  // namespace

std::unique_ptr<Family> user_family(UserLaw law) {
  return std::make_unique<UserFamily>(std::move(law));
}

}  // namespace fisherlik

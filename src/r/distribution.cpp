// A family at given parameter values. The specification fixes all of them, and may give the
// `frame` of the values that will be asked about.
#include "base/threads.h"
#include "exports.h"
#include "family/member.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

// With `rows`, a matrix with a column for each parameter and then the trials, each row of it is the
// law of `each` values in turn, and they are recycled.
class Members {
 public:
  explicit Members(SEXP specification)
      : family_(family_of(specification)), rows_(field(specification, "rows")) {
    if (SEXP frame = field(specification, "frame"); Rf_xlength(frame) == 2)
      data_ = {REAL(frame)[0], REAL(frame)[1]};
    if (Rf_isNull(rows_) != 0) member_.emplace(family_, known_of(specification), data_);
    if (SEXP each = field(specification, "each"); Rf_isNull(each) == 0)
      each_ = static_cast<R_xlen_t>(Rf_asReal(each));
  }

  // Null if a parameter is missing.
  const Member* at(R_xlen_t i) {
    if (Rf_isNull(rows_) == 0 && i / each_ != current_) {
      current_ = i / each_;
      const R_xlen_t count = Rf_nrows(rows_);
      const double* row = REAL_RO(rows_) + current_ % count;
      Known known{row[family_.size() * count]};
      member_.reset();
      for (int j = 0; j < family_.size(); ++j) {
        known.fix(j, row[j * count]);
        if (!known.is_fixed(j)) return nullptr;
      }
      member_.emplace(family_, known, data_);
    }
    return member_ ? &*member_ : nullptr;
  }

 private:
  const Family& family_;
  SEXP rows_;
  Units data_{kNaN};
  R_xlen_t each_ = 1;
  R_xlen_t current_ = -1;
  std::optional<Member> member_;
};

template <class Function>
SEXP for_each_value(SEXP specification, SEXP values, Function function) {
  return refusing_in_r([&] {
    Members members(specification);
    Vector results = vector_from(values);
    for_each_block(results.size(), results.size() + 1, [&](std::size_t i) {
      double& value = results[static_cast<Index>(i)];
      const Member* member = members.at(static_cast<R_xlen_t>(i));
      value = member != nullptr && !std::isnan(value) ? function(*member, value) : kNaN;
    });
    return to_r(results);
  });
}

// Rows have their own trials, so no count is too large for them all.
Observations rows_with_own_laws(SEXP specification, SEXP data) {
  Observations observations = observations_of(specification, data);
  if (observations.support == Support::successes) observations.trials = 0x1p53;
  return observations;
}

// Visits each valid row that has a law, whatever its weight.
template <class Visit>
void for_each_event(SEXP specification, const Observations& observations, const char* task,
                    Visit visit) {
  Members members(specification);
  Progress progress(task, observations.size);
  for (Index i = 0; i < static_cast<Index>(observations.size); ++i) {
    if (i % 256 == 255) progress.reach(i);
    Event event = observations.event(i);
    event.weight = 1;
    const Member* member = members.at(i);
    if (member != nullptr && observations.judge(event) == Verdict::keep) visit(i, event, *member);
  }
}

// Of a censored value, or of a continuous law's zero that has a probability of its own.
std::optional<Interval> range_with_mass(const Observations& observations, const Event& event) {
  if (!event.exact()) return observations.range_of(event);
  if (observations.has_atom && !observations.discrete() && event.lower == 0) return Interval{-1, 0};
  return std::nullopt;
}

}  // namespace

void core_check_values(SEXP specification) {
  refusing_in_r([&] { check_known(family_of(specification), known_of(specification)); });
}

double core_integral(SEXP specification) {
  return refusing_in_r([&] { return Members(specification).at(0)->integral(); });
}

// The next three are for the law within `window`, a lower and an upper end.
SEXP core_log_density(SEXP specification, SEXP x, const Rcpp::NumericVector& window) {
  return for_each_value(specification, x, [&](const Member& member, double value) {
    return member.log_density(value, {window[0], window[1]});
  });
}

SEXP core_cdf(SEXP specification, SEXP x, const Rcpp::NumericVector& window) {
  return for_each_value(specification, x, [&](const Member& member, double value) {
    return member.cdf(value, {window[0], window[1]});
  });
}

SEXP core_quantile(SEXP specification, SEXP probabilities, const Rcpp::NumericVector& window) {
  return for_each_value(specification, probabilities,
                        [&](const Member& member, double probability) {
                          return member.quantile(probability, {window[0], window[1]});
                        });
}

SEXP core_draw(SEXP specification, double count, const Rcpp::NumericVector& window) {
  return refusing_in_r([&] {
    Members members(specification);
    Rcpp::NumericVector draws(Rcpp::no_init(static_cast<R_xlen_t>(count)));
    const Interval seen{window[0], window[1]};
    const R_xlen_t size = draws.size();
    Progress progress("Drawing", size);
    for (R_xlen_t i = 0; i < size; ++i) {
      if (i % 256 == 255) progress.reach(i);
      const Member* member = members.at(i);
      draws[i] = member != nullptr ? member->draw(seen) : NA_REAL;
    }
    return draws;
  });
}

// Each row's log-likelihood, with no weight.
SEXP core_row_logliks(SEXP specification, SEXP data) {
  return refusing_in_r([&] {
    const Observations observations = rows_with_own_laws(specification, data);
    Vector logliks = Vector::Constant(static_cast<Index>(observations.size), kNaN);
    const auto find = [&](Index i, const Event& event, const Member& member) {
      const Interval window = observations.window_of(event);
      const std::optional<Interval> range = range_with_mass(observations, event);
      logliks[i] = range ? member.log_mass(*range) - member.log_mass(window)
                         : member.log_density(event.lower, window);
    };
    for_each_event(specification, observations, "Finding residuals", find);
    return to_r(logliks);
  });
}

// Quantile residuals. A count or a censored value goes `shares` of the way through its probability.
SEXP core_residuals(SEXP specification, SEXP data, const Rcpp::NumericVector& shares) {
  return refusing_in_r([&] {
    const Observations observations = rows_with_own_laws(specification, data);
    Vector residuals = Vector::Constant(static_cast<Index>(observations.size), kNaN);
    // A value on a limit of truncation lies somewhere between that and the next.
    const Interval window = observations.truncation;
    Interval inner{window.upper, window.lower};
    for (std::size_t i = 0; i < observations.size; ++i) {
      const double x = observations.event(i).lower;
      if (x > window.lower && x < window.upper)
        inner = {smaller(x, inner.lower), larger(x, inner.upper)};
    }
    const auto find = [&](Index i, const Event& event, const Member& member) {
      const double x = event.lower;
      const Interval own = observations.discrete() ? Interval{x - 1, x}
                           : x == window.lower     ? Interval{x, inner.lower}
                           : x == window.upper     ? Interval{inner.upper, x}
                                                   : Interval{x, x};
      const Interval range = range_with_mass(observations, event).value_or(own);
      const Interval tails =
          member.log_tails_within(range, shares[i], observations.window_of(event));
      residuals[i] = tails.lower < tails.upper ? normal_quantile_of_log(tails.lower, Tail::lower)
                                               : normal_quantile_of_log(tails.upper, Tail::upper);
    };
    for_each_event(specification, observations, "Finding residuals", find);
    return to_r(residuals);
  });
}

// A row for each observation, with the chance that it came from each component of a mixture.
SEXP core_memberships(SEXP specification, SEXP data) {
  return refusing_in_r([&] {
    const Observations observations = rows_with_own_laws(specification, data);
    Matrix chances = Matrix::Constant(static_cast<Index>(observations.size),
                                      family_of(specification).components, kNaN);
    const auto find = [&](Index i, const Event& event, const Member& member) {
      const Values found = member.memberships(event.exact() ? Interval{event.lower, event.upper}
                                                            : observations.range_of(event));
      for (Index k = 0; k < chances.cols(); ++k) chances(i, k) = found[k];
    };
    for_each_event(specification, observations, "Predicting", find);
    return to_r(chances);
  });
}

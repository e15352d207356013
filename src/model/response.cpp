#include "model/response.h"

#include "base/refusal.h"
#include "model/gathered.h"

namespace fisherlik {
namespace {

// Where being seen is this many logs unlikely, a row's term would be all rounding.
constexpr double kUnlikeliestEntry = 1e9;

struct Facts {
  double n = 0;
  double exact_n = 0;
  bool valid = true;
  bool censored = false;
  bool truncated = false;

  Facts& operator+=(const Facts& other) {
    n += other.n;
    exact_n += other.exact_n;
    valid = valid && other.valid;
    censored = censored || other.censored;
    truncated = truncated || other.truncated;
    return *this;
  }
};

void clear(StripTerms& terms, std::size_t i) {
  for (int k = 0; k < terms.count(); ++k) terms[k][i] = 0;
}

}  // namespace

Term term_at(const StripTerms& terms, const Workspace& work, std::size_t i) {
  return term_from(terms[0] + i, work.rows.coordinates.count(), kStripRows);
}

Response::Response(const Observations& data, const double* trials) : data_(data), trials_(trials) {
  if (data.size == 0) check_sample_size(0, data);
  const Facts facts = sum_over_strips({data.size}, 1, [&](std::size_t first, std::size_t last) {
    Facts part;
    for (std::size_t row = first * kStripRows; row < std::min(data.size, last * kStripRows);
         ++row) {
      const Event event = data.event(row);
      const Verdict verdict = data.judge(event);
      if (verdict == Verdict::skip) continue;
      const bool windowed = event.entry > -kInfinity || excludes_some(data.truncation);
      part += {event.weight, event.exact() ? event.weight : 0, verdict == Verdict::keep,
               !event.exact(), windowed && excludes_some(data.window_of(event))};
    }
    return part;
  });
  if (!facts.valid) data.refuse_first_bad_row();
  n_ = facts.n;
  exact_n_ = facts.exact_n;
  censored_ = facts.censored;
  truncated_ = facts.truncated;
}

double Response::log_jacobians(const Frame& frame) const {
  if (frame.axis == Axis::count) return 0;
  return sum_over_strips({data_.size}, 1, [&](std::size_t first, std::size_t last) {
    double sum = 0;
    for (std::size_t row = first * kStripRows; row < std::min(data_.size, last * kStripRows);
         ++row) {
      const Event event = data_.event(row);
      if (event.weight > 0 && event.exact()) sum += event.weight * log_jacobian(frame, event.lower);
    }
    return sum;
  });
}

RowLaw Response::law_of(const Predictors& predictors, const Workspace& work, std::size_t i) const {
  Frame frame = predictors.frame();
  frame.trials = trials(work.row(i));
  return RowLaw::of_row(predictors.family(), work.coordinates(i), frame);
}

void Response::observe(const Predictors& predictors, const Batch& batch, double softness,
                       Workspace& work, StripTerms& terms) const {
  StripRows& rows = work.rows;
  Frame frame = predictors.frame();
  frame.softness = softness;
  frame.truncated = truncated_;
  for (std::size_t i = 0; data_.support == Support::successes && i < kStripRows; ++i) {
    rows.trials[i] = trials(work.row(i < rows.size ? i : 0));
  }
  if (censored_ || truncated_) {
    observe_incomplete(predictors, batch, frame, work, terms);
  } else {
    for (std::size_t i = 0; i < rows.size; ++i) rows.x[i] = data_.x[work.row(i)];
    std::fill(rows.x + rows.size, rows.x + kStripRows, rows.x[0]);
    batch.terms(Piece::density, rows, frame, terms);
  }
  predictors.in_levels(terms, rows);
  for (std::size_t i = data_.weights.present() ? 0 : rows.size; i < kStripRows; ++i) {
    if (i >= rows.size || weight(work.row(i)) == 0) clear(terms, i);
  }
}

void Response::weigh(const Workspace& work, StripTerms& terms) const {
  for (std::size_t i = 0; data_.weights.present() && i < work.rows.size; ++i) {
    const double factor = weight(work.row(i));
    for (int j = 0; j < terms.count(); ++j) terms[j][i] *= factor;
  }
}

void Response::observe_incomplete(const Predictors& predictors, const Batch& batch,
                                  const Frame& frame, Workspace& work, StripTerms& terms) const {
  terms.clear();
  const auto law_at = [&](std::size_t i) { return law_of(predictors, work, i); };
  if (truncated_) {
    GatheredRanges windows(predictors.family(), work);
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      const Event event = data_.event(work.row(i));
      if (event.weight > 0) windows.take(i, data_.window_of(event));
    }
    windows.add_to(terms, batch, frame, -1, law_at);
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      if (terms[0][i] > kUnlikeliestEntry) terms[0][i] = kNaN;
    }
  }
  Gathered exact(work, 0);
  GatheredRanges censored(predictors.family(), work);
  for (std::size_t i = 0; i < work.rows.size; ++i) {
    const Event event = data_.event(work.row(i));
    if (event.weight == 0) continue;
    if (event.exact()) {
      exact.take(i, event.lower);
    } else {
      censored.take(i, data_.range_of(event));
    }
  }
  exact.add_to(terms, batch, Piece::density, frame, 1);
  censored.add_to(terms, batch, frame, 1, law_at);
}

void Response::expect(const Predictors& predictors, const Workspace& work,
                      StripTerms& terms) const {
  if (censored_ || (truncated_ && data_.censoring == Censoring::counting))
    throw no_expected_information();
  terms.clear();
  Values last;
  Term variance;
  for (std::size_t i = 0; i < work.rows.size; ++i) {
    if (weight(work.row(i)) == 0) continue;
    Values others = work.coordinates(i);
    if (!truncated_ && predictors.main_only_moves()) others[predictors.family().main] = 0;
    if (others != last || data_.support == Support::successes) {
      const RowLaw law = law_of(predictors, work, i);
      variance =
          score_variance(law.distribution(), law.places_of(data_.within_support(data_.truncation)));
      last = others;
    }
    add_term(terms, i, -variance);
  }
  predictors.in_levels(terms, work.rows);
}

}  // namespace fisherlik

// The rows of incomplete data, sorted by what each needs of its law so that batches can give it.
#pragma once

#include "model/response.h"

namespace fisherlik {

inline bool excludes_some(const Interval& window) {
  return window.lower > -kInfinity || window.upper < kInfinity;
}

inline void add_term(StripTerms& terms, std::size_t i, const Term& term) {
  for (int k = 0; k < terms.count(); ++k) terms[k][i] += term[k];
}

// Some of a strip's rows, packed together for one batch.
class Gathered {
 public:
  Gathered(Workspace& work, std::size_t kind) : work_(work), rows_(work.gathered[kind]) {
    rows_.size = 0;
  }

  void take(std::size_t i, double x) {
    rows_.x[rows_.size] = x;
    places_[rows_.size++] = i;
  }

  std::size_t place(std::size_t k) const { return places_[k]; }

  void add_to(StripTerms& total, const Batch& batch, Piece piece, const Frame& frame, double sign) {
    if (rows_.size == 0) return;
    StripTerms& terms = work_.gathered_terms[0];
    evaluate(batch, piece, frame, terms);
    for (int part = 0; part < total.count(); ++part) {
      for (std::size_t k = 0; k < rows_.size; ++k) total[part][places_[k]] += sign * terms[part][k];
    }
  }

  // In the order that they were taken, of which there must be some.
  void evaluate(const Batch& batch, Piece piece, const Frame& frame, StripTerms& terms) {
    std::size_t padded = rows_.size;
    for (; padded % 4 != 0; ++padded) {
      rows_.x[padded] = rows_.x[0];
      places_[padded] = places_[0];
    }
    const auto copy = [&](const double* from, double* to) {
      for (std::size_t k = 0; k < padded; ++k) to[k] = from[places_[k]];
    };
    rows_.coordinates.resize(work_.rows.coordinates.count());
    for (int j = 0; j < rows_.coordinates.count(); ++j)
      copy(work_.rows.coordinates[j], rows_.coordinates[j]);
    copy(work_.rows.trials, rows_.trials);
    terms.resize(part_count(rows_.coordinates.count()));
    batch.terms(piece, rows_, frame, terms);
  }

 private:
  Workspace& work_;
  StripRows& rows_;
  std::array<std::size_t, kStripRows> places_{};
};

// Some of a strip's rows, each with a range whose log chance is wanted. One workspace serves one
// of these at a time.
class GatheredRanges {
 public:
  GatheredRanges(const Family& family, Workspace& work)
      : family_(family), work_(work), beyond_(work, 1), lowers_(work, 2), uppers_(work, 3) {}

  void take(std::size_t i, const Interval& range) {
    if (!excludes_some(range)) return;
    if (family_.has_tails && range.upper == kInfinity) {
      beyond_.take(i, range.lower);
    } else if (family_.has_tails && !family_.is_built) {
      lowers_.take(i, range.lower == -kInfinity ? range.upper : range.lower);
      uppers_.take(i, range.upper);
      between_.push_back(range);
    } else {
      others_.emplace_back(i, range);
    }
  }

  template <class LawAt>
  void add_to(StripTerms& total, const Batch& batch, const Frame& frame, double sign,
              LawAt law_at) {
    beyond_.add_to(total, batch, Piece::survival, frame, sign);
    auto& [from, to] = work_.gathered_terms;
    if (!between_.empty()) {
      lowers_.evaluate(batch, Piece::survival, frame, from);
      uppers_.evaluate(batch, Piece::survival, frame, to);
    }
    for (std::size_t k = 0; k < between_.size(); ++k) {
      const Term wider = between_[k].lower == -kInfinity ? Term() : term_at(from, work_, k);
      const Term excess = term_at(to, work_, k) - wider;
      if (std::isfinite(excess.value) && excess.value < -kLeastTailGap) {
        add_term(total, lowers_.place(k), (wider + log_complement(excess)) * sign);
      } else {
        others_.emplace_back(lowers_.place(k), between_[k]);
      }
    }
    for (const auto& [i, range] : others_)
      add_term(total, i, law_at(i).log_probability_of(range) * sign);
  }

 private:
  const Family& family_;
  Workspace& work_;
  Gathered beyond_;  // the ranges with no upper end
  Gathered lowers_;
  Gathered uppers_;
  std::vector<Interval> between_;                         // those two's ranges
  std::vector<std::pair<std::size_t, Interval>> others_;  // each from its own law
};

}  // namespace fisherlik

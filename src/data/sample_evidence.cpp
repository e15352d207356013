#include "data/sample_evidence.h"

#include "base/refusal.h"
#include "base/threads.h"
#include "data/row_law.h"

namespace fisherlik {
namespace {

// Short runs keep the rounding error of a sum small.
constexpr std::size_t kRunRows = 3840;
constexpr std::size_t kIntegratedRows = 64;
constexpr std::size_t kSweptRows = 512;
// Where being seen is this many logs unlikely for each row, the likelihood would be all rounding.
constexpr double kUnlikeliestWindow = 1e11;

void add(Total& total, const Total& part) {
  total.sum += part.sum;
  total.magnitude += part.magnitude;
}

Total weighted(const Term& term, double weight) {
  return {term * weight, abs(term.value) * weight};
}

template <class Part>
Total sum_blocks(std::size_t count, Part part) {
  if (count <= 1) return count == 1 ? part(0) : Total{};
  std::vector<Total> parts(count);
  for_each_block(count, 2, [&](std::size_t block) { parts[block] = part(block); });
  for (std::size_t gap = 1; gap < count; gap *= 2) {
    for (std::size_t i = 0; i + gap < count; i += 2 * gap) add(parts[i], parts[i + gap]);
  }
  return parts[0];
}

template <class RowTerm>
Total sum_rows(std::size_t rows, RowTerm row_term) {
  return sum_blocks(block_count(rows, kIntegratedRows), [&](std::size_t block) {
    Total total;
    for (std::size_t i = block * kIntegratedRows; i < std::min(rows, (block + 1) * kIntegratedRows);
         ++i) {
      add(total, row_term(i));
    }
    return total;
  });
}

}  // namespace

Total SampleEvidence::run(Piece piece, const Rows& rows, std::size_t first,
                          const Values& law) const {
  const Rows some{rows.x + first, rows.weights != nullptr ? rows.weights + first : nullptr,
                  std::min(kRunRows, rows.size - first)};
  return batch_.total(piece, some, frame_, law, variables_);
}

Total SampleEvidence::sum_exact(const Values& law) const {
  return sum_blocks(sample_->exact_blocks(), [&](std::size_t block) {
    RowBuffer buffer;
    const Rows rows = sample_->exact_block(block, buffer);
    Total total;
    for (std::size_t first = 0; first < rows.size; first += kRunRows) {
      add(total, run(Piece::density, rows, first, law));
    }
    return total;
  });
}

Total SampleEvidence::sum_tails(const Rows& rows, Tail tail, const Values& law) const {
  if (rows.size == 0) return {};
  if (family_.has_tails) {
    return sum_blocks(block_count(rows.size, kRunRows), [&](std::size_t block) {
      return run(tail == Tail::lower ? Piece::cdf : Piece::survival, rows, block * kRunRows, law);
    });
  }
  const auto member = family_.distribution(law, frame_);
  // These rows are in ascending order.
  return sum_blocks(block_count(rows.size, kSweptRows), [&](std::size_t block) {
    TailSweep sweep(*member, tail);
    Total total;
    for (std::size_t k = block * kSweptRows; k < std::min(rows.size, (block + 1) * kSweptRows);
         ++k) {
      const std::size_t i = tail == Tail::lower ? k : rows.size - 1 - k;
      add(total, weighted(sweep.next(standardise(frame_, rows.x[i])), rows.weight(i)));
    }
    // Each tail carries the rounding of those before it.
    if (rows.size > 1) total.magnitude *= 4;
    return total;
  });
}

Total SampleEvidence::sum_ranges(const Ranges& ranges, const Values& law) const {
  Total total = sum_tails(ranges.above.rows(), Tail::upper, law);
  add(total, sum_tails(ranges.up_to.rows(), Tail::lower, law));
  if (ranges.between.empty()) return total;
  const RowLaw member(family_, variables_at(law), frame_);
  add(total, sum_rows(ranges.between.size(), [&](std::size_t i) {
        const Bracket& bracket = ranges.between[i];
        Total term =
            weighted(member.log_probability_of({bracket.lower, bracket.upper}), bracket.weight);
        term.magnitude += 30 * bracket.weight;
        return term;
      }));
  return total;
}

Total SampleEvidence::log_likelihood(const Values& law) const {
  if (sample_->elsewhere) return sample_->elsewhere(law, frame_);
  Total total = sum_exact(law);
  if (frame_.axis != Axis::count) total.magnitude += sample_->exact_n;
  if (sample_->complete()) return total;
  add(total, sum_ranges(sample_->censored, law));
  const Total seen = sum_ranges(sample_->conditions, law);
  if (seen.magnitude > kUnlikeliestWindow * sample_->n) return {Term(-kInfinity)};
  add(total, {-seen.sum, seen.magnitude});
  return total;
}

double SampleEvidence::constant() const { return sample_->exact_n * constant_log_jacobian(frame_); }

Term SampleEvidence::expected_information(const Values& law) const {
  const std::optional<Interval> window = common_window();
  if (!window) {
    throw no_expected_information();
  }
  const Interval range{standardise(frame_, window->lower), standardise(frame_, window->upper)};
  return score_variance(*family_.distribution(law, frame_), range) * sample_->n;
}

}  // namespace fisherlik

#include "tape/comparison.h"

namespace fisherlik {
namespace {

// Sums of many terms, taken in two orders, share at least this much.
constexpr double kRelativeRounding = 1e-11;
// The tape's estimate is of one rounding in each operation, and R's own functions make several.
constexpr double kRoundings = 100;

struct Gaps {
  double finite = 0;       // the largest, among terms that both give as numbers
  bool lost = false;       // whether R has no number for a term that the tape has
  bool unmatched = false;  // the reverse, or another count of terms
};

Gaps gaps_between(const Eigen::Map<const Vector>& taped, const Vector& plain) {
  if (taped.size() != plain.size()) return {0, false, true};
  Gaps gaps;
  for (Index i = 0; i < plain.size(); ++i) {
    const double gap = abs(taped[i] - plain[i]) - kRelativeRounding * abs(plain[i]);
    if (std::isfinite(gap)) {
      gaps.finite = larger(gaps.finite, gap);
    } else {
      gaps.lost = gaps.lost || std::isfinite(taped[i]);
      gaps.unmatched = gaps.unmatched || std::isfinite(plain[i]);
    }
  }
  return gaps;
}

}  // namespace

std::optional<std::string> disagreement(Tape& tape, const Vector& plain, const Tolerance& tolerance,
                                        const Audit& audit) {
  const Gaps gaps = gaps_between(tape.terms(), plain);
  if (!gaps.lost && !gaps.unmatched) {
    const double excess = gaps.finite - tolerance.slack - tape.slack();
    if (excess <= 0 || excess <= smaller(tolerance.most_rounding, kRoundings * tape.noise()))
      return std::nullopt;
  }
  if (std::optional<std::string> fault = audit(std::isfinite(tolerance.most_rescued))) return fault;
  if (gaps.unmatched || gaps.finite > tolerance.most_rescued)
    return "it makes use of a value that has underflowed";
  return std::nullopt;
}

}  // namespace fisherlik

#include "likelihood/observations.h"

#include "likelihood/refusal.h"

namespace fisherlik {
namespace {

constexpr double kLargestCount = 0x1p53;
constexpr double kLargestSample = 1e30;

bool is_count(double x, double most) {
  return x >= 0 && x <= most && x == static_cast<double>(static_cast<std::int64_t>(x));
}

bool in_support(Support support, double trials, double x) {
  switch (support) {
    case Support::real:
      return std::isfinite(x);
    case Support::nonnegative:
      return x >= 0 && x < kInfinity;
    case Support::positive:
      return x > 0 && x < kInfinity;
    case Support::unit_interval:
      return x > 0 && x < 1;
    case Support::counts:
      return is_count(x, kLargestCount);
    default:
      return is_count(x, trials);
  }
}

struct Requirement {
  std::string need;
  std::string remedy;
};

Requirement requirement(const Observations& data, double x) {
  if (std::isinf(x))
    return {"finite values", "Remove such values, or find out where they come from."};
  switch (data.support) {
    case Support::nonnegative:
      return {"values of 0 or more", "For data of either sign, use a family such as \"norm\"."};
    case Support::positive:
      return {
          "values above 0",
          x == 0 ? "If zeros mean \"below the detection limit\", mark them as censored with Surv()."
                 : "For data of either sign, use a family such as \"norm\"."};
    case Support::unit_interval:
      return {"values strictly between 0 and 1",
              "Divide percentages by 100, and rescale so that no value lies on either end."};
    case Support::binary:
      return {"values of 0 or 1", "Recode the outcomes, or use \"binom\" for counts of successes."};
    case Support::successes:
      return {"whole numbers from 0 to size = " + shown(data.trials),
              "Give counts of successes, and check `fixed = list(size = )`."};
    default:
      return {"whole numbers from 0 to 2^53",
              "For measurements rather than counts, use a family such as \"gamma\" or \"norm\"."};
  }
}

enum class Verdict { keep, skip, bad_weight, missing, outside };

inline Verdict judge(const Observations& data, double x, double weight) {
  if (weight > 0 && weight < kInfinity && in_support(data.support, data.trials, x)) {
    return Verdict::keep;
  }
  if (weight < 0 || weight == kInfinity) return Verdict::bad_weight;
  if (weight == 0) return Verdict::skip;
  if (std::isnan(x) || std::isnan(weight))
    return data.drop_missing ? Verdict::skip : Verdict::missing;
  return Verdict::outside;
}

Verdict judge(const Observations& data, std::size_t i) {
  return judge(data, data.x[i], data.weights.present() ? data.weights[i] : 1);
}

}  // namespace

std::optional<Rows> Observations::read(std::size_t block, RowBuffer& buffer) const {
  const std::size_t first = block * kBlockRows;
  const std::size_t last = std::min(size, first + kBlockRows);
  const bool weighted = weights.present();
  buffer.x.resize(last - first);
  buffer.weights.resize(weighted ? last - first : 0);
  std::size_t kept = 0;
  for (std::size_t i = first; i < last; ++i) {
    const double value = x[i];
    const double weight = weighted ? weights[i] : 1;
    const Verdict verdict = judge(*this, value, weight);
    if (verdict == Verdict::skip) continue;
    if (verdict != Verdict::keep) return std::nullopt;
    buffer.x[kept] = value;
    if (weighted) buffer.weights[kept] = weight;
    ++kept;
  }
  Rows rows = buffer.rows();
  rows.size = kept;
  return rows;
}

void Observations::refuse_first_bad_row() const {
  std::size_t row = 0;
  while (judge(*this, row) == Verdict::keep || judge(*this, row) == Verdict::skip) ++row;
  const Verdict verdict = judge(*this, row);
  double alike = 0;
  for (std::size_t i = row; i < size; ++i) alike += judge(*this, i) == verdict ? 1 : 0;

  const bool blame_weight =
      verdict == Verdict::bad_weight || (verdict == Verdict::missing && !std::isnan(x[row]));
  const std::string culprit = std::string(blame_weight ? "weights[" : "x[") +
                              std::to_string(row + 1) + "] is " +
                              shown(blame_weight ? weights[row] : x[row]) +
                              (alike > 1 ? " (" + shown(alike) + " such values).\n" : ".\n");
  if (verdict == Verdict::missing) {
    throw bad_input(culprit + "Use na.rm = TRUE to leave out missing values.");
  }
  if (verdict == Verdict::bad_weight) {
    throw bad_input("`weights` must be finite and not negative, but " + culprit +
                    "A weight is the number of times that its value was seen.");
  }
  const Requirement needed = requirement(*this, x[row]);
  throw bad_input("the " + std::string(family_name) + " family needs " + needed.need + ", but " +
                  culprit + needed.remedy);
}

void check_sample_size(double n, const Observations& observations) {
  if (n <= 0) {
    throw bad_input(observations.size == 0
                        ? "`x` is empty.\nGive at least one observation."
                        : "`x` has no observations once missing values and zero `weights` are left "
                          "out.\nGive at least one observation.");
  }
  if (!(n <= kLargestSample && n >= 1 / kLargestSample)) {
    throw bad_input("`weights` must add up to between 1e-30 and 1e30, not " + shown(n) +
                    ".\nA weight is the number of times that its value was seen.");
  }
}

Rows tabulate(const Rows& rows, RowBuffer& buffer) {
  double least = kInfinity;
  double most = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    least = smaller(rows.x[i], least);
    most = larger(rows.x[i], most);
  }
  if (rows.size == 0 || most - least > 4 * static_cast<double>(rows.size)) return rows;
  std::vector<double> tally(static_cast<std::size_t>(most - least) + 1);
  for (std::size_t i = 0; i < rows.size; ++i) {
    tally[static_cast<std::int64_t>(rows.x[i] - least)] +=
        rows.weights != nullptr ? rows.weights[i] : 1;
  }
  buffer.x.clear();
  buffer.weights.clear();
  for (std::size_t k = 0; k < tally.size(); ++k) {
    if (tally[k] == 0) continue;
    buffer.x.push_back(least + static_cast<double>(k));
    buffer.weights.push_back(tally[k]);
  }
  return buffer.rows();
}

}  // namespace fisherlik

// What is said of data that cannot be fitted.
#include "base/refusal.h"
#include "data/observations.h"

namespace fisherlik {
namespace {

constexpr double kLargestSample = 1e30;

struct Requirement {
  std::string need;
  std::string remedy;
};

Requirement requirement(const Observations& data, double x) {
  if (std::isinf(x))
    return {"finite values", "Remove such values, or find out where they come from."};
  if (x < data.ends.lower || x > data.ends.upper)
    return {"values from " + shown(data.ends.lower) + " to " + shown(data.ends.upper),
            "Check the data, and the family's `support`."};
  if (data.has_atom && data.support == Support::unit_interval)
    return {"values of 0 or more, and below 1",
            "Divide percentages by 100, and rescale so that no value is 1."};
  switch (data.has_atom ? Support::nonnegative : data.support) {
    case Support::nonnegative:
      return {"values of 0 or more", "For data of either sign, use a family such as \"norm\"."};
    case Support::positive:
      return {"values above 0",
              x == 0 ? "If zeros mean \"below the detection limit\", mark them as censored with "
                       "Surv(). If they are true zeros, use zero_hurdle()."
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

std::string described(const Event& event) {
  if (event.exact() || std::isnan(event.lower + event.upper))
    return shown(event.exact() ? event.lower : kNaN);
  return "in (" + shown(event.lower) + ", " + shown(event.upper) + "]";
}

}  // namespace

std::string Observations::row_label(std::size_t row) const {
  return "[" +
         shown(rows_before.value_or(0) +
               (row_numbers.present() ? row_numbers[row] : static_cast<double>(row + 1))) +
         "]";
}

void Observations::refuse_first_bad_row() const {
  std::size_t row = 0;
  while (judge(event(row)) == Verdict::keep || judge(event(row)) == Verdict::skip) ++row;
  const Event bad = event(row);
  const Verdict verdict = judge(bad);
  double alike = 0;
  for (std::size_t i = row; i < size; ++i) alike += judge(event(i)) == verdict ? 1 : 0;

  const bool blame_weight = verdict == Verdict::bad_weight || std::isnan(bad.weight);
  const std::string culprit = (blame_weight ? "weights" : name) + row_label(row) + " is " +
                              (blame_weight ? shown(bad.weight) : described(bad)) +
                              (alike > 1 ? " (" + shown(alike) + " such values).\n" : ".\n");
  if (verdict == Verdict::missing)
    throw bad_input(culprit + "Use na.rm = TRUE to leave out missing values.");
  if (verdict == Verdict::bad_weight) {
    throw bad_input("`weights` must be finite and not negative, but " + culprit +
                    "A weight is the number of times that its value was seen.");
  }
  if (verdict == Verdict::unseen) {
    throw bad_input("`truncation` says that only values in " + std::string(discrete() ? "(" : "[") +
                    shown(truncation.lower) + ", " + shown(truncation.upper) +
                    "] could be seen, but " + culprit +
                    (bad.exact() && bad.lower == truncation.lower
                         ? "A count cannot be on the lower limit, so lower it: counts of 1 or more "
                           "are c(0, Inf)."
                         : "Widen `truncation`, or remove such values."));
  }
  const Requirement needed = requirement(*this, bad.exact() ? bad.lower : kNaN);
  throw bad_input("the " + std::string(family_name) + " family needs " + needed.need + ", but " +
                  culprit +
                  (bad.exact() ? needed.remedy : "Check the censoring, or use another family."));
}

void check_sample_size(double n, const Observations& observations) {
  if (n == 0 && observations.rows_before) return;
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

}  // namespace fisherlik

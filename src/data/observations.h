// The user's data where they lie, read in blocks that are checked and cleaned on the way.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "family/definition.h"

namespace fisherlik {

class Column {
 public:
  Column() = default;
  explicit Column(const double* reals) : reals_(reals) {}
  explicit Column(const int* integers) : integers_(integers) {}

  bool present() const { return reals_ != nullptr || integers_ != nullptr; }
  const double* reals() const { return reals_; }

  // R marks a missing integer with the lowest one.
  double operator[](std::size_t i) const {
    if (reals_ != nullptr) return reals_[i];
    return integers_[i] == std::numeric_limits<int>::min() ? kNaN : integers_[i];
  }

 private:
  const double* reals_ = nullptr;
  const int* integers_ = nullptr;
};

// Rows that own their memory. Weights are kept only once one of them is not 1.
struct RowBuffer {
  std::vector<double> x;
  std::vector<double> weights;

  void add(double value, double weight) {
    if (weight != 1 || !weights.empty()) {
      weights.resize(x.size(), 1);
      weights.push_back(weight);
    }
    x.push_back(value);
  }

  Rows rows() const { return {x.data(), weights.empty() ? nullptr : weights.data(), x.size()}; }
};

// The types of a Surv object, whose columns follow one another in `x`.
enum class Censoring { none, right, left, interval, counting };

// A value that lies in (lower, upper], or is exact if they are equal. It was seen only because it
// is above `entry`.
struct Event {
  double lower;
  double upper;
  double entry;
  double weight;

  bool exact() const { return lower == upper; }
};

enum class Verdict { keep, skip, bad_weight, missing, outside, impossible, unseen };

struct Observations {
  static constexpr std::size_t kBlockRows = 15360;

  const char* family_name = "";
  Support support = Support::real;
  double trials = 1;
  Column x;
  Column weights;
  std::size_t size = 0;
  bool drop_missing = false;
  Censoring censoring = Censoring::none;
  Interval truncation{-kInfinity, kInfinity};
  // What messages call the data, and each row's number if that is not its place.
  const char* name = "x";
  Column row_numbers;
  // For one part of larger data, which may then be empty: how many rows come before it.
  std::optional<double> rows_before;
  // The family's own: see FamilyFacts.
  Interval ends{-kInfinity, kInfinity};
  bool has_atom = false;

  std::size_t blocks() const { return (size + kBlockRows - 1) / kBlockRows; }
  bool complete() const {
    return censoring == Censoring::none && truncation.lower == -kInfinity &&
           truncation.upper == kInfinity;
  }
  bool discrete() const { return axis_of(support) == Axis::count; }
  // A continuous value on the lower limit of truncation is one that was rounded onto it.
  double least_seen() const {
    return discrete() || (has_atom && truncation.lower == 0)
               ? std::nextafter(truncation.lower, kInfinity)
               : truncation.lower;
  }

  // The least and greatest exact values that the family allows.
  Interval exact_range() const;
  // The part of (lower, upper] that the family allows, with an end that excludes nothing moved to
  // infinity. Its ends are out of order if no part is allowed.
  Interval within_support(Interval range) const;

  Event event(std::size_t row) const;
  Verdict judge(const Event& event) const;
  // The range within which this row could be seen, and the part of it that a censored value is in.
  Interval window_of(const Event& event) const;
  Interval range_of(const Event& event) const;
  std::string row_label(std::size_t row) const;

  // A block of uncensored data, less its missing values and rows of no weight, or none if a row is
  // not valid. It is copied to `buffer` only if it cannot be used where it lies.
  std::optional<Rows> read(std::size_t block, RowBuffer& buffer) const;

  // Throws the message for the first row that is not valid.
  [[noreturn]] void refuse_first_bad_row() const;
};

// Throws unless the weights add up to something that can be fitted.
void check_sample_size(double n, const Observations& observations);

// The same counts with each value once, if their range is narrow enough for that to pay.
Rows tabulate(const Rows& rows, RowBuffer& buffer);

}  // namespace fisherlik

// One observation's law, and what it makes of that observation.
#pragma once

#include "data/observations.h"
#include "family/family.h"

namespace fisherlik {

class RowLaw {
 public:
  // `shift` moves the law along its axis.
  RowLaw(const Family& family, const Terms& law, const Frame& frame, double shift = 0)
      : law_(family.distribution_at(law, frame)),
        size_(family.size()),
        frame_(frame),
        shift_(shift) {}

  // From a regression row's coordinates, in which its derivatives then are.
  static RowLaw of_row(const Family& family, const Values& coordinates, const Frame& frame);

  const Distribution& distribution() const { return *law_; }
  int size() const { return size_; }
  double shift() const { return shift_; }
  double place_of(double x) const { return standardise(frame_, x) - shift_; }
  Interval places_of(const Interval& range) const {
    return {place_of(range.lower), place_of(range.upper)};
  }

  Term log_probability_of(const Interval& range) const;
  // Given that it was seen. The axis's Jacobian is left out.
  Term log_likelihood(const Observations& data, const Event& event) const;

 private:
  std::unique_ptr<Distribution> law_;
  int size_;
  Frame frame_;
  double shift_;
};

}  // namespace fisherlik

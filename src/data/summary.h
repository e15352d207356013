// Sufficient statistics: making them, merging them, and their likelihood.
#pragma once

#include "data/evidence.h"
#include "data/observations.h"

namespace fisherlik {

Summary summarise(const Family& family, const Observations& observations);
Summary merge(const Family& family, const std::vector<Summary>& parts, double trials);

// Start values from a few of the rows: by their sufficient statistics, if there are any.
Values start_of(const Family& family, const Pilot& pilot, const Known& known);

// Costs the same for any number of observations.
class SummaryEvidence : public Evidence {
 public:
  SummaryEvidence(const Family& family, const Summary& summary, const Frame& frame)
      : family_(family), summary_(summary), frame_(frame) {}

  const Frame& frame() const override { return frame_; }
  double size() const override { return summary_.n; }
  Interval extremes() const override { return {summary_.min, summary_.max}; }
  Total log_likelihood(const Values& law) const override;
  double constant() const override;
  Term expected_information(const Values& law) const override;

 private:
  const Family& family_;
  Summary summary_;
  Frame frame_;
};

}  // namespace fisherlik

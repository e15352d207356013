// The likelihood of data that have no sufficient statistics: one pass over them for each value.
#pragma once

#include "data/evidence.h"
#include "data/sample.h"

namespace fisherlik {

inline std::shared_ptr<Sample> sample_for(const Family& family, const Observations& observations) {
  return std::make_shared<Sample>(sample_from(observations, family.has_tails));
}

class SampleEvidence : public Evidence {
 public:
  SampleEvidence(const Family& family, const Known& known, std::shared_ptr<const Sample> sample,
                 const Frame& frame)
      : family_(family),
        batch_(family.batch()),
        variables_(family.size() - (known.is_fixed(family.size() - 1) ? 1 : 0)),
        sample_(std::move(sample)),
        frame_(frame) {}

  const Frame& frame() const override { return frame_; }
  double size() const override { return sample_->n; }
  Interval extremes() const override { return sample_->extremes; }
  bool complete() const override { return sample_->complete(); }
  std::optional<Interval> common_window() const override {
    return sample_->censored.size() > 0 ? std::nullopt : sample_->window;
  }
  bool truncated() const override { return sample_->conditions.size() > 0; }
  const Sample* sample() const override { return sample_.get(); }
  bool in_memory() const override { return !sample_->elsewhere; }
  Total log_likelihood(const Values& law) const override;
  double constant() const override;
  Term expected_information(const Values& law) const override;

 private:
  Total run(Piece piece, const Rows& rows, std::size_t first, const Values& law) const;
  Total sum_exact(const Values& law) const;
  Total sum_ranges(const Ranges& ranges, const Values& law) const;
  Total sum_tails(const Rows& rows, Tail tail, const Values& law) const;

  const Family& family_;
  const Batch& batch_;
  int variables_;
  std::shared_ptr<const Sample> sample_;
  Frame frame_;
};

}  // namespace fisherlik

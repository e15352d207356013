// The likelihood of data that have no sufficient statistics: one pass over them for each value.
#pragma once

#include "data/evidence.h"
#include "data/sample.h"

namespace fisherlik {

inline std::shared_ptr<Sample> sample_for(const Family& family, const Observations& observations) {
  return std::make_shared<Sample>(sample_from(observations, family.kernels().log_cdfs != nullptr));
}

class SampleEvidence : public Evidence {
 public:
  SampleEvidence(const Family& family, const Known& known, std::shared_ptr<const Sample> sample,
                 const Frame& frame)
      : family_(family),
        kernels_(family.kernels()),
        log_densities_(known.is_fixed(2) ? kernels_.log_densities_of_two : kernels_.log_densities),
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
  Total sum_exact(const Values& law) const;
  Total sum_ranges(const Ranges& ranges, const Values& law) const;
  Total sum_tails(const Rows& rows, Tail tail, const Values& law) const;

  const Family& family_;
  const Kernels& kernels_;
  SumKernel log_densities_;
  std::shared_ptr<const Sample> sample_;
  Frame frame_;
};

}  // namespace fisherlik

#include "math/term.h"

namespace fisherlik {

void Jet<double, kAnySize>::copy_far(const Jet& other) {
  far_ = std::make_unique<Far>(*other.far_);
}

double& Jet<double, kAnySize>::grown_to(int k) {
  if (!far_) far_ = std::make_unique<Far>();
  while (part_count(far_->variables) <= k) ++far_->variables;
  far_->parts.resize(part_count(far_->variables) - kFirstFar);
  return far_->parts[k - kFirstFar];
}

}  // namespace fisherlik

// Many independent fits, shared among threads. One that has no answer does not stop the rest.
#pragma once

#include <functional>

#include "base/refusal.h"
#include "fit/fit.h"

namespace fisherlik {

struct Outcome {
  std::optional<Fit> fit;
  std::optional<Refusal> refusal;

  // A fit's status, or the kind of refusal.
  const char* status() const { return fit ? status_name(fit->status) : refusal->kind(); }
};

// `fit_one` may run in any thread.
std::vector<Outcome> fit_each(std::size_t count, const std::function<Fit(std::size_t)>& fit_one);

}  // namespace fisherlik

// The one diagnosis: why a search found no peak, from evidence, and in the user's terms.
#pragma once

#include "base/refusal.h"
#include "fit/search.h"

namespace fisherlik {

Diagnosis diagnose(const Landscape& landscape, const Findings& found);
Refusal refusal_for(const Landscape& landscape, const Diagnosis& diagnosis);

// None unless the likelihood grows without limit at this point, where a climb ended.
std::optional<Diagnosis> unbounded_at(const Landscape& landscape, const Evaluation& at);

// The parameters that move from one point to the other, each toward the end of its range.
std::vector<Trend> trends_between(const Model& model, const Vector& from, const Vector& to);

// Those that a level direction moves. If none is level, the least curved stands in.
std::vector<Trend> loose_parameters(const Model& model, const Evaluation& at);

// Such as "`a`, `b` and `c`", cut short if there are many.
std::string listed(const std::vector<std::string>& phrases);

}  // namespace fisherlik

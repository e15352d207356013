// Families of a factor's levels, which they see as 0, 1, 2 and so on.
#pragma once

#include "built/composite.h"

namespace fisherlik {

// P(Y <= k) = F(cut[k] - location), as in McCullagh's cumulative link model.
std::unique_ptr<Family> ordinal(const std::vector<std::string>& levels, const std::string& link);

// Each level but the first has its log odds against the first.
std::unique_ptr<Family> categorical(const std::vector<std::string>& levels);

}  // namespace fisherlik

// A family whose main predictor has another link than its usual one.
#pragma once

#include "built/composite.h"

namespace fisherlik {

std::unique_ptr<Family> with_link(const Family& base, const std::string& link);

}  // namespace fisherlik

// A family of positive values that start at a threshold.
#pragma once

#include "built/composite.h"

namespace fisherlik {

std::unique_ptr<Family> shifted(const Family& base);

}  // namespace fisherlik

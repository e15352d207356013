// A family with a share of its probability moved to one point: zero, or never.
#pragma once

#include "built/composite.h"

namespace fisherlik {

// `more_zeros` adds to the family's own zeros, and `all_zeros` replaces them.
std::unique_ptr<Family> with_atom(const Family& base, ShareOf share_of);

}  // namespace fisherlik

// Every system header that a family or a kernel may use. kernels_avx2.cpp compiles those a second
// time inside its own namespace, so it must be able to include these beforehand.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

// The kernels that every processor of this kind can run: on two lanes, or else on one.
#if defined(__x86_64__)
#include "math/registers_sse2.h"
#elif defined(__aarch64__)
#include "math/registers_neon.h"
#endif

#if defined(__x86_64__) || defined(__aarch64__)
#include "math/lanes.h"
#else
namespace fisherlik {
using Lanes = double;
}
#endif

#include "family/kernels.h"
#include "family/table.h"

namespace fisherlik {

const Kernels& baseline_kernels(std::size_t family) {
  static constexpr auto kTable = kernels_of_each<Lanes>(AllFamilies{});
  return kTable[family];
}

}  // namespace fisherlik

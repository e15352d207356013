// A second build of the kernels, for processors with AVX2, chosen at run time.
#include "base/system_headers.h"
#include "family/kernel_types.h"

#ifdef __x86_64__

#include <immintrin.h>

// GCC on Windows does not align the stack for 32-byte registers, so no move may assume that it is.
#if defined(_WIN32) && !defined(__clang__)
asm(".macro vmovapd operands:vararg\n vmovupd \\operands\n .endm\n"
    ".macro vmovaps operands:vararg\n vmovups \\operands\n .endm\n"
    ".macro vmovdqa operands:vararg\n vmovdqu \\operands\n .endm\n");
#endif

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

// The extra namespace keeps the linker from giving portable callers an AVX2 copy of a function.
namespace avx2 {
namespace fisherlik {
using namespace ::fisherlik;
}
#include "math/registers_avx2.h"

#include "math/lanes.h"

#include "family/kernels.h"
#include "family/table.h"
}  // namespace avx2

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

namespace fisherlik {

const Kernels* avx2_kernels(std::size_t family) {
  static constexpr auto kTable =
      avx2::fisherlik::kernels_of_each<avx2::fisherlik::Lanes>(avx2::fisherlik::AllFamilies{});
  static const bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return supported ? &kTable[family] : nullptr;
}

}  // namespace fisherlik

#else

const fisherlik::Kernels* fisherlik::avx2_kernels(std::size_t) { return nullptr; }

#endif

// A second build of the kernels, for processors with AVX2, chosen at run time.
#include "base/system_headers.h"
#include "family/kernel_types.h"

// GCC on Windows does not align the stack for 32-byte registers.
#if defined(__x86_64__) && !defined(_WIN32)

#include <immintrin.h>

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
namespace {

template <class... F>
constexpr std::array<Kernels, sizeof...(F)> build(avx2::fisherlik::FamilyList<F...>) {
  return {avx2::fisherlik::kernels_of<F, avx2::fisherlik::Lanes>()...};
}

constexpr auto kTable = build(avx2::fisherlik::AllFamilies{});

}  // namespace

const Kernels* vector_kernels(std::size_t family) {
  static const bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return supported ? &kTable[family] : nullptr;
}

}  // namespace fisherlik

#else

const fisherlik::Kernels* fisherlik::vector_kernels(std::size_t) { return nullptr; }

#endif

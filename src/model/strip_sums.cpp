#include "model/strip_sums.h"

#include "math/term.h"

namespace fisherlik {
namespace {

// Four chains, because one would wait on each addition.
template <class Function>
double strip_total(const double* values, Function function) {
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < kStripRows; i += sums.size()) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += function(values[i + k]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

void StripSums::add_values(const Predictors& predictors, const Workspace& work,
                           const StripTerms& terms) {
  const auto size_of = [](double x) { return abs(x); };
  const std::vector<Predictor>& all = predictors.all();
  value += strip_total(terms[0], [](double x) { return x; });
  noise += 16 * kEpsilon * strip_total(terms[0], size_of);
  for (std::size_t a = 0; a < all.size(); ++a) {
    if (all[a].width() == 0) continue;
    noise +=
        4 * kEpsilon * work.level_sizes[a] * strip_total(terms[slope_part(all[a].place)], size_of);
  }
}

void StripSums::add_derivatives(const Predictors& predictors, const Workspace& work,
                                const StripTerms& terms) {
  const std::vector<Predictor>& all = predictors.all();
  for (std::size_t a = 0; a < all.size(); ++a) {
    if (all[a].width() == 0) continue;
    predictors.algebra().add_sums(work.columns[a], terms[slope_part(all[a].place)],
                                  &gradient[all[a].first]);
    for (std::size_t b = 0; hessian.size() > 0 && b <= a; ++b) {
      if (all[b].width() == 0) continue;
      predictors.algebra().add_products(
          work.columns[a], terms[curvature_part(all[a].place, all[b].place)], work.columns[b],
          a == b, &hessian(all[a].first, all[b].first), predictors.size());
    }
  }
}

StripSums& StripSums::operator+=(const StripSums& other) {
  value += other.value;
  noise += other.noise;
  gradient += other.gradient;
  hessian += other.hessian;
  return *this;
}

}  // namespace fisherlik

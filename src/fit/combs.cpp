#include "fit/combs.h"

#include "base/threads.h"
#include "math/special.h"
#include "optim/rays.h"

namespace fisherlik {
namespace {

// In the logit of the power less 1, which is minus the log of each spike's shape. Above the first
// no spike shows. The law is smooth at the next two, and the scan goes down to the last by steps.
constexpr double kBluntest = -1.4;
constexpr std::array kSmoothPowers{-1.0, 0.0};
constexpr double kSharpestComb = -5.5;
constexpr double kCombStep = 0.5;
// A power that is this many standard errors above the bluntest comb has no rival there.
constexpr double kErrorsFromComb = 6;
// The log spacing is scanned over this many standard errors, and within these distances.
constexpr double kErrorsInSpacing = 4;
constexpr Interval kSpacingReach{0.1, 1.5};
// Spikes show up to an eighth of their shape, so this over the shape is a quarter of a tooth.
constexpr double kSpacingStep = 2;
constexpr double kLongestSpacingStep = 0.1;
// A comb that is this far below a blunter one is not followed by a better.
constexpr double kHopelessComb = 15;
constexpr std::size_t kTeethClimbed = 8;
constexpr Effort kUpOneTooth{1e-6, 60, 0.5};
// A peak that is lower by more than this is in no interval of the usual levels.
constexpr double kRivalTooth = 6;

using Tooth = std::pair<double, Vector>;

// Adds the local maxima along the spacing, and returns the greatest height.
double scan_spacings(const Model& model, const Comb& comb, double power, Vector point,
                     std::vector<Tooth>& teeth) {
  const double reach =
      smaller(kSpacingReach.lower + kErrorsInSpacing * sqrt(2 / comb.rows), kSpacingReach.upper);
  const double step = smaller(kSpacingStep * exp(power), kLongestSpacingStep);
  Tooth last{-kInfinity, point};
  bool rising = false;
  double greatest = -kInfinity;
  double& spacing = point[comb.spacing];
  const double end = spacing + reach;
  for (spacing -= reach; spacing < end; spacing += step) {
    check_interrupt();
    const double height = larger(model.value_at(point), -kInfinity);
    if (rising && height < last.first) teeth.push_back(last);
    rising = height > last.first;
    greatest = larger(height, greatest);
    last = {height, point};
  }
  return greatest;
}

// The other coordinates are nearly linear in the power, so two smooth fits say where to scan.
std::vector<Tooth> teeth_at_each_power(const Landscape& landscape, const Comb& comb) {
  std::array<Evaluation, 2> smooth;
  for (std::size_t k = 0; k < smooth.size(); ++k) {
    Boxed held(landscape.model());
    held.confine(comb.power, kSmoothPowers.at(k), kSmoothPowers.at(k));
    smooth.at(k) = maximise(held, landscape.usual_start(), kUpOneTooth).at;
    if (!smooth.at(k).finite()) return {};
  }
  const Vector trend =
      (smooth[1].point - smooth[0].point) / (sigmoid(kSmoothPowers[1]) - sigmoid(kSmoothPowers[0]));
  std::vector<Tooth> teeth;
  double best = larger(smooth[0].value, smooth[1].value);
  for (int k = 1; kBluntest - k * kCombStep > kSharpestComb; ++k) {
    const double power = kBluntest - k * kCombStep;
    Vector point = smooth[0].point + trend * (sigmoid(power) - sigmoid(kSmoothPowers[0]));
    point[comb.power] = power;
    const double height = scan_spacings(landscape.model(), comb, power, point, teeth);
    if (height < best - kHopelessComb) break;
    best = larger(best, height);
  }
  return teeth;
}

bool is_far_from_comb(const Model& model, Index power, const Evaluation& peak) {
  const double error = axes_around(peak, model.box()).row(power).norm();
  return peak.point[power] - kErrorsFromComb * error > kBluntest;
}

}  // namespace

std::optional<Comb> comb_of(const Family& family, const Known& known, double rows,
                            const std::function<Index(int)>& coordinate_of) {
  const int power = family.find(Role::power);
  if (power < 0 || family.components > 1 || coordinate_of(family.spread) < 0) return std::nullopt;
  const Comb comb{coordinate_of(family.spread), coordinate_of(power), logit(known[power] - 1),
                  rows};
  if (comb.power < 0 && !(comb.fixed_power < kBluntest)) return std::nullopt;
  return comb;
}

std::vector<Start> starts_on_comb(const Landscape& landscape, const Comb& comb,
                                  const Evaluation& best, bool is_peak) {
  const Model& model = landscape.model();
  if (!landscape.in_memory() || !best.finite()) return {};
  std::vector<Tooth> teeth;
  if (comb.power < 0) {
    scan_spacings(model, comb, larger(comb.fixed_power, kSharpestComb), best.point, teeth);
  } else if (!is_peak || !is_far_from_comb(model, comb.power, best)) {
    teeth = teeth_at_each_power(landscape, comb);
  }
  std::sort(teeth.begin(), teeth.end(),
            [](const Tooth& a, const Tooth& b) { return a.first > b.first; });
  // Where the likelihood rises toward a limit, a lower peak is no answer.
  const double least = best.value - (is_peak ? kRivalTooth : 0);
  std::vector<Start> starts;
  for (std::size_t k = 0; k < std::min(teeth.size(), kTeethClimbed); ++k) {
    if (teeth[k].first < teeth[0].first - 2 * kHopelessComb) break;
    const Solution top = maximise(model, teeth[k].second, kUpOneTooth);
    if (top.at.value > least && landscape.is_regular(top)) starts.push_back({top.at.point});
  }
  return starts;
}

}  // namespace fisherlik

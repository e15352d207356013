#include "fit/combs.h"

#include "base/threads.h"
#include "data/columns.h"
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
constexpr std::size_t kTeethClimbedWithTerms = 16;
// Places within this many steps of a scan are on one tooth.
constexpr double kStepsOnOneTooth = 1.5;
constexpr Effort kUpOneTooth{1e-6, 60, 0.5};
// A peak that is lower by more than this is in no interval of the usual levels.
constexpr double kRivalTooth = 6;

// With terms in the spacing, about this many rows are evaluated in all the scans at one power.
constexpr double kRowsInScans = 2e4;

struct Place {
  double height;
  Vector point;
  bool is_tooth = false;  // whether it is a local maximum of its scan
};

bool is_better(const Place& a, const Place& b) {
  return std::tie(a.is_tooth, a.height) > std::tie(b.is_tooth, b.height);
}

// Each column moves the log spacing of one outlying row by 1, and leaves the other such rows alone.
// With a factor, that is one level at a time.
Matrix ways_to_scan(const Comb& comb) {
  if (comb.terms == nullptr) return Matrix::Identity(1, 1);
  const Index width = comb.terms->width();
  Matrix chosen = Matrix::Zero(width, width);
  // Orthonormal columns that span the rows chosen so far, and each row's squared length in them.
  Matrix span = Matrix::Zero(width, width);
  std::vector<double> spanned(comb.terms->view().rows);
  std::vector<double> scratch;
  Vector row(width);
  for (Index k = 0; k < width; ++k) {
    double furthest = 0;
    for (std::size_t first = 0; first < spanned.size(); first += kStripRows) {
      check_interrupt();
      const StripColumns strip = comb.terms->strip(first / kStripRows, scratch);
      for (std::size_t i = first; i < std::min(first + kStripRows, spanned.size()); ++i) {
        for (Index j = 0; j < width; ++j) row[j] = strip[j][i - first];
        if (k > 0) spanned[i] += std::pow(row.dot(span.col(k - 1)), 2);
        if (row.squaredNorm() - spanned[i] <= furthest) continue;
        furthest = row.squaredNorm() - spanned[i];
        chosen.row(k) = row;
      }
    }
    row = chosen.row(k);
    span.col(k) = (row - times(span, transpose_times(span, row))).normalized();
  }
  return inverse(chosen);
}

void scan_line(const Model& model, Vector point, const Vector& step, int each_side,
               std::vector<Place>& places) {
  point -= each_side * step;
  for (int k = 0; k <= 2 * each_side; ++k, point += step) {
    check_interrupt();
    places.push_back({larger(model.value_at(point), -kInfinity), point});
    if (k < 2) continue;
    const auto middle = places.end() - 2;
    middle->is_tooth = middle->height > middle[-1].height && middle->height > middle[1].height;
  }
}

// Scans each way in turn from the best places so far. Adds the teeth, and returns the greatest
// height.
double scan_spacings(const Model& model, const Comb& comb, const Matrix& ways, double power,
                     const Vector& centre, std::vector<Place>& teeth) {
  const auto count = static_cast<double>(ways.cols());
  const double reach = smaller(kSpacingReach.lower + kErrorsInSpacing * sqrt(2 * count / comb.rows),
                               kSpacingReach.upper);
  const double length = smaller(kSpacingStep * exp(power), kLongestSpacingStep);
  const int each_side = static_cast<int>(std::ceil(reach / length));
  const auto lines = static_cast<std::size_t>(1 + kRowsInScans / (comb.rows * count * each_side));
  std::vector<Place> places{{kNaN, centre}};
  for (Index way = 0; way < ways.cols(); ++way) {
    Vector step = Vector::Zero(centre.size());
    step.segment(comb.spacing, ways.rows()) = length * ways.col(way);
    places.resize(std::min(places.size(), lines));
    for (const Place& from : std::exchange(places, {}))
      scan_line(model, from.point, step, each_side, places);
    std::sort(places.begin(), places.end(), is_better);
  }
  // Lines that lie side by side cross the same tooth.
  const std::size_t before = teeth.size();
  double greatest = -kInfinity;
  for (const Place& place : places) {
    greatest = larger(greatest, place.height);
    if (!place.is_tooth || teeth.size() - before == kTeethClimbed) continue;
    const auto is_beside = [&](const Place& other) {
      return (other.point - place.point).norm() < kStepsOnOneTooth * length;
    };
    if (std::none_of(teeth.begin() + static_cast<Index>(before), teeth.end(), is_beside))
      teeth.push_back(place);
  }
  return greatest;
}

// The other coordinates are nearly linear in the power, so two smooth fits say where to scan.
std::vector<Place> teeth_at_each_power(const Landscape& landscape, const Comb& comb) {
  std::array<Evaluation, 2> smooth;
  for (std::size_t k = 0; k < smooth.size(); ++k) {
    Boxed held(landscape.model());
    held.confine(comb.power, kSmoothPowers.at(k), kSmoothPowers.at(k));
    smooth.at(k) = maximise(held, landscape.usual_start(), kUpOneTooth).at;
    if (!smooth.at(k).finite()) return {};
  }
  const Vector trend =
      (smooth[1].point - smooth[0].point) / (sigmoid(kSmoothPowers[1]) - sigmoid(kSmoothPowers[0]));
  std::vector<Place> teeth;
  const Matrix ways = ways_to_scan(comb);
  double best = larger(smooth[0].value, smooth[1].value);
  for (int k = 1; kBluntest - k * kCombStep > kSharpestComb; ++k) {
    const double power = kBluntest - k * kCombStep;
    Vector point = smooth[0].point + trend * (sigmoid(power) - sigmoid(kSmoothPowers[0]));
    point[comb.power] = power;
    const double height = scan_spacings(landscape.model(), comb, ways, power, point, teeth);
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

std::optional<Comb> comb_of(const Family& family, const Known& known, double rows, Index spacing,
                            Index power, const Columns* terms) {
  const int place = family.find(Role::power);
  if (place < 0 || family.components > 1 || spacing < 0) return std::nullopt;
  const double fixed_power = logit(known[place] - 1);
  if (power < 0 && !(fixed_power < kBluntest)) return std::nullopt;
  return Comb{spacing, power, fixed_power, rows, terms};
}

std::vector<Start> starts_on_comb(const Landscape& landscape, const Comb& comb,
                                  const Evaluation& best, bool is_peak) {
  const Model& model = landscape.model();
  if (!landscape.in_memory() || !best.finite()) return {};
  std::vector<Place> teeth;
  if (comb.power < 0) {
    scan_spacings(model, comb, ways_to_scan(comb), larger(comb.fixed_power, kSharpestComb),
                  best.point, teeth);
  } else if (!is_peak || !is_far_from_comb(model, comb.power, best)) {
    teeth = teeth_at_each_power(landscape, comb);
  }
  std::sort(teeth.begin(), teeth.end(), is_better);
  // Where the likelihood rises toward a limit, a lower peak is no answer.
  const double least = best.value - (is_peak ? kRivalTooth : 0);
  std::vector<Start> starts;
  const std::size_t most = comb.terms != nullptr ? kTeethClimbedWithTerms : kTeethClimbed;
  for (std::size_t k = 0; k < std::min(teeth.size(), most); ++k) {
    if (teeth[k].height < teeth[0].height - 2 * kHopelessComb) break;
    const Solution top = maximise(model, teeth[k].point, kUpOneTooth);
    if (top.at.value > least && landscape.is_regular(top)) starts.push_back({top.at.point});
  }
  return starts;
}

}  // namespace fisherlik

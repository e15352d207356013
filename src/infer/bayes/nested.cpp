#include "infer/bayes/nested.h"

#include <map>

#include "base/threads.h"
#include "infer/bayes/line_integral.h"

namespace fisherlik {
namespace {

using Peaks = std::array<Peak, kMostNested>;

// Mass this many widths from the estimate, or this far in a log or a logit, is of a tail with no
// end.
constexpr double kEndlessWidths = 1e7;
constexpr double kEndlessInLogs = 60;
// In the log density: a side that has fallen by the first has ended, and one that has moved by less
// than the second over so many widths is level.
constexpr double kClosingDrop = 1e8;
constexpr double kLevelChange = 1e3;
// The inner integrals' errors could give a tail this rate of fall, so one with less is level.
constexpr double kLeastNestedRate = 1e-4;
// Logs of the mass that differ by more than this, between orders of integration, have missed a
// peak.
constexpr double kSameLogMass = 3e-3;

// The density of one parameter. Each integral starts from where the nearest one found its peak.
class MarginalDensity {
 public:
  MarginalDensity(const JointLogDensity& log_density, const Chart& chart, Index parameter)
      : log_density_(log_density),
        chart_(chart),
        order_{parameter},
        at_(chart.centre),
        log_bulk_(log_density(chart.centre) + chart.widths.array().log().sum()) {
    // Shapes come last in a family, and what depends on them alone is best left to the outer loop.
    for (Index j = chart.size() - 1; j >= 0; --j) {
      if (j != parameter) order_.push_back(j);
      peaks_[j] = {chart.centre[j], chart.widths[j]};
    }
    known_[chart.centre[parameter]] = peaks_;
  }

  double operator()(double value) {
    progress_.reach(std::min(++calls_, kTypicalCalls - 1));
    auto near = known_.lower_bound(value);
    if (near == known_.end() ||
        (near != known_.begin() && value - std::prev(near)->first < near->first - value))
      --near;
    peaks_ = near->second;
    at_[order_[0]] = value;
    const double height = integral(1, log_stretch(order_[0], value));
    if (std::isfinite(height)) known_[value] = peaks_;
    return height;
  }

 private:
  static constexpr std::size_t kTypicalCalls = 300;

  // About the length that a value stands for.
  double log_stretch(Index j, double value) const {
    return log(chart_.widths[j] + abs(value - chart_.centre[j]));
  }

  double integral(std::size_t level, double log_measure) {
    if (level == order_.size()) return log_density_(at_);
    check_interrupt();
    const Index j = order_[level];
    Peak peak = peaks_[j];
    std::optional<Peaks> at_top;
    const auto restart = [&] {
      if (at_top) peaks_ = *at_top;
      at_top = peaks_;
    };
    const auto inner = [&](double value) {
      at_[j] = value;
      return integral(level + 1, log_measure + log(peak.width + abs(value - peak.centre)));
    };
    const double tolerance = order_.size() > 2 ? 1e-4 : 1e-7;
    const double result =
        log_line_integral(inner, peak, chart_.logged(j) ? 650 : 1e200,
                          {tolerance, log_bulk_ - log_measure + log(tolerance) - 2}, restart);
    peaks_[j] = peak;
    return result;
  }

  const JointLogDensity& log_density_;
  const Chart& chart_;
  std::vector<Index> order_;
  Vector at_;
  double log_bulk_;
  Peaks peaks_{};
  std::map<double, Peaks> known_;
  std::size_t calls_ = 0;
  Progress progress_{"Integrating", kTypicalCalls};
};

// One side of a marginal density, seen at ever greater distances from its peak. Past the last knot
// that holds any mass, it is taken to fall as a power, or exponentially on a log scale.
class Side {
 public:
  Side(const LogDensity& log_density, const Peak& peak, double top, double way, bool logged,
       const Peak& estimate)
      : peak_(peak), way_(way), logged_(logged), knots_{{0, top}} {
    const double far = logged ? 300 - way * peak.centre : 1e14 * peak.width;
    for (double distance = 6 * peak.width; knots_.back().distance < far && !closed_;
         distance *= 6) {
      Knot knot{smaller(distance, far), 0};
      knot.height = log_density(place(knot.distance));
      const bool matters = holds_mass(knots_.back(), top);
      if (matters && knot.height == -kInfinity) {
        knot.distance =
            abs(find_wall(log_density, place(knots_.back().distance), place(knot.distance), 30) -
                peak.centre);
        knot.height = log_density(place(knot.distance));
        closed_ = true;
        // Mass that lasts until the likelihood can no longer be computed has no end of its own.
        endless_ = endless_ || (abs(place(knot.distance) - estimate.centre) >
                                    (logged ? kEndlessInLogs : kEndlessWidths * estimate.width) &&
                                holds_mass(knot, top));
      }
      closed_ = closed_ || !(abs(knot.height - top) < kClosingDrop);
      if (!matters && !std::isfinite(knot.height)) {
        // So far out it is the doubles that have ended, and not the density.
        closed_ = !logged || knots_.back().distance < 50;
        break;
      }
      endless_ = endless_ || (!logged && knot.distance > kEndlessWidths * peak.width &&
                              knot.height + log(knot.distance / peak.width) > top);
      if (matters || holds_mass(knot, top)) core_ = knot.distance;
      knots_.push_back(knot);
    }
  }

  // Relative to exp(top).
  double mass_beyond(double top) const {
    if (closed_ || endless_ || knots_.size() < 2) return endless_ ? kInfinity : 0;
    const Knot& last = knots_.back();
    const Knot& before = knots_[knots_.size() - 2];
    const double rate =
        (before.height - last.height) / (gauge(last.distance) - gauge(before.distance)) -
        (logged_ ? 0 : 1);
    return rate > kLeastNestedRate ? exp(last.height - top) * (logged_ ? 1 : last.distance) / rate
                                   : kInfinity;
  }

  void add_breaks(std::vector<double>& breaks) const {
    for (const Knot& knot : knots_) breaks.push_back(place(knot.distance));
  }

  std::optional<double> tail_at(double distance) const {
    if (distance <= core_ * (1 + 1e-9)) return std::nullopt;
    const auto after = std::find_if(knots_.begin() + 1, knots_.end() - 1,
                                    [&](const Knot& knot) { return knot.distance >= distance; });
    const Knot& before = *std::prev(after);
    const double share = (gauge(distance) - gauge(before.distance)) /
                         (gauge(after->distance) - gauge(before.distance));
    return before.height + share * (after->height - before.height);
  }

 private:
  struct Knot {
    double distance;
    double height;
  };

  double place(double distance) const { return peak_.centre + way_ * distance; }
  double gauge(double distance) const { return logged_ ? distance : log(distance); }
  bool holds_mass(const Knot& knot, double top) const {
    return knot.height - top + log1p(knot.distance / peak_.width) > -15.5;
  }

  Peak peak_;
  double way_;
  bool logged_;
  std::vector<Knot> knots_;
  double core_ = 0;
  bool closed_ = false;
  bool endless_ = false;
};

// A marginal density whose peak and tails have been looked at, which is enough to show it improper.
class Outline {
 public:
  Outline(const JointLogDensity& log_density, const Chart& chart, Index parameter)
      : density_(log_density, chart, parameter),
        peak_{chart.centre[parameter], chart.widths[parameter]},
        refinement_(chart.size() > 2 ? Refinement{3e-4, 6, 1e-2} : Refinement{1e-6, 20, 1e-3}) {
    const bool logged = chart.logged(parameter);
    const double far = logged ? abs(peak_.centre) + 100 : 1e30;
    top_ = climb_line(std::ref(density_), peak_, far);
    if (!std::isfinite(top_) || abs(peak_.centre) + peak_.width > far) return;
    // Only along a level ridge can mass be so far from the estimate and no steeper for it.
    const bool adrift =
        abs(peak_.centre - chart.centre[parameter]) > kEndlessWidths * chart.widths[parameter];
    if (adrift && abs(top_ - log_density(chart.centre)) < kLevelChange) return;
    for (const double way : {-1.0, 1.0}) {
      sides_.emplace_back(std::ref(density_), peak_, top_, way, logged,
                          Peak{chart.centre[parameter], chart.widths[parameter]});
      beyond_.at(sides_.size() - 1) = sides_.back().mass_beyond(top_);
    }
  }

  bool improper() const { return beyond_[0] + beyond_[1] == kInfinity; }

  DensityTable table() {
    std::vector<double> breaks;
    for (const Side& side : sides_) side.add_breaks(breaks);
    const auto extended = [&](double at) {
      const std::optional<double> tail =
          sides_[at < peak_.centre ? 0 : 1].tail_at(abs(at - peak_.centre));
      return tail ? *tail : density_(at);
    };
    return table_over(breaks, beyond_, extended, top_, refinement_);
  }

 private:
  MarginalDensity density_;
  Peak peak_;
  Refinement refinement_;
  double top_ = 0;
  std::vector<Side> sides_;
  std::array<double, 2> beyond_{kInfinity, kInfinity};
};

// Stops at the first that is improper. A shape is the likeliest, so the last parameter comes first.
std::vector<Outline> outlines_of(const JointLogDensity& log_density, const Chart& chart) {
  std::vector<Outline> outlines;
  for (Index j = chart.size() - 1; j >= 0 && (outlines.empty() || !outlines.back().improper());
       --j) {
    outlines.emplace_back(log_density, chart, j);
  }
  return outlines;
}

}  // namespace

double log_nested_mass(const JointLogDensity& log_density, const Chart& chart) {
  std::vector<Outline> outlines = outlines_of(log_density, chart);
  return outlines.back().improper() ? kInfinity : outlines.front().table().log_mass;
}

Posterior posterior_by_quadrature(const Joint& joint) {
  Chart chart = joint.chart(false);
  const JointLogDensity log_density = [&](const Vector& at) { return joint.on_chart(chart, at); };
  chart.find_support(log_density);
  std::vector<Outline> outlines = outlines_of(log_density, chart);
  if (outlines.back().improper())
    throw improper_in(joint.model().name(chart.size() - static_cast<Index>(outlines.size())));
  Posterior posterior;
  for (Index j = 0; j < chart.size(); ++j)
    posterior.marginals.push_back({chart.links[j], outlines[chart.size() - 1 - j].table()});
  // Each order of integration must find the same mass.
  const double log_mass = posterior.marginals.back().table.log_mass;
  for (const Marginal& marginal : posterior.marginals) {
    if (abs(marginal.table.log_mass - log_mass) < kSameLogMass) continue;
    throw no_convergence(
        "the posterior could not be integrated reliably: it may have several peaks.\nUse a smooth "
        "`prior` that allows only one, or hold some parameters in `fixed`.");
  }
  posterior.log_evidence = joint.maximum().value + joint.model().constant() + log_mass;
  return posterior;
}

}  // namespace fisherlik

// What a family's header is written with. docs/architecture.md lists what it must provide.
#pragma once

#include "family/pilot.h"
#include "family/reductions.h"
#include "math/limits.h"
#include "math/rmath.h"
#include "math/term.h"

namespace fisherlik {

// One for each of a family's parameters, or of its law's coordinates.
using Values = std::vector<double>;
using Terms = std::vector<Term>;

struct Interval {
  double lower;
  double upper;
};

enum class Piece { density, cdf, survival };

enum class Support {
  real,
  nonnegative,
  positive,
  unit_interval,
  counts,
  binary,
  successes,
  levels
};

constexpr Axis axis_of(Support support) {
  switch (support) {
    case Support::real:
      return Axis::linear;
    case Support::nonnegative:
      return Axis::scaled;
    case Support::positive:
      return Axis::log;
    case Support::unit_interval:
      return Axis::logit;
    default:
      return Axis::count;
  }
}

// A parameter's role decides its range, its link, and how it changes with the data's units.
enum class Role {
  location,     // a place on the axis
  cusp,         // a location at which the density has a kink
  lower_end,    // a location that cannot be above any observation
  upper_end,    // a location that cannot be below any observation
  scale,        // positive, in the data's units; its coordinate is its log
  rate,         // the inverse of a scale
  positive,     // with no units; its coordinate is its log
  probability,  // its coordinate is its logit
  share,        // a probability that can be 0; it is its own coordinate
  reciprocal,   // positive, and can be infinite; its coordinate is its inverse
  tail_index,   // above -1; it is its own coordinate, and the model is regular above -1/2
  real,         // of either sign, with no units; it is its own coordinate
  skew,         // the same, but the support ends, and the likelihood is unbounded past 2 either way
  signed_rate,  // of either sign, in the inverse of the data's units
  excess,       // with no units, and can be 0; it is its own coordinate
  power,        // between 1 and 2; its coordinate is the logit of the way from one to the other
  threshold,    // a location below every observation
  onset,        // a threshold that the least observation can equal
};

constexpr bool is_limited_by_data(Role role) {
  return role == Role::lower_end || role == Role::upper_end || role == Role::onset;
}

struct Parameter {
  const char* name;
  Role role;
  // What a regression calls the law's coordinate at this place, if that is not the parameter's own.
  const char* coordinate = nullptr;
};

// A simpler family that this one becomes when the parameter at `place` has this value.
struct Case {
  const char* family;
  int place;
  double value;
};

// What the user has fixed.
struct Known {
  double trials = 1;
  Values fixed;  // NaN, or left off the end, for a free parameter

  double operator[](int parameter) const {
    return parameter >= 0 && parameter < static_cast<int>(fixed.size()) ? fixed[parameter] : kNaN;
  }
  bool is_fixed(int parameter) const { return !std::isnan((*this)[parameter]); }
  void fix(int parameter, double value) {
    if (parameter >= static_cast<int>(fixed.size())) fixed.resize(parameter + 1, kNaN);
    fixed[parameter] = value;
  }
  Values with(Values estimates) const {
    for (int j = 0; j < static_cast<int>(estimates.size()); ++j)
      estimates[j] = value_or(j, estimates[j]);
    return estimates;
  }
  double value_or(int parameter, double estimate) const {
    return is_fixed(parameter) ? fixed[parameter] : estimate;
  }
};

// Roughly where a law's mass lies on its axis, and exactly where its support ends.
struct Bulk {
  double centre;
  double width;
  double lowest = -kInfinity;
  double highest = kInfinity;
  bool has_atom = false;  // at kZeroPlace, beside a density
};

// An exact interval leaves out `tail` of probability on each side.
struct ExactQuestion {
  Summary summary;
  Known known;
  int parameter;
  double tail;
};

// At -1 the density no longer vanishes at the end of the support, and the solver needs it to.
inline constexpr double kLeastTailIndex = -0.999;
inline constexpr std::array kTailIndexLadder{kLeastTailIndex,
                                             -0.95,
                                             -0.85,
                                             -0.7,
                                             -0.5,
                                             -0.25,
                                             0.0,
                                             0.3,
                                             0.7,
                                             1.3,
                                             2.2,
                                             3.5,
                                             6.0,
                                             12.0,
                                             30.0};

// Of a coordinate: where it is searched, where a climb that ends outside is on its way to a
// degenerate corner, and where the usual theory holds.
struct ShapeRanges {
  Interval searched{-kInfinity, kInfinity};
  Interval of_peaks{-kInfinity, kInfinity};
  Interval regular{-kInfinity, kInfinity};
};

constexpr ShapeRanges ranges_of(Role role) {
  switch (role) {
    case Role::tail_index:
      return {{kLeastTailIndex, kInfinity}, {kTailIndexLadder[1], 3}, {-0.5, kInfinity}};
    case Role::skew:
      return {{-1.999, 1.999}, {-1.9, 1.9}, {-1.4142135623730951, 1.4142135623730951}};
    case Role::power:
      return {{-6.8, kInfinity}, {-5, kInfinity}};
    case Role::threshold:
      return {{-kInfinity, -1e-12}, {-kInfinity, -1e-7}};
    case Role::onset:
      return {{-kInfinity, 0}};
    default:
      return {};
  }
}

// What lies past each end of a ladder. A limit is a distribution with a finite likelihood, so no
// lower peak is a maximum. Null stands for a degenerate corner, which is never the fit.
struct LadderEnds {
  const char* low = nullptr;
  const char* high = nullptr;
};

// Which kernels are compiled. Each takes long to build, and rows that have none go one at a time
// through the family's Distribution.
// The common ones are for densities and upper tails. The quick one is for a strip's
// quick_log_density(), which leaves the rows that it cannot do as NaN.
enum class Build { all, common, densities, quick, none };

// What is known of a likelihood's shape, if nothing is truncated and only the main parameter has
// terms. A concave one has a peak unless the data are separated.
enum class Peaks { several, one_without_terms, one, concave };

// Defaults, which a family replaces by declaring the same name.
struct Definition {
  using Reduction = NoReduction;
  // Whether estimate() is the maximum itself, or only a start.
  static constexpr bool kClosedForm = false;
  // Whether the log density is quadratic in the main coordinate, so that Normal effects on it
  // integrate in closed form.
  static constexpr bool kQuadraticInMain = false;

  // Whether the law has log_cdf() and log_survival(). If not, its density is integrated.
  static constexpr bool kHasTails = false;

  // A tail in the data's units, with no derivatives, where R has one and the law does not.
  static double plain_tail(double, const Values&, double, Tail) { return kNaN; }

  // Whether a continuous law gives 0 a probability, which is then its log density at kZeroPlace.
  static constexpr bool kHasAtom = false;
  static constexpr Build kBuild = Build::all;

  static constexpr Peaks kPeaks = Peaks::several;
  // Where the likelihood can have several peaks: at clusters of the data, or along one parameter,
  // whose coordinate is then tried at each rung of a ladder.
  static constexpr bool kPeaksAtClusters = false;
  static constexpr int kLadderOn = -1;
  static constexpr std::array<double, 0> kLadder{};
  static constexpr double kFirstRung = 0;
  static constexpr LadderEnds kLadderEnds{};
  // Whether the information is singular where the ladder's coordinate is 0.
  static constexpr bool kSingularAtZero = false;
  // The share of the rows on which a peak rests, if the ladder's coordinate is this there.
  static double share_of_rows(double) { return 1; }

  // The parameter that can narrow the law to a point, if any can.
  static constexpr int kSpread = -1;
  static constexpr std::array<Case, 0> kCases{};

  // Between the parameters' link coordinates and the coordinates that the law takes.
  static Terms to_law(const Terms& links, const Frame&) { return links; }
  static Terms to_links(const Terms& law, const Frame&) { return law; }

  // The parameter that moves the law along its axis. In a regression each row has its own
  // coordinates, which are the law's, and the main predictor sets this one, with this sign.
  static constexpr int kMain = 0;
  static constexpr double kMainSign = 1;
  static constexpr bool kHasRegression = true;
  // Whether a change of the main coordinate alone only moves or stretches a continuous law. If not,
  // no parameter gives the data's unit either.
  static constexpr bool kMainMoves = true;
  // Whether the main predictor is the link of its parameter, and not a place on the axis.
  static constexpr bool kMainIsParameter = false;

  // Where the law's do not suit, a row has the link coordinates, and this turns them into those of
  // a law that is then shifted along the axis by the result.
  static constexpr bool kRowsHaveLinks = false;
  template <class T>
  static Plain<T> law_of_row(T*) {
    return 0.0;
  }

  // Whether a law is slow to make, and only its `location` depends on the first coordinate.
  static constexpr bool kLawCanMove = false;

  // A row's mean on the scale of the main predictor, unless it is that predictor.
  static std::optional<Term> linked_mean(const Terms&) { return std::nullopt; }
  static constexpr bool kMeanByIntegral = false;

  static std::optional<Interval> exact_interval(const ExactQuestion&) { return std::nullopt; }
};

}  // namespace fisherlik

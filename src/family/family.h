// A family as the rest of the core sees it: one object, found by name.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "family/batch.h"
#include "family/distribution.h"
#include "family/link.h"

namespace fisherlik {

// The host says whether the AVX2 kernels may be used. A thread gets the last answer.
bool avx2_wanted();

// outer(inner(z)), where `outer` carries its derivatives in the values of `inner`.
Term compose(const Term& outer, const Terms& inner);
Values values_of(const Terms& terms);
Terms variables_at(const Values& values);

// A predictor is origin + unit * level, and a level has no units.
struct Units {
  double origin = 0;
  double unit = 1;
};

// Which values a parameter with the role `share` gives its probability to.
enum class ShareOf { nothing, more_zeros, all_zeros, cured };

// One of a mixture's components, under one law.
struct Component {
  double weight;
  Bulk bulk;
  int spread;     // the place of its spread, or -1
  bool isolated;  // whether the others have no density to speak of where it is
};

// Most of its facts are explained in definition.h.
struct FamilyFacts {
  std::string name;
  std::string title;
  Support support = Support::real;
  // Within that, the least and greatest value, if the family has others than its support's own.
  Interval ends{-kInfinity, kInfinity};
  std::vector<Parameter> parameters;
  int main = 0;
  double main_sign = 1;
  bool main_moves = true;
  bool main_is_parameter = false;
  bool mean_is_main = false;
  // Whether the main coordinate can take the whole law past any value, downward and upward.
  std::array<bool, 2> escapes{true, true};
  // The other places whose predictors have the main formula, unless the user gives them their own.
  std::vector<int> like_main;
  // Whether a regression starts from a line through the values on the axis, and not from one law.
  bool starts_from_line = true;
  // Whether the other predictors' intercepts stand in for that of the main one.
  bool main_is_centred = false;
  int spread = -1;
  std::vector<Case> cases;
  ReductionKind reduction = ReductionKind::none;
  bool closed_form = false;
  bool quadratic_in_main = false;
  bool has_tails = false;
  bool has_draws = true;
  bool has_atom = false;
  ShareOf share_of = ShareOf::nothing;
  int components = 1;
  // Whether the main predictor's range ends where the likelihood is still finite.
  bool has_walls = false;
  bool has_regression = true;
  bool rows_have_links = false;
  // Whether it is made at run time, from other families or from the user's function.
  bool is_built = false;
  bool calls_host = false;
  Peaks peaks = Peaks::several;
  bool peaks_at_clusters = false;
  int ladder_on = -1;
  std::vector<double> ladder;
  double first_rung = 0;
  LadderEnds ladder_ends;
  bool singular_at_zero = false;
};

class Family : public FamilyFacts {
 public:
  Family() = default;
  Family(const Family&) = delete;
  Family(Family&&) = delete;
  Family& operator=(const Family&) = delete;
  Family& operator=(Family&&) = delete;
  virtual ~Family() = default;

  int size() const { return static_cast<int>(parameters.size()); }
  Axis axis() const { return axis_of(support); }
  std::string coordinate_name(int place) const {
    const Parameter& parameter = parameters[place];
    return parameter.coordinate != nullptr ? parameter.coordinate : parameter.name;
  }
  // The place of the first parameter with this role, or -1.
  int find(Role role) const;
  int threshold() const { return std::max(find(Role::threshold), find(Role::onset)); }
  virtual Link link(int parameter, const Frame& frame) const;

  Frame frame_at(double origin, double unit, double trials) const {
    return {axis(), origin, unit, trials, 0, false, has_atom};
  }
  // One that suits data of about size 1.
  Frame plain_frame() const {
    return frame_at(axis() == Axis::log ? 1 : axis() == Axis::logit ? 0.5 : 0, 1, 1);
  }
  // A frame that suits these parameter values, with its zero at `origin` where the axis allows.
  Frame frame_for(const Values& values, double origin, double trials) const;
  // One whose zero and unit are the data's. A threshold's zero is `least`.
  Frame frame_near(const Pilot& data, double least, double trials) const;
  bool may_never_end() const { return share_of == ShareOf::cured || find(Role::signed_rate) >= 0; }
  // Whether r* can follow a value's rank, or sum over the counts around one mode.
  bool has_tangents() const {
    return !has_atom && share_of != ShareOf::cured && (components == 1 || axis() != Axis::count);
  }
  bool takes_unit_from_data() const { return is_built || !main_moves; }

  // Of the predictor of the coordinate at this place.
  virtual Units units_of(int place, const Frame& frame) const;
  virtual std::string link_name(int place) const;
  // From the scale of linked_mean() to the data's units.
  Link mean_link(const Frame& frame) const;
  // A row's mean in the data's units, or for successes their probability.
  Term mean_of(const Terms& row, const Frame& frame) const;

  Values law_of(const Values& values, const Frame& frame) const;
  // Between link coordinates and those of a regression's row.
  Terms row_of(const Terms& links, const Frame& frame) const {
    return rows_have_links ? links : to_law(links, frame);
  }
  Terms links_of(const Terms& row, const Frame& frame) const {
    return rows_have_links ? row : to_links(row, frame);
  }
  std::unique_ptr<Distribution> distribution(const Values& law, const Frame& frame) const {
    return distribution_at(variables_at(law), frame);
  }
  // These two read an option, so a loop looks them up once.
  virtual const Batch& batch() const = 0;
  virtual const Kernels& kernels() const;

  virtual Terms to_law(const Terms& links, const Frame&) const { return links; }
  virtual Terms to_links(const Terms& law, const Frame&) const { return law; }
  // Its derivatives are in whatever those of `law` are in: no more variables than its own size.
  virtual std::unique_ptr<Distribution> distribution_at(const Terms& law,
                                                        const Frame& frame) const = 0;
  virtual double share_of_rows(double /*ladder_coordinate*/) const { return 1; }
  virtual double law_of_row(Terms& /*row*/) const { return 0; }
  virtual Term linked_mean(const Terms& row, const Frame& frame) const;
  virtual double plain_tail(double, const Values&, double /*trials*/, Tail) const { return kNaN; }
  virtual double draw(const Values&, double /*trials*/) const { return kNaN; }
  // For a family of positive values: the rows' terms, with one more variable. Its derivatives are
  // those of the log density of log(x), in log(x). By default they follow from the parameters'
  // units.
  virtual void stretched_terms(const StripRows& rows, const Frame& frame, StripTerms& terms) const;
  // Throws unless these rows' terms are the user's own function's. With `whole`, also unless that
  // is a density.
  virtual void confirm(const StripRows&, const Frame&, bool /*whole*/) const {}

  // For a family with no reduction. start_of() serves them all.
  virtual Values start(const Pilot& data, const Known& known) const = 0;
  virtual std::vector<Values> more_starts(const Pilot&, const Known&) const { return {}; }

  // A row's main predictor as the usual link would give it, in the user's units.
  virtual Term usual_main(const Terms& row, const Frame& frame) const {
    const Units units = units_of(main, frame);
    return row[main] * units.unit + units.origin;
  }

  // For a mixture: its components, and the same law with like ones in order of their medians under
  // `judge`. That is linear in `law`.
  virtual std::vector<Component> components_of(const Values&, const Frame&) const { return {}; }
  virtual Values in_order(const Values& law, const Values& /*judge*/, const Frame&) const {
    return law;
  }

  // These need a reduction.
  virtual Values estimate(const Summary&, const Known&) const { return {}; }
  virtual Term mean_log_density(const Values&, const Frame&, double /*centre*/,
                                double /*spread*/) const {
    return {};
  }
  virtual double mean_log_jacobian(const Summary&, const Frame&) const { return 0; }
  virtual std::optional<Interval> exact_interval(const ExactQuestion&) const {
    return std::nullopt;
  }
};

const std::vector<std::unique_ptr<Family>>& compiled_families();

}  // namespace fisherlik

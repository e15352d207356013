// A family as the rest of the core sees it: one object, found by name.
#pragma once

#include <memory>
#include <string>

#include "family/batch.h"
#include "family/distribution.h"
#include "family/link.h"

namespace fisherlik {

// The host says whether the AVX2 kernels may be used. A thread gets the last answer.
bool vector_kernels_wanted();

// outer(inner(z)), where `outer` carries its derivatives in the values of `inner`.
Term compose(const Term& outer, const Terms& inner);
Values values_of(const Terms& terms);
Terms variables_at(const Values& values);

// Its facts are explained in definition.h.
class Family {
 public:
  const char* name = "";
  const char* title = "";
  Support support = Support::real;
  std::vector<Parameter> parameters;
  int main = 0;
  double main_sign = 1;
  int spread = -1;
  std::vector<Case> cases;
  ReductionKind reduction = ReductionKind::none;
  bool closed_form = false;
  bool has_tails = false;
  bool has_regression = true;
  bool rows_have_links = false;
  Peaks peaks = Peaks::several;
  bool peaks_at_clusters = false;
  int ladder_on = -1;
  std::vector<double> ladder;

  virtual ~Family() = default;

  int size() const { return static_cast<int>(parameters.size()); }
  Axis axis() const { return axis_of(support); }
  std::string coordinate_name(int place) const {
    const Parameter& parameter = parameters[place];
    return parameter.coordinate != nullptr ? parameter.coordinate : parameter.name;
  }
  bool mean_is_main() const { return !linked_mean(Terms(size())); }
  // The place of the first parameter with this role, or -1.
  int find(Role role) const;
  Link link(int parameter, const Frame& frame) const;
  // A frame that suits these parameter values, with its zero at `origin` where the axis allows.
  Frame frame_for(const Values& values, double origin, double trials) const;
  Values law_of(const Values& values, const Frame& frame) const;
  std::unique_ptr<Distribution> distribution(const Values& law, const Frame& frame) const {
    return distribution_at(variables_at(law), frame);
  }
  // These two read an option, so a loop looks them up once.
  virtual const Batch& batch() const = 0;
  virtual const Kernels& kernels() const = 0;

  virtual Terms to_law(const Terms& links, const Frame& frame) const = 0;
  virtual Terms to_links(const Terms& law, const Frame& frame) const = 0;
  // Its derivatives are in whatever those of `law` are in: no more variables than its own size.
  virtual std::unique_ptr<Distribution> distribution_at(const Terms& law,
                                                        const Frame& frame) const = 0;
  virtual double share_of_rows(double ladder_coordinate) const = 0;
  virtual double law_of_row(Terms& row) const = 0;
  virtual std::optional<Term> linked_mean(const Terms& row) const = 0;
  virtual double plain_tail(double x, const Values& values, double trials, Tail tail) const = 0;
  virtual double draw(const Values& values, double trials) const = 0;

  // For a family with no reduction. start_of() serves them all.
  virtual Values start(const Pilot& data, const Known& known) const = 0;

  // These need a reduction.
  virtual Values estimate(const Summary& summary, const Known& known) const = 0;
  virtual Term mean_log_density(const Values& law, const Frame& frame, double centre,
                                double spread) const = 0;
  virtual double mean_log_jacobian(const Summary& summary, const Frame& frame) const = 0;
  virtual std::optional<Interval> exact_interval(const ExactQuestion& question) const = 0;
};

const std::vector<std::unique_ptr<Family>>& all_families();
const Family& find_family(const std::string& name);

}  // namespace fisherlik

// What is read off a law: its hazard, quantiles and the like, with their derivatives.
#pragma once

#include <functional>

#include "family/family.h"
#include "family/means.h"
#include "math/evaluation.h"

namespace fisherlik {

// Of a law that is moved along its axis by `shift`.
using LawFunction = std::function<Term(const Distribution&, double shift)>;

// Of the law given that its value is in `window`, which is in the data's units.
Term function_within(const Distribution& law, double shift, const Frame& frame,
                     const Interval& window, const LawFunction& function);

class Measure {
 public:
  // The cumulative hazard stands for the cdf and the survival function too. The restricted mean of
  // values that cannot be negative is given as a share of its limit.
  enum class Kind { cumulative_hazard, density, hazard, rmst, quantile, tail_mean };

  // A name is a kind's, in brackets.
  static std::optional<Measure> named(const std::string& name, const Family& family);
  Measure(Kind kind, const Family& family) : kind_(kind), family_(family) {}

  Kind kind() const { return kind_; }
  // Whether it is in the data's units. Those need a search or an integral.
  bool is_a_value() const {
    return kind_ == Kind::rmst || kind_ == Kind::quantile || kind_ == Kind::tail_mean;
  }
  // From the scale of of(), where it is nearly linear and has no units, to the user's.
  Link link(const Frame& frame) const;
  // At a value, or for the last two kinds a probability. A quantile of counts has no derivatives.
  Term of(const Distribution& law, double shift, const Frame& frame, double at) const;

 private:
  Term restricted_mean(const Distribution& law, double shift, const Frame& frame, double x) const;
  Term tail_mean(const Distribution& law, double shift, const Frame& frame,
                 double probability) const;
  Integrand integrand() const { return family_.has_tails ? Integrand::tails : Integrand::density; }

  Kind kind_;
  const Family& family_;
};

// A law as a function of a model's point: a sample's, or that of a regression's row.
struct MovingLaw {
  const Family& family;
  Frame frame;
  Interval window;
  std::function<Evaluation(const Vector&, const LawFunction&)> of_whole;

  Evaluation at(const Vector& point, const LawFunction& function) const {
    return of_whole(point, [&](const Distribution& law, double shift) {
      return function_within(law, shift, frame, window, function);
    });
  }
  Evaluation at(const Vector& point, const Measure& measure, double argument) const {
    return at(point, [&](const Distribution& law, double shift) {
      return measure.of(law, shift, frame, argument);
    });
  }
};

}  // namespace fisherlik

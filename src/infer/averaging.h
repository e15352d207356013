// The weighted average of several families' fits to one sample.
#pragma once

#include <deque>

#include "infer/measure_limits.h"

namespace fisherlik {

// Its limits average the fits' one-sided likelihood-ratio p-values, as Fletcher and Turek (2012)
// proposed. With one fit they are that fit's profile limits.
class AverageOfFits {
 public:
  // If `rounded`, each law is taken as that of the nearest whole number.
  AverageOfFits(const Interval& window, bool rounded) : window_(window), rounded_(rounded) {}
  void add(std::unique_ptr<FamilyModel> model, const Vector& maximum, double weight);

  double cumulative_hazard(double x) const;
  double quantile(double probability) const;
  // A lower limit if `goal` is negative. NaN if a fit's profile is lost, which is then lost().
  double quantile_limit(double probability, double goal);
  double cumulative_hazard_limit(double x, double goal);
  std::size_t lost() const { return lost_.value_or(0); }

 private:
  struct Fitted {
    Fitted(std::unique_ptr<FamilyModel> own, const Vector& maximum, const Interval& window,
           double share)
        : model(std::move(own)),
          law(law_of_sample(*model, window)),
          inversion(*model, maximum, TestKind::ratio),
          point(maximum),
          weight(share) {}

    std::unique_ptr<FamilyModel> model;
    MovingLaw law;
    Inversion inversion;
    Vector point;
    double weight;
  };

  double edge(double x) const { return rounded_ ? std::floor(x) + 0.5 : x; }
  double log_odds(double x) const;
  // From a scale that crosses the heaviest tail in a few steps.
  std::function<double(double)> values_around(double centre) const;
  // Of a measure at `at`. `value_at` gives its value for any real number, and grows with that.
  double limit_of(Measure::Kind kind, double at, double goal,
                  const std::function<double(double)>& value_at);

  Interval window_;
  bool rounded_;
  std::deque<Fitted> fits_;
  std::optional<std::size_t> lost_;
};

}  // namespace fisherlik

// What the one search and the one diagnosis need to know of a model, beyond its likelihood.
#pragma once

#include <memory>

#include "fit/cause.h"
#include "model/model.h"
#include "optim/on_creases.h"
#include "optim/ridges.h"

namespace fisherlik {

struct Start {
  Vector point;
  // A start that is only a long shot gets fewer steps than the search allows, and shorter ones.
  int most_steps = std::numeric_limits<int>::max();
  double first_step = 1;
};

class Columns;

// The coordinates of a comb's log spacing and of its power. If that is -1, the power is fixed.
struct Comb {
  Index spacing;  // the first of them, if it has terms
  Index power;
  double fixed_power;
  double rows;  // that tell of the spacing
  const Columns* terms = nullptr;
};

// With the tolerance and the steps of a search on which an answer rests.
inline constexpr Effort kThorough{1e-10, 400};

// Peaks on fewer rows than this, for each coefficient and the spread, were seen to give spreads far
// below the true one, and intervals that often miss.
inline constexpr double kLeastRowsEach = 1.75;

// Whether a peak that rests on this share of the rows is only a line through a few of them.
inline bool is_a_handful(double share, double rows, Index coefficients) {
  return share < 0.5 && share * rows < kLeastRowsEach * static_cast<double>(coefficients + 1);
}

// A curvature counts if it is 30 times the noise. Whatever the noise, 1e-8 for each row is real.
inline double least_real_curvature(const Evaluation& at, double rows) {
  return smaller(30 * at.noise, 1e-8 * rows);
}

class Landscape {
 public:
  // Up to this many rows, thousands of evaluations take no time that a user would notice.
  static constexpr std::size_t kFewRows = 2000;

  virtual ~Landscape() = default;

  virtual const Model& model() const = 0;
  virtual Effort effort() const { return kThorough; }
  virtual Vector usual_start() const = 0;
  // The usual one first.
  virtual std::vector<Start> starts() const = 0;
  // Further starts, chosen in the light of the highest peak so far, if any is finite.
  virtual std::vector<Start> starts_beside(const Evaluation& /*peak*/) const { return {}; }
  // Holding a parameter can make peaks that the whole likelihood lacks.
  virtual std::vector<Start> starts_if_held() const { return starts(); }
  // A fit at an infinite coordinate has no slope there, so no profile would leave that end unaided.
  virtual std::vector<Start> starts_off_ends() const { return {}; }
  virtual std::optional<LadderPlan> ladder() const { return std::nullopt; }
  virtual std::optional<Comb> comb() const { return std::nullopt; }
  // The creases along which the likelihood's peaks or ridges lie. None if the highest peak so far,
  // which need not be finite, leaves no doubt.
  virtual std::optional<Creases> lattice(const Evaluation& /*peak*/) const { return std::nullopt; }
  // The point, or one with a wider law if the likelihood is not finite there.
  virtual Vector made_feasible(Vector point) const { return point; }
  // Where a start leads: one place, or more if there are several ways up.
  virtual std::vector<Solution> climb(const Vector& start, const Effort& effort) const;
  // Whether the solver ended on a true peak, and not on a level edge or in a degenerate corner.
  virtual bool is_regular(const Solution& solution) const = 0;
  // Drops the peaks that are spikes by comparison with the others.
  virtual void drop_spikes(std::vector<Evaluation>& /*peaks*/) const {}

  // The same point with a mixture's like components in order.
  virtual Vector in_order(const Vector& point) const { return point; }
  virtual bool is_in_order(const Vector& point) const { return in_order(point) == point; }
  // Whether a climb that levels off above every peak shows that there is no maximum.
  virtual bool limits_compete() const { return false; }

  // A corner of this kind of model that is known to have no peak, if a climb has ended in one.
  virtual std::optional<Diagnosis> corner_at(const Evaluation& at) const = 0;
  // Whether the likelihood may be higher in one than at its peak.
  virtual bool has_corners() const { return true; }
  bool admits(const Evaluation& at) const;
  // Whether it is worth following coordinates toward the ends of their ranges, and by what steps.
  virtual bool may_have_ridges() const { return true; }
  virtual double ridge_step(Index coordinate, int step) const;
  virtual std::string remedy(const Diagnosis& diagnosis) const = 0;

  // The same for a few of the rows, if there are many or they are not in memory.
  virtual std::unique_ptr<Landscape> thinned() const { return nullptr; }
  // From a peak of that copy to the one of all the rows.
  virtual Solution finish(const Vector& start, const Effort& effort) const {
    return maximise(model(), start, effort);
  }
  virtual bool in_memory() const { return true; }
  virtual bool is_small() const = 0;
  // How many observations there are, if that is known.
  virtual double rows() const { return kInfinity; }
  // Many rows in a few bins pin a law down as loosely as a few rows do.
  virtual double distinct_rows() const { return rows(); }
  // Whether it is known to have no wall or kink.
  virtual bool is_smooth() const { return false; }
  // Whether holding any parameter is known to leave the rest a single peak, a comb's aside.
  virtual bool has_one_peak() const { return false; }
  // Whether a parameter on its bound may leave others with no effect, as a mixture's share does.
  virtual bool bounds_free_others() const { return false; }

  // Whether the rows are so few that chance can make peaks.
  bool is_sparse() const;
  // Up to twelve pairs of opposite points, some standard errors from a peak.
  std::vector<Vector> points_around(const Evaluation& peak, int pairs) const;

 protected:
  // Long shots at peaks that no start was made for.
  std::vector<Start> scattered_starts(const Evaluation& peak) const;
};

// The k-th of a sequence of points that fill the cube from -1 to 1 evenly, with no random numbers.
Vector evenly_scattered(int k, Index size);

// For a model that has been fitted, which must outlive it.
std::unique_ptr<Landscape> landscape_of(const Model& model);

}  // namespace fisherlik

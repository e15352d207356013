#include "built/shifted.h"

#include <algorithm>

#include "base/refusal.h"

namespace fisherlik {
namespace {

// In units, how far below the least value the threshold is tried.
constexpr std::array kThresholdLadder{-3e3, -300.0, -60.0, -20.0, -8.0,  -3.0,  -1.2, -0.5,
                                      -0.2, -0.07,  -0.02, -5e-3, -1e-3, -1e-4, -1e-6};
// Nearer an onset than this, a row's derivatives in it are all rounding. The other rows' decide.
constexpr double kAtOnset = 1e-6;

class Shifted final : public Wrapper {
 public:
  explicit Shifted(const Family& base) : Wrapper(base) {
    name = "shifted(" + base.name + ")";
    title = "Shifted " + base.title;
    const bool closed = base.support == Support::nonnegative;
    support = Support::real;
    starts_from_line = false;
    escapes[0] = false;
    add_parameter("threshold", closed ? Role::onset : Role::threshold);
    cases = {{base.name.c_str(), base.size(), 0}};
    peaks = Peaks::several;
    if (closed) return;
    ladder_on = base.size();
    ladder.assign(kThresholdLadder.begin(), kThresholdLadder.end());
    first_rung = -0.5;
    ladder_ends = {"a family with no threshold, such as norm or gumbel", nullptr};
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    if (piece != Piece::density) return RowBatch::terms(piece, rows, frame, terms);
    const int last = base_.size();
    const bool logged = base_.axis() == Axis::log;
    base_.stretched_terms(base_rows(rows, frame), base_frame(frame), terms);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const double distance = distance_of(rows, frame, i);
      terms[0][i] = is_inside(distance) ? terms[0][i] - (logged ? log(distance) : 0) : -kInfinity;
      const double inverse = logged || distance > kAtOnset ? 1 / distance : 0;
      const double slope = terms[slope_part(last)][i] - 1;
      for (int j = 0; j < last; ++j) terms[curvature_part(last, j)][i] *= -inverse;
      terms[slope_part(last)][i] = -slope * inverse;
      double& curvature = terms[curvature_part(last, last)][i];
      curvature = (curvature - slope) * inverse * inverse;
    }
  }

  Term linked_mean(const Terms& row, const Frame& frame) const override {
    const Term mean = base_.linked_mean(of_base(row), base_frame(frame));
    return std::isfinite(mean.value) ? row.back() + exp(mean) : mean;
  }

  double draw(const Values& values, double) const override {
    return values.back() + base_.draw(of_base(values), 1);
  }

  Values start(const Pilot& data, const Known& known) const override {
    const double gap = data.half_spread() / (find(Role::onset) >= 0 ? 100 : 1);
    const double threshold = known.value_or(base_.size(), data.min() - gap);
    Values values = start_of(
        base_, data.transformed([&](double x) { return x - threshold; }).above(0), of_base(known));
    values.push_back(threshold);
    return values;
  }

 private:
  class Law : public Distribution {
   public:
    Law(const Shifted& family, const Values& law, const Frame& frame)
        : family_(family),
          law_(law),
          unit_(frame.unit),
          own_(family.base_frame(frame)),
          part_(RowLaw::of_row(family.base_, family.of_base(law), own_)) {}

    bool discrete() const override { return false; }
    Bulk bulk() const override {
      const Bulk bulk = part_.distribution().bulk();
      const auto distance = [&](double place) { return restore(own_, place) / unit_; };
      const double width = own_.axis == Axis::log ? distance(bulk.centre) * bulk.width : bulk.width;
      return {law_.back() + distance(bulk.centre), width, law_.back() + distance(bulk.lowest),
              law_.back() + distance(bulk.highest)};
    }

    Term log_density(double y) const override {
      const double x = y * unit_;
      StripTerms terms(part_count(family_.size()));
      family_.terms(Piece::density, strip_of(&x, 1, law_, 1), family_.frame_at(0, unit_, 1), terms);
      return terms[0][0] > -kInfinity ? term_from(terms[0], family_.size(), kStripRows)
                                      : Term(-kInfinity);
    }

    // Raising the threshold brings probability in at the lower end, and takes it out at the upper.
    std::optional<Term> log_mass_of_parts(const Interval& range, double) const override {
      const int last = family_.size() - 1;
      const auto value_at = [&](double y) {
        return y > law_.back() ? (y - law_.back()) * unit_ : -kInfinity;
      };
      Term mass = part_.log_probability_of({value_at(range.lower), value_at(range.upper)});
      if (!std::isfinite(mass.value)) return mass;
      const auto density_at = [&](double y) {
        return std::isfinite(value_at(y)) ? log_density(y) : Term(-kInfinity);
      };
      const Term lower = density_at(range.lower);
      const Term upper = density_at(range.upper);
      mass.part(slope_part(last)) = exp(lower.value - mass.value) - exp(upper.value - mass.value);
      const Term slope = exp(lower - mass) - exp(upper - mass);
      for (int j = 0; j <= last; ++j) mass.part(curvature_part(last, j)) = slope.slope(j);
      return mass;
    }

   private:
    const Shifted& family_;
    Values law_;
    double unit_;
    Frame own_;
    RowLaw part_;
  };

  std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const override {
    return std::make_unique<Law>(*this, law, frame);
  }

  Frame base_frame(const Frame& frame) const override {
    return base_.axis() == Axis::log ? base_.frame_at(frame.unit, 1, 1)
                                     : base_.frame_at(0, frame.unit, 1);
  }

  double distance_of(const StripRows& rows, const Frame& frame, std::size_t i) const {
    return standardise(frame, rows.x[i]) - rows.coordinates[base_.size()][i];
  }
  bool is_inside(double distance) const {
    return distance > 0 || (distance == 0 && base_.axis() != Axis::log);
  }

  StripRows base_rows(const StripRows& rows, const Frame& frame) const override {
    StripRows own = of_base(rows);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const double distance = distance_of(rows, frame, i);
      own.x[i] = (is_inside(distance) ? distance : 1) * frame.unit;
    }
    pad(own);
    return own;
  }
};

}  // namespace

std::unique_ptr<Family> shifted(const Family& base) {
  const bool positive = base.support == Support::positive || base.support == Support::nonnegative;
  if (!positive || std::isfinite(base.ends.lower) || std::isfinite(base.ends.upper) ||
      base.has_atom || base.share_of != ShareOf::nothing || base.components > 1)
    throw bad_input("only one continuous `family` that starts at 0 can be shifted, and " +
                    base.name + " is not that.\nUse one such as \"weibull\" or \"lnorm\".");
  return std::make_unique<Shifted>(base);
}

}  // namespace fisherlik

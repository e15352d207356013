#include "built/with_atom.h"

#include <algorithm>

#include "base/refusal.h"
#include "family/member.h"

namespace fisherlik {
namespace {

// log(share + (1 - share) exp(rest)), which keeps its digits near 0 and at a share of 0.
template <class T>
T log_with_share(const T& share, const T& rest) {
  if (rest.value == -kInfinity) return log(share);
  const T loss = (1.0 - share) * expm1(rest);
  if (loss.value > -0.5) return log1p(loss);
  // The slope in a share of 0 is beyond any use long before it overflows.
  if (share.value == 0 && rest.value < -300) return rest + share * exp(300.0);
  const double size = larger(rest.value, larger(log(share.value), -300));
  return log(share * exp(-size) + (1.0 - share) * exp(rest - size)) + size;
}

class AtomLaw : public Distribution {
 public:
  // With `above_zero`, the rest is the part given that it is not 0.
  AtomLaw(Part part, Term share, double place, bool above_zero)
      : part_(std::move(part)),
        share_(std::move(share)),
        place_(place),
        above_zero_(above_zero),
        log_rest_(log1p(-share_)),
        log_seen_(above_zero ? log_complement(part_.log_density(0)) : Term()) {}

  bool discrete() const override { return part_.distribution().discrete(); }
  Bulk bulk() const override {
    Bulk bulk = part_.bulk();
    bulk.has_atom = place_ == kZeroPlace;
    if (place_ == 0) bulk.lowest = 0;
    if (place_ == kInfinity) bulk.highest = kInfinity;
    return bulk;
  }
  std::vector<Bulk> modes() const override {
    std::vector<Bulk> modes = part_.modes();
    if (place_ != 0) return modes;
    for (Bulk& mode : modes) mode.centre = larger(mode.centre, 1);
    modes.push_back({0, kEpsilon});
    return modes;
  }

  Term log_density(double y) const override {
    if (y != place_) return log_rest_ + part_.log_density(y) - log_seen_;
    return log_with_share(share_, above_zero_ ? Term(-kInfinity) : part_.log_density(y));
  }

  std::optional<Term> log_mass_of_parts(const Interval& range, double width) const override {
    const Term rest =
        part_.log_mass({above_zero_ ? larger(range.lower, 0) : range.lower, range.upper}, width) -
        log_seen_;
    return range.lower < place_ && place_ <= range.upper ? log_with_share(share_, rest)
                                                         : log_rest_ + rest;
  }

  Terms log_shares(const Interval& range) const override { return part_.log_shares(range); }

 private:
  Part part_;
  Term share_;
  double place_;
  bool above_zero_;
  Term log_rest_;
  Term log_seen_;
};

class WithAtom final : public Wrapper {
 public:
  WithAtom(const Family& base, ShareOf whose) : Wrapper(base) {
    const bool cured = whose == ShareOf::cured;
    const bool counts = axis() == Axis::count;
    name = (cured                         ? "with_cure("
            : whose == ShareOf::all_zeros ? "zero_hurdle("
                                          : "zero_inflated(") +
           base.name + ")";
    title = cured ? base.title + " cure model"
                  : (whose == ShareOf::all_zeros ? "Zero-hurdle " : "Zero-inflated ") + base.title;
    if (whose == ShareOf::more_zeros && base.name == "pois" && !base.is_built) name = "zipois";
    share_of = cured || counts ? whose : ShareOf::all_zeros;
    above_zero_ = counts && whose == ShareOf::all_zeros;
    has_atom = !cured && !counts;
    if (!cured) ends.lower = smaller(ends.lower, 0);
    // Beside zeros that it has to itself, the share leaves the rest their own likelihood.
    if (!has_atom) peaks = Peaks::several;
    if (peaks == Peaks::concave) peaks = Peaks::one;
    add_parameter(cured ? "cure_prob" : "zero_prob", Role::share);
    if (!above_zero_) cases = {{base.name.c_str(), base.size(), 0}};
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    if (piece != Piece::density && (has_atom || above_zero_))
      return RowBatch::terms(piece, rows, frame, terms);
    Frame own = base_frame(frame);
    own.softness = frame.softness;
    own.truncated = frame.truncated;
    StripRows of_base = base_rows(rows, frame);
    base_batch_.terms(piece, of_base, own, terms);
    if (above_zero_) divide_by_seen(of_base, own, terms);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const bool inside = share_of == ShareOf::cured ? piece == Piece::survival
                                                     : piece == Piece::density && rows.x[i] == 0;
      add_share(rows.coordinates[base_.size()][i], inside, inside && share_of == ShareOf::all_zeros,
                terms, i);
    }
  }

  Term linked_mean(const Terms& row, const Frame& frame) const override {
    const Term& share = row.back();
    if (share_of == ShareOf::cured && share.value > 0) return Term(kInfinity);
    Term mean = base_.linked_mean(of_base(row), base_frame(frame));
    if (share_of == ShareOf::cured || !std::isfinite(mean.value)) return mean;
    Term log_factor = log1p(-share);
    if (above_zero_) {
      const Part part(base_, values_of(of_base(row)), base_frame(frame), frame);
      log_factor = log_factor - log_complement(compose(part.log_density(0), of_base(row)));
    }
    if (mean_link(frame).shape == Link::Shape::log) return mean + log_factor;
    const Term log_mean = log_sigmoid(mean) + log_factor;
    return log_mean - log_complement(log_mean);
  }

  double plain_tail(double x, const Values& values, double trials, Tail tail) const override {
    if (share_of != ShareOf::more_zeros) return kNaN;
    return (1 - values.back()) * base_.plain_tail(x, values, trials, tail) +
           ((x >= 0) == (tail == Tail::lower) ? values.back() : 0);
  }

  double draw(const Values& values, double trials) const override {
    if (draw_uniform() < values.back()) return share_of == ShareOf::cured ? kInfinity : 0;
    return above_zero_ ? Member(base_, {trials, of_base(values)}).draw({0, kInfinity})
                       : base_.draw(of_base(values), trials);
  }

  Values start(const Pilot& data, const Known& known) const override {
    return with_share(start_of(base_, rest_of(data), of_base(known)), data, known);
  }

  std::vector<Values> more_starts(const Pilot& data, const Known& known) const override {
    std::vector<Values> starts = base_.more_starts(rest_of(data), of_base(known));
    for (Values& values : starts) values = with_share(std::move(values), data, known);
    if (has_atom || above_zero_) return starts;
    // Long lives, or zeros, can be put down to the share or to the family's own spread.
    starts.push_back(start_of(base_, data, of_base(known)));
    starts.back().push_back(0.02);
    if (share_of != ShareOf::cured) return starts;
    std::vector<Pilot::Row> early;
    for (const Pilot::Row& row : data.rows()) {
      if (row.x <= data.quantile(0.4)) early.push_back(row);
    }
    starts.push_back(start_of(base_, Pilot(std::move(early)), of_base(known)));
    starts.back().push_back(0.6);
    return starts;
  }

 private:
  std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const override {
    const double place = share_of == ShareOf::cured ? kInfinity : has_atom ? kZeroPlace : 0;
    return std::make_unique<AtomLaw>(Part(base_, of_base(law), base_frame(frame), frame),
                                     Term::variable(law.back(), base_.size()), place, above_zero_);
  }

  StripRows base_rows(const StripRows& rows, const Frame& frame) const override {
    StripRows own = of_base(rows);
    if (has_atom)
      std::replace(own.x, own.x + kStripRows, 0.0, larger(restore(frame, 0), base_.ends.lower));
    return own;
  }

  Pilot rest_of(const Pilot& data) const {
    if (share_of == ShareOf::cured) return data;
    // A count's own zeros are lost among the others, so the ones stand in for some.
    std::vector<Pilot::Row> rows = data.above(0).rows();
    const double ones = data.mean_of([](double x) { return x == 1 ? 1 : 0; }) * data.size();
    if (!has_atom && (ones > 0 || data.max() == 0))
      rows.push_back({0, larger(ones / 2, kSmallestNormal)});
    for (Pilot::Row& row : rows) row.x = has_atom ? row.x : std::ceil(row.x);
    return Pilot(std::move(rows));
  }

  Values with_share(Values values, const Pilot& data, const Known&) const {
    const double zeros = data.mean_of([](double x) { return x == 0 ? 1 : 0; });
    values.push_back(
        share_of == ShareOf::cured
            ? 0.25
            : std::clamp(zeros * (share_of == ShareOf::more_zeros ? 0.8 : 1), 0.01, 0.999));
    return values;
  }

  // Conditions the base's terms on a count above 0.
  void divide_by_seen(StripRows& rows, const Frame& frame, StripTerms& terms) const {
    StripTerms zeros(part_count(base_.size()));
    std::fill_n(rows.x, kStripRows, 0);
    base_batch_.terms(Piece::density, rows, frame, zeros);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const Term seen = log_complement(term_from(zeros[0] + i, base_.size(), kStripRows));
      for (int k = 0; k < zeros.count(); ++k) terms[k][i] -= seen[k];
    }
  }

  // Turns the base's term for one row into this family's. `inside` says that the atom is among the
  // row's values, and `alone` that nothing else is.
  void add_share(double share, bool inside, bool alone, StripTerms& terms, std::size_t i) const {
    const int last = base_.size();
    using Pair = Jet<double, 2>;
    const Pair own = Pair::variable(share, 1);
    const Pair rest = Pair::variable(alone ? -kInfinity : terms[0][i], 0);
    const Pair whole = inside ? log_with_share(own, rest) : rest + log1p(-own);
    const bool vanishes = inside && whole.gradient[0] == 0;
    terms[0][i] = whole.value;
    terms[slope_part(last)][i] = whole.gradient[1];
    terms[curvature_part(last, last)][i] = whole.hessian[2];
    for (int j = last - 1; j >= 0; --j) {
      double& slope = terms[slope_part(j)][i];
      terms[curvature_part(last, j)][i] = vanishes || !inside ? 0 : whole.hessian[1] * slope;
      for (int k = 0; inside && k <= j; ++k) {
        double& curvature = terms[curvature_part(j, k)][i];
        curvature = vanishes ? 0
                             : whole.gradient[0] * curvature +
                                   whole.hessian[0] * slope * terms[slope_part(k)][i];
      }
      slope = vanishes ? 0 : whole.gradient[0] * slope;
    }
  }

  bool above_zero_;
};

}  // namespace

std::unique_ptr<Family> with_atom(const Family& base, ShareOf share_of) {
  const bool cured = share_of == ShareOf::cured;
  const char* fault = nullptr;
  if (base.has_atom || base.share_of != ShareOf::nothing)
    fault = "already gives a share to one value";
  if (base.support == Support::real && !cured) fault = "has values on both sides of 0";
  if (base.support == Support::binary) fault = "already gives 0 any probability";
  if (cured && (base.support == Support::successes || base.support == Support::binary ||
                base.support == Support::unit_interval || base.ends.upper < kInfinity))
    fault = "has a greatest value, so it is no lifetime";
  if (!base.has_regression) fault = "has a support that moves with its parameters";
  if (fault != nullptr)
    throw bad_input("the " + base.name + " `family` " + fault + ".\nUse one such as " +
                    (cured ? "\"weibull\"." : "\"nbinom\" or \"gamma\"."));
  return std::make_unique<WithAtom>(base, share_of);
}

}  // namespace fisherlik

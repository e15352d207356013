// Turns each family's header into a Family object.
#include "family/table.h"

#include "family/family.h"
#include "family/kernels.h"

namespace fisherlik {
namespace {

template <class F>
class DistributionOf final : public Distribution {
 public:
  DistributionOf(const Terms& law, const Frame& frame) : law_(law.data(), frame) {}

  bool discrete() const override { return axis_of(F::kSupport) == Axis::count; }
  Bulk bulk() const override { return law_.bulk(); }
  Term log_density(double y) const override { return law_.log_density(y); }

  std::optional<Term> closed_log_tail([[maybe_unused]] double y,
                                      [[maybe_unused]] Tail tail) const override {
    if constexpr (F::kHasTails) return tail == Tail::lower ? law_.log_cdf(y) : law_.log_survival(y);
    return std::nullopt;
  }

  std::optional<Term> spike_at_zero() const override {
    if constexpr (F::kSpikeAtZero) return law_.zero_mass();
    return std::nullopt;
  }

  Term spread_cost([[maybe_unused]] double spread) const {
    if constexpr (F::Reduction::kKind == ReductionKind::centred) return law_.spread_cost(spread);
    return {};
  }

 private:
  typename F::template Law<Term> law_;
};

template <class F>
class FamilyOf final : public Family {
 public:
  explicit FamilyOf(std::size_t place) {
    name = F::kName;
    title = F::kTitle;
    support = F::kSupport;
    reduction = F::Reduction::kKind;
    closed_form = F::kClosedForm;
    peaks = F::kPeaks;
    peaks_at_clusters = F::kPeaksAtClusters;
    ladder.assign(F::kLadder.begin(), F::kLadder.end());
    parameters.assign(F::kParameters.begin(), F::kParameters.end());
    main = F::kMain;
    main_sign = F::kMainSign;
    rows_have_links = F::kRowsHaveLinks;
    for (int j = 0; j < size(); ++j) {
      coordinate_names.emplace_back(F::kCoordinateNames[j] != nullptr ? F::kCoordinateNames[j]
                                                                      : parameters[j].name);
    }
    portable_kernels_ = kernels_of<F, double>();
    vector_kernels_ = vector_kernels(place);
  }

  Terms to_law(const Terms& links, const Frame& frame) const override {
    return F::to_law(links, frame);
  }
  Terms to_links(const Terms& law, const Frame& frame) const override {
    return F::to_links(law, frame);
  }

  std::unique_ptr<Distribution> distribution_at(const Terms& law,
                                                const Frame& frame) const override {
    return std::make_unique<DistributionOf<F>>(law, frame);
  }

  double law_of_row(Terms& row) const override { return F::law_of_row(row.data()); }
  std::optional<Term> linked_mean(const Terms& row) const override { return F::linked_mean(row); }

  double plain_tail(double x, const Values& values, double trials, Tail tail) const override {
    return F::plain_tail(x, values, trials, tail);
  }

  double draw(const Values& values, double trials) const override {
    return F::draw(values, trials);
  }

  Values start([[maybe_unused]] const Pilot& data,
               [[maybe_unused]] const Known& known) const override {
    if constexpr (F::Reduction::kKind == ReductionKind::none) return F::start(data, known);
    return {kNaN, kNaN, kNaN};
  }

  Values estimate([[maybe_unused]] const Summary& summary,
                  [[maybe_unused]] const Known& known) const override {
    if constexpr (F::Reduction::kKind != ReductionKind::none) return F::estimate(summary, known);
    return {kNaN, kNaN, kNaN};
  }

  Term mean_log_density(const Values& law, const Frame& frame, double centre,
                        double spread) const override {
    const DistributionOf<F> member(variables_at(law), frame);
    return member.log_density(centre) - member.spread_cost(spread / frame.unit);
  }

  double mean_log_jacobian(const Summary& summary, const Frame& frame) const override {
    if constexpr (F::Reduction::kKind == ReductionKind::centred) {
      return F::Reduction::mean_log_jacobian(summary, frame);
    }
    return log_jacobian(frame, summary.origin);
  }

  std::optional<Interval> exact_interval(const ExactQuestion& question) const override {
    return F::exact_interval(question);
  }
};

template <class... F>
std::vector<std::unique_ptr<Family>> build(FamilyList<F...>) {
  std::vector<std::unique_ptr<Family>> families;
  (families.push_back(std::make_unique<FamilyOf<F>>(families.size())), ...);
  return families;
}

}  // namespace

const std::vector<std::unique_ptr<Family>>& all_families() {
  static const auto families = build(AllFamilies{});
  return families;
}

}  // namespace fisherlik

// Turns each family's header into a Family object.
#include "family/table.h"

#include "family/family.h"
#include "family/row_batch.h"

namespace fisherlik {
namespace {

template <class F>
class DistributionOf final : public Distribution {
 public:
  DistributionOf(const Terms& law, const Frame& frame) : law_(own_jets(law).data(), frame) {}

  bool discrete() const override { return axis_of(F::kSupport) == Axis::count; }
  Bulk bulk() const override { return law_.bulk(); }
  bool is_exact_at_zero() const override { return F::kSupport == Support::counts; }
  Term log_density(double y) const override {
    if constexpr (F::kBuild == Build::all) return flat_log_density(y);
    return Term(law_.log_density(y));
  }

  std::optional<Term> closed_log_tail([[maybe_unused]] double y,
                                      [[maybe_unused]] Tail tail) const override {
    if constexpr (F::kHasTails)
      return Term(tail == Tail::lower ? law_.log_cdf(y) : law_.log_survival(y));
    return std::nullopt;
  }

  Term spread_cost([[maybe_unused]] double spread) const {
    if constexpr (F::Reduction::kKind == ReductionKind::centred)
      return Term(law_.spread_cost(spread));
    return {};
  }

 private:
  static constexpr int kSize = F::kParameters.size();
  using Own = Jet<double, kSize>;

  [[gnu::flatten]] Term flat_log_density(double y) const { return Term(law_.log_density(y)); }

  static std::array<Own, kSize> own_jets(const Terms& law) {
    std::array<Own, kSize> jets;
    for (int j = 0; j < kSize; ++j) jets[j] = law[j].fixed<kSize>();
    return jets;
  }

  typename F::template Law<Own> law_;
};

class CompiledBatch final : public RowBatch {
 public:
  CompiledBatch(const Family& family, const Kernels& built) : RowBatch(family), kernels(built) {}

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    const StripKernel kernel =
        piece == Piece::density ? kernels.strip_densities : kernels.strip_survivals;
    if (kernel == nullptr) return RowBatch::terms(piece, rows, frame, terms);
    kernel(rows, frame, terms);
    for (std::size_t i = 0; kernels.leaves_gaps && i < rows.size; ++i) {
      if (std::isnan(terms[0][i])) write_term(piece, rows, i, frame, terms);
    }
  }

  Total total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
              int variables) const override {
    const auto size = static_cast<int>(law.size());
    const bool shorter = variables < size && kernels.log_densities_but_last != nullptr;
    const SumKernel kernel = piece == Piece::cdf        ? kernels.log_cdfs
                             : piece == Piece::survival ? kernels.log_survivals
                             : shorter                  ? kernels.log_densities_but_last
                                                        : kernels.log_densities;
    if (kernel == nullptr) return RowBatch::total(piece, rows, frame, law, variables);
    Values parts(part_count(size));
    const double magnitude = kernel(rows, frame, law.data(), parts.data());
    return {term_from(parts.data(), size), magnitude};
  }

  Kernels kernels;
};

template <class F>
class FamilyOf final : public Family {
 public:
  explicit FamilyOf(std::size_t place) : baseline_(*this, baseline_kernels(place)) {
    name = F::kName;
    title = F::kTitle;
    support = F::kSupport;
    parameters.assign(F::kParameters.begin(), F::kParameters.end());
    main = F::kMain;
    main_sign = F::kMainSign;
    main_moves = F::kMainMoves;
    main_is_parameter = F::kMainIsParameter;
    mean_is_main = !F::kMeanByIntegral && !F::linked_mean(Terms(size()));
    spread = F::kSpread;
    has_atom = F::kHasAtom;
    starts_from_line = !F::kHasAtom;
    singular_at_zero = F::kSingularAtZero;
    first_rung = F::kFirstRung;
    ladder_ends = F::kLadderEnds;
    cases.assign(F::kCases.begin(), F::kCases.end());
    reduction = F::Reduction::kKind;
    closed_form = F::kClosedForm;
    quadratic_in_main = F::kQuadraticInMain;
    has_tails = F::kHasTails;
    has_regression = F::kHasRegression;
    rows_have_links = F::kRowsHaveLinks;
    peaks = F::kPeaks;
    peaks_at_clusters = F::kPeaksAtClusters;
    ladder_on = F::kLadderOn;
    ladder.assign(F::kLadder.begin(), F::kLadder.end());
    if (const Kernels* kernels = avx2_kernels(place)) avx2_.emplace(*this, *kernels);
  }

  const CompiledBatch& batch() const override {
    return avx2_ && avx2_wanted() ? *avx2_ : baseline_;
  }
  const Kernels& kernels() const override { return batch().kernels; }
  double share_of_rows(double coordinate) const override { return F::share_of_rows(coordinate); }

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
  Term linked_mean(const Terms& row, const Frame& frame) const override {
    if (F::kMeanByIntegral) return Family::linked_mean(row, frame);
    return F::linked_mean(row).value_or(row[main] * main_sign) +
           (frame.axis == Axis::logit ? logit(frame.origin) : 0);
  }

  double plain_tail(double x, const Values& values, double trials, Tail tail) const override {
    return F::plain_tail(x, values, trials, tail);
  }

  double draw(const Values& values, double trials) const override {
    return F::draw(values, trials);
  }

  Values start([[maybe_unused]] const Pilot& data,
               [[maybe_unused]] const Known& known) const override {
    if constexpr (F::Reduction::kKind == ReductionKind::none) return F::start(data, known);
    return {};
  }

  Values estimate([[maybe_unused]] const Summary& summary,
                  [[maybe_unused]] const Known& known) const override {
    if constexpr (F::Reduction::kKind != ReductionKind::none) return F::estimate(summary, known);
    return {};
  }

  Term mean_log_density(const Values& law, const Frame& frame, double centre,
                        double scatter) const override {
    const DistributionOf<F> member(variables_at(law), frame);
    return member.log_density(centre) - member.spread_cost(scatter / frame.unit);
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

 private:
  CompiledBatch baseline_;
  std::optional<CompiledBatch> avx2_;
};

template <class... F>
std::vector<std::unique_ptr<Family>> build(FamilyList<F...>) {
  std::vector<std::unique_ptr<Family>> families;
  (families.push_back(std::make_unique<FamilyOf<F>>(families.size())), ...);
  return families;
}

}  // namespace

const std::vector<std::unique_ptr<Family>>& compiled_families() {
  static const auto families = build(AllFamilies{});
  return families;
}

}  // namespace fisherlik

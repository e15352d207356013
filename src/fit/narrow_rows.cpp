#include "fit/narrow_rows.h"

#include "fit/landscape.h"

namespace fisherlik {
namespace {

// A row that is this many times as wide as the narrowest has a thousandth of its say.
constexpr double kWidestWithASay = 30;

struct Narrowness {
  bool is_handful;
  // The log-likelihood, less the gain from as many narrow rows as there are main coefficients.
  // That is nearly what REML takes away.
  double fair_height;
};

Narrowness narrowness_of(const RegressionModel& model, const Evaluation& peak) {
  std::vector<std::pair<double, double>> rows;
  model.for_each_row(model.strips(), peak.point, [&](const Workspace& work, std::size_t i) {
    const RowLaw law = model.response().law_of(model.predictors(), work, i);
    rows.emplace_back(law.distribution().bulk().width, model.response().weight(work.first_row + i));
  });
  std::sort(rows.begin(), rows.end());
  const Index coefficients = model.predictors().main().width();
  auto left = static_cast<double>(coefficients);
  double with_a_say = 0;
  double all = 0;
  double height = peak.value;
  for (const auto& [width, weight] : rows) {
    all += weight;
    if (width < kWidestWithASay * rows.front().first) with_a_say += weight;
    if (left > 0) height += smaller(weight, left) * log(width);
    left -= weight;
  }
  return {is_a_handful(with_a_say / all, all, coefficients), height};
}

}  // namespace

void drop_peaks_on_narrow_rows(const RegressionModel& model, std::vector<Evaluation>& peaks) {
  const Family& family = model.family();
  const Predictor* spread = model.predictors().free_at(family.spread);
  if (peaks.size() < 2 || spread == nullptr || spread->lone || family.axis() == Axis::count ||
      family.components > 1 || model.elsewhere())
    return;
  std::vector<Narrowness> each;
  double to_beat = -kInfinity;
  for (const Evaluation& peak : peaks) {
    each.push_back(narrowness_of(model, peak));
    if (!each.back().is_handful) to_beat = larger(to_beat, each.back().fair_height);
  }
  std::vector<Evaluation> kept;
  for (std::size_t k = 0; k < peaks.size(); ++k) {
    if (!each[k].is_handful || each[k].fair_height > to_beat) kept.push_back(std::move(peaks[k]));
  }
  peaks = std::move(kept);
}

}  // namespace fisherlik

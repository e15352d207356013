#include "data/summary.h"

#include "base/threads.h"

namespace fisherlik {
namespace {

// Counts have the likelihood of two neighbouring whole numbers with the same mean, up to a
// constant, which is kept in `spread`.
template <class LogDensity>
Term mean_log_probability(const Summary& counts, LogDensity log_density) {
  const double share = abs(counts.offset);
  if (share == 0) return log_density(counts.origin);
  const double neighbour = counts.origin + (counts.offset > 0 ? 1 : -1);
  return log_density(counts.origin) * (1 - share) + log_density(neighbour) * share;
}

Summary merge_counts(const Family& family, const std::vector<Summary>& parts, double trials) {
  Summary whole;
  for (const Summary& part : parts) {
    whole.n += part.n;
    whole.total += part.total;
  }
  whole.origin = std::round(whole.total / whole.n);
  for (const Summary& part : parts) {
    whole.offset += part.n * ((part.origin - whole.origin) + part.offset);
  }
  whole.offset /= whole.n;
  // Rounding in a huge total can leave the origin more than a half from the mean.
  const double shift = std::round(whole.offset);
  whole.origin += shift;
  whole.offset -= shift;

  // The constant is the same under any law, and has the least rounding error under the best.
  const Frame frame{Axis::count, 0, 1, trials};
  const double best = family.link(0, frame).from_user(family.estimate(whole, Known{trials})[0]);
  const auto law = family.distribution({std::clamp(best, -100.0, 100.0)}, frame);
  const auto mean_log = [&](const Summary& counts) {
    return mean_log_probability(counts, [&](double y) { return law->log_density(y); }).value;
  };
  whole.spread = mean_log(whole);
  for (const Summary& part : parts)
    whole.spread -= part.n / whole.n * (mean_log(part) - part.spread);
  return whole;
}

Summary merge_extremes(const std::vector<Summary>& parts) {
  Summary whole = parts.front();
  whole.n = 0;
  for (const Summary& part : parts) {
    whole.n += part.n;
    whole.min = smaller(whole.min, part.min);
    whole.max = larger(whole.max, part.max);
  }
  whole.origin = whole.min;
  return whole;
}

Summary merge_centred(const Family& family, const std::vector<Summary>& parts) {
  RowBuffer centres;
  std::vector<double> offsets;
  std::vector<double> spreads;
  for (const Summary& part : parts) {
    centres.add(part.origin, part.n);
    offsets.push_back(part.offset);
    spreads.push_back(part.spread);
  }
  return family.kernels().careful_summary(centres.rows(), offsets.data(), spreads.data());
}

Summary summarise_counts(const Family& family, const Rows& rows, double trials) {
  RowBuffer buffer;
  const Rows table = tabulate(rows, buffer);
  std::vector<Summary> values(table.size);
  for (std::size_t i = 0; i < table.size; ++i) {
    values[i] = {table.weight(i), table.x[i], 0, 0, table.weight(i) * table.x[i]};
  }
  return merge_counts(family, values, trials);
}

Summary summarise_extremes(const Rows& rows) {
  const auto [least, most] = std::minmax_element(rows.x, rows.x + rows.size);
  Summary summary{0, *least, 0, 0, 0, *least, *most};
  for (std::size_t i = 0; i < rows.size; ++i) summary.n += rows.weight(i);
  return summary;
}

bool summarise_quickly(const Family& family, const Kernels& kernels, const Rows& rows,
                       Summary& summary) {
  if (kernels.quick_summary == nullptr || rows.weights != nullptr) return false;
  if (!kernels.quick_summary(rows.x, rows.size, summary)) return false;
  const bool valid = family.support != Support::nonnegative || summary.min >= 0;
  summary.min = 0;
  return valid;
}

Summary summarise_rows(const Family& family, const Kernels& kernels, const Rows& rows,
                       double trials) {
  if (family.reduction == ReductionKind::total) return summarise_counts(family, rows, trials);
  if (family.reduction == ReductionKind::extremes) return summarise_extremes(rows);
  Summary summary;
  if (summarise_quickly(family, kernels, rows, summary)) return summary;
  return kernels.careful_summary(rows, nullptr, nullptr);
}

// None if the block holds a row that is not valid.
std::optional<Summary> summarise_block(const Family& family, const Kernels& kernels,
                                       const Observations& data, std::size_t block) {
  Summary summary;
  if (data.x.reals() != nullptr && !data.weights.present()) {
    const std::size_t first = block * Observations::kBlockRows;
    const Rows raw{data.x.reals() + first, nullptr,
                   std::min(Observations::kBlockRows, data.size - first)};
    if (summarise_quickly(family, kernels, raw, summary)) return summary;
  }
  RowBuffer buffer;
  const std::optional<Rows> rows = data.read(block, buffer);
  if (!rows) return std::nullopt;
  if (rows->size == 0) return Summary{};
  return summarise_rows(family, kernels, *rows, data.trials);
}

}  // namespace

Summary summarise(const Family& family, const Observations& observations) {
  const Kernels& kernels = family.kernels();
  std::vector<std::optional<Summary>> blocks(observations.blocks());
  for_each_block(blocks.size(), 4, [&](std::size_t block) {
    blocks[block] = summarise_block(family, kernels, observations, block);
  });
  std::vector<Summary> parts;
  double n = 0;
  for (const std::optional<Summary>& block : blocks) {
    if (!block) observations.refuse_first_bad_row();
    if (block->n > 0) parts.push_back(*block);
    n += block->n;
  }
  check_sample_size(n, observations);
  return parts.empty() ? Summary{} : merge(family, parts, observations.trials);
}

Values start_of(const Family& family, const Pilot& pilot, const Known& known) {
  if (family.reduction == ReductionKind::none) return family.start(pilot, known);
  RowBuffer buffer;
  for (const Pilot::Row& row : pilot.rows()) buffer.add(row.x, row.weight);
  return family.estimate(summarise_rows(family, family.kernels(), buffer.rows(), known.trials),
                         known);
}

Summary merge(const Family& family, const std::vector<Summary>& parts, double trials) {
  if (parts.size() == 1) return parts.front();
  if (family.reduction == ReductionKind::total) return merge_counts(family, parts, trials);
  if (family.reduction == ReductionKind::extremes) return merge_extremes(parts);
  return merge_centred(family, parts);
}

Total SummaryEvidence::log_likelihood(const Values& law) const {
  const double n = summary_.n;
  if (family_.reduction == ReductionKind::total) {
    const Term mean = mean_log_probability(
        summary_, [&](double y) { return family_.mean_log_density(law, frame_, y, 0); });
    return {mean * n, n * abs(mean.value)};
  }
  const double centre = standardise(frame_, summary_.origin) + summary_.offset / frame_.unit;
  const Term mean = family_.mean_log_density(law, frame_, centre, summary_.spread);
  return {mean * n, n * (abs(mean.value) + 1)};
}

double SummaryEvidence::constant() const {
  return summary_.n * (family_.reduction == ReductionKind::total
                           ? -summary_.spread
                           : family_.mean_log_jacobian(summary_, frame_));
}

Term SummaryEvidence::expected_information(const Values& law) const {
  return score_variance(*family_.distribution(law, frame_), {-kInfinity, kInfinity}) * summary_.n;
}

}  // namespace fisherlik

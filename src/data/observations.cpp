#include "data/observations.h"

namespace fisherlik {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kLeast = std::numeric_limits<double>::denorm_min();

Interval range_of_support(Support support, double trials) {
  switch (support) {
    case Support::real:
      return {-kLargest, kLargest};
    case Support::nonnegative:
      return {0, kLargest};
    case Support::positive:
      return {kLeast, kLargest};
    case Support::unit_interval:
      return {kLeast, 1 - kEpsilon / 2};
    case Support::counts:
      return {0, 0x1p53};
    default:
      return {0, trials};
  }
}

bool is_whole(double x) { return x == static_cast<double>(static_cast<std::int64_t>(x)); }

bool all_within(const double* x, std::size_t size, const Interval& range, bool whole) {
  for (std::size_t i = 0; i < size; ++i) {
    if (!(x[i] >= range.lower && x[i] <= range.upper) || (whole && !is_whole(x[i]))) return false;
  }
  return true;
}

}  // namespace

Interval Observations::exact_range() const {
  const Interval range = range_of_support(support, trials);
  return {has_atom ? 0 : larger(range.lower, ends.lower), smaller(range.upper, ends.upper)};
}

Interval Observations::within_support(Interval range) const {
  if (range.upper < ends.lower || range.lower >= ends.upper) return {kInfinity, -kInfinity};
  if (support == Support::real) return range;
  if (discrete()) range = {std::floor(range.lower), std::floor(range.upper)};
  const double below = discrete() ? -1 : has_atom ? -kLeast : 0;
  const bool bounded =
      support == Support::unit_interval || (discrete() && support != Support::counts);
  const double top = bounded ? trials : kInfinity;
  if (range.upper <= below || range.lower >= top) return {kInfinity, -kInfinity};
  return {range.lower <= below ? -kInfinity : range.lower,
          range.upper >= top ? kInfinity : range.upper};
}

Event Observations::event(std::size_t row) const {
  const double first = x[row];
  const double weight = weights.present() ? weights[row] : 1;
  if (censoring == Censoring::none) return {first, first, -kInfinity, weight};
  const bool wide = censoring == Censoring::interval || censoring == Censoring::counting;
  const double second = x[size + row];
  const double status = wide ? x[2 * size + row] : second;
  if (std::isnan(status)) return {kNaN, kNaN, -kInfinity, weight};
  if (censoring == Censoring::counting)
    return {second, status == 0 ? kInfinity : second, first, weight};
  if (status == 1) return {first, first, -kInfinity, weight};
  if (censoring == Censoring::left || status == 2) return {-kInfinity, first, -kInfinity, weight};
  return {first, status == 0 ? kInfinity : second, -kInfinity, weight};
}

Verdict Observations::judge(const Event& event) const {
  if (event.weight < 0 || event.weight == kInfinity) return Verdict::bad_weight;
  if (event.weight == 0) return Verdict::skip;
  if (std::isnan(event.lower) || std::isnan(event.upper) || std::isnan(event.entry) ||
      std::isnan(event.weight)) {
    return drop_missing ? Verdict::skip : Verdict::missing;
  }
  if (event.exact()) {
    const double value = event.lower;
    if (!all_within(&value, 1, exact_range(), discrete())) return Verdict::outside;
    return value >= least_seen() && value <= truncation.upper ? Verdict::keep : Verdict::unseen;
  }
  const Interval possible = within_support({event.lower, event.upper});
  if (!(possible.lower < possible.upper)) return Verdict::impossible;
  const Interval seen = within_support(
      {larger(event.lower, truncation.lower), smaller(event.upper, truncation.upper)});
  return seen.lower < seen.upper ? Verdict::keep : Verdict::unseen;
}

Interval Observations::window_of(const Event& event) const {
  return within_support({larger(event.entry, truncation.lower), truncation.upper});
}

Interval Observations::range_of(const Event& event) const {
  return within_support({larger(event.lower, larger(event.entry, truncation.lower)),
                         smaller(event.upper, truncation.upper)});
}

std::optional<Rows> Observations::read(std::size_t block, RowBuffer& buffer) const {
  const std::size_t first = block * kBlockRows;
  const std::size_t count = std::min(size - first, kBlockRows);
  const auto as_reals = [&](const Column& column, std::vector<double>& copy) -> const double* {
    if (!column.present()) return nullptr;
    if (column.reals() != nullptr) return column.reals() + first;
    copy.resize(count);
    for (std::size_t i = 0; i < count; ++i) copy[i] = column[first + i];
    return copy.data();
  };
  const Rows raw{as_reals(x, buffer.x), as_reals(weights, buffer.weights), count};
  Interval allowed = exact_range();
  allowed = {larger(allowed.lower, least_seen()), smaller(allowed.upper, truncation.upper)};
  if (all_within(raw.x, count, allowed, discrete() && x.reals() != nullptr) &&
      (raw.weights == nullptr || all_within(raw.weights, count, {kLeast, kLargest}, false))) {
    return raw;
  }

  buffer.x.clear();
  buffer.weights.clear();
  for (std::size_t i = first; i < first + count; ++i) {
    const Event row = event(i);
    const Verdict verdict = judge(row);
    if (verdict == Verdict::keep) buffer.add(row.lower, row.weight);
    if (verdict != Verdict::keep && verdict != Verdict::skip) return std::nullopt;
  }
  return buffer.rows();
}

Rows tabulate(const Rows& rows, RowBuffer& buffer) {
  double least = kInfinity;
  double most = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    least = smaller(rows.x[i], least);
    most = larger(rows.x[i], most);
  }
  if (rows.size == 0 || most - least > 4 * static_cast<double>(rows.size)) return rows;
  std::vector<double> tally(static_cast<std::size_t>(most - least) + 1);
  for (std::size_t i = 0; i < rows.size; ++i) {
    tally[static_cast<std::int64_t>(rows.x[i] - least)] += rows.weight(i);
  }
  buffer.x.clear();
  buffer.weights.clear();
  for (std::size_t k = 0; k < tally.size(); ++k) {
    if (tally[k] == 0) continue;
    buffer.add(least + static_cast<double>(k), tally[k]);
  }
  return buffer.rows();
}

}  // namespace fisherlik

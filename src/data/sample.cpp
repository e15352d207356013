#include "data/sample.h"

#include <tuple>

#include "base/threads.h"

namespace fisherlik {
namespace {

constexpr std::size_t kBlockRows = Observations::kBlockRows;

void merge_brackets(std::vector<Bracket>& brackets) {
  const auto ends = [](const Bracket& bracket) { return std::tie(bracket.lower, bracket.upper); };
  std::sort(brackets.begin(), brackets.end(),
            [&](const Bracket& a, const Bracket& b) { return ends(a) < ends(b); });
  std::size_t kept = 0;
  for (const Bracket& bracket : brackets) {
    if (kept > 0 && ends(brackets[kept - 1]) == ends(bracket)) {
      brackets[kept - 1].weight += bracket.weight;
    } else {
      brackets[kept++] = bracket;
    }
  }
  brackets.resize(kept);
}

void merge_rows(RowBuffer& buffer) {
  const Rows rows = buffer.rows();
  std::vector<Bracket> brackets(rows.size);
  for (std::size_t i = 0; i < rows.size; ++i) brackets[i] = {rows.x[i], 0, rows.weight(i)};
  merge_brackets(brackets);
  buffer = {};
  for (const Bracket& bracket : brackets) buffer.add(bracket.lower, bracket.weight);
}

void widen(Interval& extremes, double lower, double upper) {
  extremes = {smaller(upper, extremes.lower), larger(lower, extremes.upper)};
}

struct BlockFacts {
  bool valid = false;
  bool untouched = false;
  double n = 0;
  Interval extremes{kInfinity, -kInfinity};
  std::optional<RowBuffer> table;
};

BlockFacts facts_of(const Observations& data, std::size_t block) {
  BlockFacts facts;
  RowBuffer buffer;
  std::optional<Rows> rows = data.read(block, buffer);
  if (!rows) return facts;
  facts.valid = true;
  facts.untouched = rows->size > 0 && buffer.x.empty() && buffer.weights.empty();
  if (data.discrete()) {
    RowBuffer table;
    const Rows counted = tabulate(*rows, table);
    if (counted.x != rows->x || rows->size == 0)
      rows = facts.table.emplace(std::move(table)).rows();
  }
  // Two chains, because one would wait on each comparison.
  Interval even = facts.extremes;
  Interval odd = facts.extremes;
  for (std::size_t i = 0; i < rows->size; i += 2) {
    widen(even, rows->x[i], rows->x[i]);
    const double next = rows->x[std::min(i + 1, rows->size - 1)];
    widen(odd, next, next);
  }
  facts.extremes = even;
  widen(facts.extremes, odd.upper, odd.lower);
  facts.n = rows->weights == nullptr ? static_cast<double>(rows->size) : 0;
  for (std::size_t i = 0; rows->weights != nullptr && i < rows->size; ++i)
    facts.n += rows->weights[i];
  return facts;
}

void take_uncensored(Sample& sample, const Observations& data) {
  std::vector<BlockFacts> blocks(data.blocks());
  for_each_block(blocks.size(), 4,
                 [&](std::size_t block) { blocks[block] = facts_of(data, block); });
  std::size_t table_rows = 0;
  for (const BlockFacts& block : blocks) {
    if (!block.valid) data.refuse_first_bad_row();
    sample.n += block.n;
    widen(sample.extremes, block.extremes.upper, block.extremes.lower);
    table_rows += block.table ? block.table->x.size() : data.size + kBlockRows;
  }
  sample.exact_n = sample.n;
  sample.least_entry = data.truncation.lower;
  if (!data.discrete() || table_rows > std::max(data.size / 16, kBlockRows)) {
    sample.in_place = data;
    sample.needs_cleaning = !std::all_of(blocks.begin(), blocks.end(),
                                         [](const BlockFacts& block) { return block.untouched; });
    return;
  }
  for (const BlockFacts& block : blocks) {
    const Rows rows = block.table->rows();
    for (std::size_t i = 0; i < rows.size; ++i) sample.held.add(rows.x[i], rows.weight(i));
  }
  merge_rows(sample.held);
}

// The commonest censored data, split with no branch on the status. False if any row is unusual.
bool take_right_censored(Sample& sample, const Observations& data) {
  const bool plain = data.censoring == Censoring::right && !data.weights.present() &&
                     !data.discrete() && data.support != Support::unit_interval &&
                     std::isinf(data.ends.lower) && std::isinf(data.ends.upper) &&
                     data.x.reals() != nullptr && data.truncation.lower == -kInfinity &&
                     data.truncation.upper == kInfinity;
  if (!plain) return false;
  const double* time = data.x.reals();
  const double* status = time + data.size;
  const double floor = data.support == Support::real ? -kInfinity : 0;
  std::size_t events = 0;
  for (std::size_t i = 0; i < data.size; ++i) {
    if (!(time[i] > floor && time[i] < kInfinity) || status[i] * (status[i] - 1) != 0) return false;
    events += static_cast<std::size_t>(static_cast<int>(status[i]));
  }
  sample.held.x.resize(events);
  sample.censored.above.x.resize(data.size - events);
  std::array<double*, 2> next{sample.censored.above.x.data(), sample.held.x.data()};
  double latest = -kInfinity;
  for (std::size_t i = 0; i < data.size; ++i) {
    *next[static_cast<int>(status[i])]++ = time[i];
    latest = larger(time[i], latest);
  }
  for (const double event : sample.held.x)
    sample.extremes.lower = smaller(event, sample.extremes.lower);
  sample.extremes.upper = latest;
  sample.n = static_cast<double>(data.size);
  sample.exact_n = static_cast<double>(events);
  sample.least_entry = -kInfinity;
  return true;
}

void take_censored(Sample& sample, const Observations& data) {
  // Memory that is reserved but never written costs nothing, and growing would copy.
  for (RowBuffer* buffer :
       {&sample.held, &sample.censored.above, &sample.censored.up_to, &sample.conditions.above}) {
    buffer->x.reserve(data.size);
  }
  for (std::size_t i = 0; i < data.size; ++i) {
    if (i % kBlockRows == kBlockRows - 1) check_interrupt();
    const Event event = data.event(i);
    const Verdict verdict = data.judge(event);
    if (verdict == Verdict::skip) continue;
    if (verdict != Verdict::keep) data.refuse_first_bad_row();
    sample.n += event.weight;
    if (data.censoring == Censoring::counting)
      sample.conditions.add(data.window_of(event), event.weight);
    sample.least_entry = smaller(sample.least_entry, larger(event.entry, data.truncation.lower));
    if (event.exact()) {
      sample.held.add(event.lower, event.weight);
      sample.exact_n += event.weight;
      widen(sample.extremes, event.lower, event.upper);
      continue;
    }
    const Interval range = data.range_of(event);
    sample.censored.add(range, event.weight);
    widen(sample.extremes, range.lower, range.upper);
  }
  if (data.discrete()) merge_rows(sample.held);
}

}  // namespace

void Ranges::add(const Interval& range, double weight) {
  if (range.upper == kInfinity) {
    if (range.lower > -kInfinity) above.add(range.lower, weight);
  } else if (range.lower == -kInfinity) {
    up_to.add(range.upper, weight);
  } else {
    between.push_back({range.lower, range.upper, weight});
  }
}

void Ranges::merge_repeats(bool tails_too) {
  merge_brackets(between);
  if (!tails_too) return;
  merge_rows(above);
  merge_rows(up_to);
}

std::size_t Sample::exact_blocks() const { return block_count(exact_rows(), kBlockRows); }

Rows Sample::exact_block(std::size_t block, RowBuffer& buffer) const {
  if (in_place && needs_cleaning) return in_place->read(block, buffer).value_or(Rows{});
  const Rows all =
      in_place ? Rows{in_place->x.reals(), in_place->weights.reals(), in_place->size} : held.rows();
  const std::size_t first = block * kBlockRows;
  return {all.x + first, all.weights != nullptr ? all.weights + first : nullptr,
          std::min(kBlockRows, all.size - first)};
}

Sample sample_from(const Observations& observations, bool closed_tails) {
  Sample sample;
  if (observations.censoring == Censoring::none) {
    take_uncensored(sample, observations);
  } else if (!take_right_censored(sample, observations)) {
    take_censored(sample, observations);
  }
  check_sample_size(sample.n, observations);
  if (sample.conditions.size() == 0) {
    sample.window = observations.within_support(observations.truncation);
    sample.conditions.add(*sample.window, sample.n);
  }
  sample.censored.merge_repeats(!closed_tails);
  sample.conditions.merge_repeats(!closed_tails);
  return sample;
}

}  // namespace fisherlik

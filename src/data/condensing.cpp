#include "data/condensing.h"

#include <cstdint>
#include <cstring>

#include "base/threads.h"

namespace fisherlik {
namespace {

// A distance's bin is its exponent and the first four bits of its fraction.
constexpr int kBitsWithinBin = 48;
// Bins go no nearer to an extreme than this share of the spread.
constexpr double kLeastFloor = 0x1p-64;
// With more bins than this on a side, they would take longer to clear than to fill.
constexpr std::uint64_t kMostBinsEach = 2048;
// A smooth law puts 2 or 3% in the fullest bin.
constexpr double kCrowdedShare = 0.05;
// Each run of about this many blocks has bins of its own, so threads change no result.
constexpr std::size_t kBlocksInRun = 16;

template <class To, class From>
To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

std::uint64_t key_of(double distance) {
  return same_bits<std::uint64_t>(distance) >> kBitsWithinBin;
}

double start_of_bin(std::uint64_t key) { return same_bits<double>(key << kBitsWithinBin); }

using TwoValues [[gnu::vector_size(16)]] = double;
using TwoWords [[gnu::vector_size(16)]] = std::int64_t;
using TwoKeys [[gnu::vector_size(16)]] = std::uint64_t;

// Of two values: the bin, or -1 for none, and the place in it from -1 to 1.
struct Places {
  TwoWords bin;
  TwoValues within;
};

void add_powers(double u, double weight, GaussRules::Moments& moments) {
  const double square = u * u;
  const auto add = [&](std::size_t power, TwoValues terms) {
    terms += same_bits<TwoValues>(std::array{moments[power], moments[power + 1]});
    std::memcpy(&moments[power], &terms, sizeof terms);
  };
  const TwoValues first{weight, weight * u};
  add(0, first);
  add(2, first * square);
  add(4, first * (square * square));
  add(6, first * square * (square * square));
}

// A value is measured from the nearest of four places: the two extremes, and `spread` beyond the
// middle on either side. Each has a region of bins.
struct BinGrid {
  Interval extremes;
  double middle;
  double spread;
  double floor;  // the least distance that has a bin

  std::uint64_t bins_each() const {
    return key_of(extremes.upper - extremes.lower + spread) - key_of(floor) + 1;
  }

  // With no branch, which would be guessed wrongly half the time.
  Places places_of(TwoValues x) const {
    const TwoValues rise = x - extremes.lower;
    const TwoValues fall = extremes.upper - x;
    const TwoValues outer = fall < rise ? fall : rise;
    const TwoValues inner = same_bits<TwoValues>(same_bits<TwoKeys>(x - middle) << 1 >> 1) + spread;
    const auto central = same_bits<TwoWords>(inner < outer);
    const TwoWords upper =
        (central & same_bits<TwoWords>(x > middle)) | (~central & same_bits<TwoWords>(fall < rise));
    const auto bits = same_bits<TwoKeys>(inner < outer ? inner : outer);
    const auto step = same_bits<TwoWords>(((bits >> kBitsWithinBin) - key_of(floor)) << 2);
    const TwoKeys from_2_to_4 =
        (bits << (64 - kBitsWithinBin) >> 12) | same_bits<std::uint64_t>(2.0);
    return {step | (central & 2) | (upper & 1) | same_bits<TwoWords>(outer < floor),
            same_bits<TwoValues>(from_2_to_4) - 3};
  }

  Binned::Bin bin(std::size_t index, const GaussRules::Moments& moments) const {
    const std::size_t region = index % 4;
    const std::uint64_t key = key_of(floor) + index / 4;
    const double half_width = (start_of_bin(key + 1) - start_of_bin(key)) / 2;
    const double centre = start_of_bin(key) + half_width;
    const std::array origins{extremes.lower, extremes.upper, middle, middle};
    const std::array directions{1.0, -1.0, -1.0, 1.0};
    return {origins[region], directions[region], region < 2 ? centre : centre - spread, half_width,
            GaussRules(moments)};
  }
};

std::optional<BinGrid> grid_for(const Interval& extremes, const Pilot& pilot) {
  BinGrid grid{extremes, pilot.quantile(0.5), pilot.half_spread(), pilot.half_spread()};
  // About one row in 10,000 is then nearer.
  for (const Pilot::Row& row : pilot.rows()) {
    const double distance = smaller(row.x - extremes.lower, extremes.upper - row.x);
    if (distance > 0) grid.floor = smaller(grid.floor, distance / 64);
  }
  grid.floor = larger(grid.floor, grid.spread * kLeastFloor);
  const double range = extremes.upper - extremes.lower;
  if (!(range > 0 && std::isfinite(4 * (range + grid.spread)) &&
        grid.floor > 1e3 * kSmallestNormal) ||
      grid.bins_each() > kMostBinsEach)
    return std::nullopt;
  return grid;
}

struct BinSums {
  std::vector<GaussRules::Moments> moments;
  std::vector<Pilot::Row> kept;
  std::array<double, 2> at_extremes{};

  void keep(double x, double weight, const Interval& extremes) {
    if (x == extremes.lower || x == extremes.upper) {
      at_extremes[x == extremes.lower ? 0 : 1] += weight;
    } else {
      kept.push_back({x, weight});
    }
  }

  // Two short loops overlap their rows far better than one long one would.
  void add(const Rows rows, const BinGrid grid) {
    std::array<Places, kStripRows / 2> places;
    for (std::size_t first = 0; first < rows.size; first += kStripRows) {
      const double* x = rows.x + first;
      const std::size_t size = std::min(kStripRows, rows.size - first);
      for (std::size_t i = 0; i < size; i += 2)
        places[i / 2] = grid.places_of(TwoValues{x[i], x[std::min(i + 1, size - 1)]});
      for (std::size_t i = 0; i < size; ++i) {
        const std::int64_t bin = places[i / 2].bin[i % 2];
        const double u = places[i / 2].within[i % 2];
        const double weight = rows.weight(first + i);
        if (bin < 0) {
          keep(x[i], weight, grid.extremes);
        } else {
          add_powers(u, weight, moments[bin]);
        }
      }
    }
  }

  void add(const BinSums& other) {
    for (std::size_t bin = 0; bin < moments.size(); ++bin) {
      for (std::size_t k = 0; k < moments[bin].size(); ++k)
        moments[bin][k] += other.moments[bin][k];
    }
    kept.insert(kept.end(), other.kept.begin(), other.kept.end());
    for (const int side : {0, 1}) at_extremes[side] += other.at_extremes[side];
  }
};

using BlockReader = std::function<Rows(std::size_t block, RowBuffer& buffer)>;

std::optional<Binned> binned(std::size_t blocks, const BlockReader& read, const BinGrid& grid,
                             std::size_t most_kept) {
  if (blocks == 0) return Binned{};
  std::vector<BinSums> runs(
      std::min({blocks, 2 * block_count(blocks, 2 * kBlocksInRun), std::size_t{256}}));
  for_each_block(runs.size(), 2, [&](std::size_t run) {
    BinSums sums{std::vector<GaussRules::Moments>(4 * grid.bins_each())};
    for (std::size_t block = run * blocks / runs.size();
         block < (run + 1) * blocks / runs.size() && sums.kept.size() <= most_kept; ++block) {
      RowBuffer buffer;
      sums.add(read(block, buffer), grid);
    }
    runs[run] = std::move(sums);
  });
  BinSums& all = runs.front();
  for (std::size_t run = 1; run < runs.size(); ++run) all.add(runs[run]);
  if (all.kept.size() > most_kept) return std::nullopt;

  Binned result{{}, std::move(all.kept)};
  if (all.at_extremes[0] > 0) result.kept.push_back({grid.extremes.lower, all.at_extremes[0]});
  if (all.at_extremes[1] > 0) result.kept.push_back({grid.extremes.upper, all.at_extremes[1]});
  double total = 0;
  for (const Pilot::Row& row : result.kept) total += row.weight;
  for (const GaussRules::Moments& moments : all.moments) total += moments[0];
  for (std::size_t index = 0; index < all.moments.size(); ++index) {
    if (!(all.moments[index][0] > 0)) continue;
    result.bins.push_back(grid.bin(index, all.moments[index]));
    result.heaviest_share = larger(result.heaviest_share, all.moments[index][0] / total);
  }
  return result;
}

// A few rows are cheaper as they are.
std::optional<Binned> binned(const Rows& rows, const BinGrid& grid, std::size_t most_kept) {
  constexpr std::size_t few = 256;
  constexpr std::size_t block_rows = Observations::kBlockRows;
  if (rows.size <= few) {
    Binned whole;
    for (std::size_t i = 0; i < rows.size; ++i) whole.kept.push_back({rows.x[i], rows.weight(i)});
    return whole;
  }
  const auto read = [&](std::size_t block, RowBuffer&) {
    const std::size_t first = block * block_rows;
    return Rows{rows.x + first, rows.weights != nullptr ? rows.weights + first : nullptr,
                std::min(block_rows, rows.size - first)};
  };
  return binned(block_count(rows.size, block_rows), read, grid, most_kept);
}

}  // namespace

RowBuffer Binned::rows(int nodes) const {
  std::vector<Pilot::Row> all = kept;
  for (const Bin& bin : bins) {
    const GaussRules::Rule rule = bin.rules.rule(nodes);
    for (Index k = 0; k < rule.nodes.size(); ++k) {
      const double distance = bin.centre + bin.half_width * rule.nodes[k];
      if (rule.weights[k] > 0)
        all.push_back({bin.origin + bin.direction * distance, rule.weights[k]});
    }
  }
  const Pilot sorted(std::move(all));
  RowBuffer buffer;
  for (const Pilot::Row& row : sorted.rows()) buffer.add(row.x, row.weight);
  return buffer;
}

std::optional<Condensed> Condensed::of(const Sample& sample, const Pilot& pilot,
                                       std::size_t most_rows) {
  std::size_t rows = sample.censored.between.size() + sample.conditions.between.size();
  const std::optional<BinGrid> grid = grid_for(sample.extremes, pilot);
  if (!grid || rows > most_rows) return std::nullopt;
  const auto exact = [&](std::size_t block, RowBuffer& buffer) {
    return sample.exact_block(block, buffer);
  };
  const std::array ends{&sample.censored.above, &sample.censored.up_to, &sample.conditions.above,
                        &sample.conditions.up_to};
  Condensed condensed(sample);
  for (std::size_t k = 0; k < condensed.parts_.size(); ++k) {
    std::optional<Binned> part = k == 0 ? binned(sample.exact_blocks(), exact, *grid, most_rows)
                                        : binned(ends[k - 1]->rows(), *grid, most_rows);
    if (!part) return std::nullopt;
    rows += part->kept.size() + part->bins.size();
    if (rows > most_rows) return std::nullopt;
    condensed.parts_[k] = std::move(*part);
  }
  return condensed;
}

Sample Condensed::sample(int nodes) const {
  return {std::nullopt,
          parts_[0].rows(nodes),
          {parts_[1].rows(nodes), parts_[2].rows(nodes), whole_->censored.between},
          {parts_[3].rows(nodes), parts_[4].rows(nodes), whole_->conditions.between},
          whole_->n,
          whole_->exact_n,
          whole_->extremes,
          whole_->window,
          whole_->least_entry};
}

bool Condensed::is_crowded() const {
  return std::any_of(parts_.begin(), parts_.end(),
                     [](const Binned& part) { return part.heaviest_share > kCrowdedShare; });
}

}  // namespace fisherlik

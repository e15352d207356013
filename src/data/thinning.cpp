#include "data/thinning.h"

namespace fisherlik {
namespace {

// Calls take(row, factor) for about `share` of the rows. Steps are uneven, so that data which
// repeat with a period are not all read at one phase of it.
template <class Take>
void for_some(std::size_t size, double share, Take take) {
  const auto count = std::min(
      size, std::max<std::size_t>(64, static_cast<std::size_t>(share * static_cast<double>(size))));
  const double stride = static_cast<double>(size) / static_cast<double>(count);
  double phase = 0;
  for (std::size_t k = 0; k < count; ++k) {
    phase += phase < 0.381966 ? 0.618034 : -0.381966;
    take(count == size ? k
                       : std::min(size - 1, static_cast<std::size_t>(
                                                (static_cast<double>(k) + phase) * stride)),
         stride);
  }
}

RowBuffer thinned_rows(const RowBuffer& buffer, double share) {
  RowBuffer few;
  const Rows rows = buffer.rows();
  for_some(rows.size, share,
           [&](std::size_t i, double factor) { few.add(rows.x[i], rows.weight(i) * factor); });
  return few;
}

Ranges thinned_ranges(const Ranges& ranges, double share) {
  Ranges few{thinned_rows(ranges.above, share), thinned_rows(ranges.up_to, share), {}};
  for_some(ranges.between.size(), share, [&](std::size_t i, double factor) {
    few.between.push_back(ranges.between[i]);
    few.between.back().weight *= factor;
  });
  return few;
}

}  // namespace

Sample thinned(const Sample& sample, std::size_t rows) {
  const double share = static_cast<double>(rows) / static_cast<double>(sample.rows());
  Sample few{std::nullopt,
             thinned_rows(sample.held, share),
             thinned_ranges(sample.censored, share),
             thinned_ranges(sample.conditions, share),
             sample.n,
             sample.exact_n,
             sample.extremes,
             sample.window};
  if (sample.in_place) {
    for_some(sample.in_place->size, share, [&](std::size_t i, double factor) {
      const Event event = sample.in_place->event(i);
      if (event.weight > 0 && !std::isnan(event.lower))
        few.held.add(event.lower, event.weight * factor);
    });
  }
  if (share < 1 && sample.exact_n == sample.n) {
    const double weight = sample.n / static_cast<double>(sample.rows());
    few.held.add(sample.extremes.lower, weight);
    few.held.add(sample.extremes.upper, weight);
  }
  return few;
}

RowBuffer grouped(const RowBuffer& rows, double share) {
  std::vector<Pilot::Row> unsorted;
  for (std::size_t i = 0; i < rows.x.size(); ++i)
    unsorted.push_back({rows.x[i], rows.rows().weight(i)});
  const Pilot sorted(std::move(unsorted));
  const std::size_t size = rows.x.size();
  const auto longest = static_cast<std::size_t>(share * static_cast<double>(size));
  RowBuffer groups;
  for (std::size_t first = 0; first < size;) {
    const std::size_t length = std::min({longest, first / 16, (size - first) / 16}) | 1U;
    double weight = 0;
    for (std::size_t i = first; i < first + length; ++i) weight += sorted.rows()[i].weight;
    groups.add(sorted.rows()[first + length / 2].x, weight);
    first += length;
  }
  return groups;
}

Pilot pilot_of(const Sample& sample, Support support, std::size_t rows) {
  const Sample few = thinned(sample, rows);
  const Axis axis = axis_of(support);
  std::vector<Pilot::Row> values;
  const auto add = [&](const RowBuffer& buffer, auto representative) {
    const Rows some = buffer.rows();
    for (std::size_t i = 0; i < some.size; ++i)
      values.push_back({representative(some.x[i]), some.weight(i)});
  };
  const auto above = [&](double lower) { return axis == Axis::count ? lower + 1 : lower; };
  const auto up_to = [&](double upper) {
    return axis == Axis::linear ? upper
                                : (axis == Axis::count ? std::floor(upper / 2) : upper * 0.7);
  };
  add(few.held, [](double x) { return x; });
  add(few.censored.above, above);
  add(few.censored.up_to, up_to);
  for (const Bracket& bracket : few.censored.between) {
    const double middle = axis == Axis::log ? sqrt(bracket.lower) * sqrt(bracket.upper)
                                            : bracket.lower / 2 + bracket.upper / 2;
    values.push_back({axis == Axis::count ? std::ceil(middle) : middle, bracket.weight});
  }
  // A few failures beside a multitude of survivors still set the scale.
  double lightest = kInfinity;
  for (const Pilot::Row& row : values) lightest = smaller(row.weight, lightest);
  for (Pilot::Row& row : values)
    row.weight = sample.censored.size() > 0 ? smaller(row.weight, 1e3 * lightest) : row.weight;
  // A start must make room for the extremes, whether or not they were among the few.
  const double trace = lightest * 1e-3;
  if (few.rows() < sample.rows() && sample.extremes.lower < sample.extremes.upper) {
    values.push_back({sample.extremes.lower, trace});
    values.push_back({sample.extremes.upper, trace});
  }
  return Pilot(std::move(values));
}

}  // namespace fisherlik

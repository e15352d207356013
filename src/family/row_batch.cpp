#include "family/row_batch.h"

#include <algorithm>

namespace fisherlik {
namespace {

Term piece_of(const Distribution& law, Piece piece, double y) {
  return piece == Piece::density
             ? law.log_density(y)
             : log_tail(law, y, piece == Piece::cdf ? Tail::lower : Tail::upper);
}

}  // namespace

void pad(StripRows& rows) {
  const std::size_t end = (rows.size + 3) / 4 * 4;
  const auto fill = [&](double* values) { std::fill(values + rows.size, values + end, values[0]); };
  fill(rows.x);
  fill(rows.trials);
  for (int j = 0; j < rows.coordinates.count(); ++j) fill(rows.coordinates[j]);
}

StripRows strip_of(const double* x, std::size_t size, const Values& law, double trials) {
  StripRows rows{StripArrays(static_cast<int>(law.size())), {}, {}, size, true};
  std::copy_n(x, size, rows.x);
  std::fill_n(rows.trials, size, trials);
  for (int j = 0; j < rows.coordinates.count(); ++j) std::fill_n(rows.coordinates[j], size, law[j]);
  pad(rows);
  return rows;
}

void RowBatch::terms(Piece piece, const StripRows& rows, const Frame& frame,
                     StripTerms& terms) const {
  for (std::size_t i = 0; i < rows.size; ++i) write_term(piece, rows, i, frame, terms);
}

void RowBatch::write_term(Piece piece, const StripRows& rows, std::size_t i, Frame frame,
                          StripTerms& terms) const {
  Terms law(family_.size());
  for (int j = 0; j < family_.size(); ++j) law[j] = Term::variable(rows.coordinates[j][i], j);
  if (family_.support == Support::successes) frame.trials = rows.trials[i];
  const double y = standardise(frame, rows.x[i]) - family_.law_of_row(law);
  const Term term = piece_of(*family_.distribution_at(law, frame), piece, y);
  for (int k = 0; k < part_count(family_.size()); ++k) terms[k][i] = term[k];
}

Total RowBatch::total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
                      int) const {
  const auto member = family_.distribution(law, frame);
  Total total;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const double y = standardise(frame, rows.x[i]);
    Term term = piece_of(*member, piece, y);
    if (piece == Piece::density) term.value += varying_log_jacobian(frame, rows.x[i], y);
    total.sum += term * rows.weight(i);
    total.magnitude += abs(term.value) * rows.weight(i);
  }
  return total;
}

Total RowBatch::total_by_strips(const Rows& rows, const Frame& frame, const Values& law) const {
  const int count = part_count(family_.size());
  StripRows strip = strip_of(rows.x, std::min(rows.size, kStripRows), law, frame.trials);
  StripTerms parts(count);
  Values sums(count);
  double magnitude = 0;
  const auto add_sums = family_.kernels().algebra.add_sums;
  for (std::size_t first = 0; first < rows.size; first += kStripRows) {
    std::array<double, kStripRows> weights{};
    strip.size = std::min(kStripRows, rows.size - first);
    std::copy_n(rows.x + first, strip.size, strip.x);
    pad(strip);
    terms(Piece::density, strip, frame, parts);
    for (std::size_t i = 0; i < strip.size; ++i) {
      weights[i] = rows.weight(first + i);
      parts[0][i] += varying_log_jacobian(frame, strip.x[i], standardise(frame, strip.x[i]));
      magnitude += abs(parts[0][i]) * weights[i];
    }
    for (int k = 0; k < count; ++k) std::fill(parts[k] + strip.size, parts[k] + kStripRows, 0);
    add_sums({parts[0], static_cast<std::size_t>(count)}, weights.data(), sums.data());
  }
  return {term_from(sums.data(), family_.size()), magnitude};
}

}  // namespace fisherlik

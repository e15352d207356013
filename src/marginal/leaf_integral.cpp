#include "marginal/leaf_integral.h"

#include "math/term.h"

namespace fisherlik {
namespace {

// The terms of this many tiles are kept for the second look at them. Any more are found again.
constexpr std::size_t kMostKeptTiles = 512;
constexpr int kPowers = 3;

}  // namespace

void Integral::add_moments(const Values& shares, Eigen::Ref<Matrix> scores) {
  const Eigen::Map<const Vector> weights(shares.data(), scores.rows());
  for (Index a = 0; a < scores.cols(); ++a) {
    // A node beyond a wall has no score.
    scores.col(a) = (weights.array() > 0).select(scores.col(a), 0);
    const double mean = scores.col(a).dot(weights);
    gradient[a] += mean;
    scores.col(a).array() -= mean;
    for (Index b = 0; b <= a; ++b)
      hessian(a, b) += scores.col(a).cwiseProduct(scores.col(b)).dot(weights);
  }
}

LeafIntegral::LeafIntegral(const RegressionModel& fixed, const Effects& effects,
                           const Blocks& blocks, const RowLevels& levels)
    : fixed_(fixed),
      effects_(effects),
      blocks_(blocks),
      levels_(levels),
      coordinates_(effects.coordinates()),
      sums_(blocks.places.size()),
      row_(effects.coordinates()) {
  for (Index k = 0; k < fixed.size(); ++k) coordinates_[k] = {k, -1};
  for (int e = 0; e < effects.grouped(); ++e) {
    const Effects::Column& column = effects.columns()[e];
    const EffectTerm& term = effects.terms()[column.term];
    for (Index row = column.within; row < term.width(); ++row)
      coordinates_[term.coordinate(row, column.within)] = {fixed.size() + e + row - column.within,
                                                           e};
  }
  for (std::size_t b = 0; b < coordinates_.size(); ++b) {
    for (std::size_t a = b; a < coordinates_.size(); ++a) {
      const auto [low, high] =
          std::minmax(blocks.places[coordinates_[a].column], blocks.places[coordinates_[b].column]);
      moment_of_pair_.push_back(kPowers * pair_index(high, low) +
                                (coordinates_[a].effect == 0 ? 1 : 0) +
                                (coordinates_[b].effect == 0 ? 1 : 0));
    }
  }
  work_.rows.coordinates.resize(fixed.family().size());
}

StripTerms& LeafIntegral::observe(const Tile& tile, std::size_t slot) {
  const std::vector<Effects::Column>& columns = effects_.columns();
  const double* nodes = line_.places.data() + tile.first_node;
  for (std::size_t i = 0; i < tile.rows; ++i) {
    const auto row = static_cast<Index>(tile.first_row + i);
    std::fill_n(&listed_[i * tile.nodes], tile.nodes, blocks_.rows[row]);
    for (int place = 0; place < work_.rows.coordinates.count(); ++place) {
      double level = levels_.fixed(place, row);
      for (int e = 1; e < effects_.grouped(); ++e)
        level += columns[e].place == place ? levels_.loaded(e, row) * outer_[e] : 0;
      const double slope = columns[0].place == place ? levels_.loaded(0, row) : 0;
      double* out = work_.rows.coordinates[place] + i * tile.nodes;
#pragma omp simd
      for (std::size_t j = 0; j < tile.nodes; ++j) out[j] = level + slope * nodes[j];
    }
  }
  work_.listed_rows = listed_.data();
  work_.rows.size = tile.rows * tile.nodes;
  slot = std::min(slot, kMostKeptTiles);
  if (slot == kept_.size()) kept_.push_back(fixed_.predictors().blank_terms());
  fixed_.terms_at_levels(work_, kept_[slot]);
  return kept_[slot];
}

void LeafIntegral::add_tile(const Tile& tile, const StripTerms& terms) {
  const auto add_row = [&](double* sum, const double* part, double factor) {
#pragma omp simd
    for (std::size_t j = 0; j < tile.nodes; ++j) sum[j] += factor * part[j];
  };
  for (std::size_t i = 0; i < tile.rows; ++i) {
    const double* values = &blocks_.values(0, static_cast<Index>(tile.first_row + i));
    add_row(&line_.weights[tile.first_node], terms[0] + i * tile.nodes, 1);
    for (std::size_t k = 0; k < sums_.size(); ++k)
      add_row(&sums_[k][tile.first_node], terms[slope_part(blocks_.places[k])] + i * tile.nodes,
              values[k]);
  }
}

void LeafIntegral::evaluate(std::size_t first_node) {
  const std::size_t count = line_.places.size();
  for (std::size_t j = first_node; j < count; ++j)
    line_.weights.push_back(-line_.places[j] * line_.places[j] / 2 - kLogRootTwoPi);
  for (Values& sum : sums_) sum.resize(count);
  for (std::size_t node = first_node; node < count; node += kStripRows) {
    const std::size_t nodes = std::min(kStripRows, count - node);
    for (std::size_t row = leaf_.first; row < leaf_.last; row += kStripRows / nodes) {
      tiles_.push_back({row, std::min(kStripRows / nodes, leaf_.last - row), node, nodes});
      add_tile(tiles_.back(), observe(tiles_.back(), tiles_.size() - 1));
    }
  }
}

void LeafIntegral::expect_curvatures() {
  const int places = fixed_.family().size();
  const std::size_t each = static_cast<std::size_t>(kPowers) * pair_index(places, 0);
  curvatures_.assign((leaf_.last - leaf_.first) * each, 0);
  for (std::size_t k = 0; k < tiles_.size(); ++k) {
    const Tile& tile = tiles_[k];
    StripTerms& terms = k < kMostKeptTiles ? kept_[k] : observe(tile, k);
    const double* shares = line_.weights.data() + tile.first_node;
    const double* nodes = line_.places.data() + tile.first_node;
    const bool walled = std::count(shares, shares + tile.nodes, 0) > 0;
    for (std::size_t i = 0; i < tile.rows; ++i) {
      double* out = &curvatures_[(tile.first_row + i - leaf_.first) * each];
      for (int a = 0; a < places; ++a) {
        for (int b = 0; b <= a; ++b, out += kPowers) {
          double* curvature = terms[curvature_part(a, b)] + i * tile.nodes;
          for (std::size_t j = 0; walled && j < tile.nodes; ++j)
            curvature[j] = shares[j] > 0 ? curvature[j] : 0;
          double plain = 0;
          double once = 0;
          double twice = 0;
#pragma omp simd reduction(+ : plain, once, twice)
          for (std::size_t j = 0; j < tile.nodes; ++j) {
            const double part = shares[j] * curvature[j];
            plain += part;
            once += part * nodes[j];
            twice += part * nodes[j] * nodes[j];
          }
          out[0] += plain;
          out[1] += once;
          out[2] += twice;
        }
      }
    }
  }
}

void LeafIntegral::add_curvatures(Matrix& hessian) {
  const std::size_t each = curvatures_.size() / (leaf_.last - leaf_.first);
  for (std::size_t row = leaf_.first; row < leaf_.last; ++row) {
    for (Index a = 0; a < row_.size(); ++a)
      row_[a] = blocks_.values(coordinates_[a].column, static_cast<Index>(row)) *
                outer_factor(coordinates_[a]);
    const double* moments = &curvatures_[(row - leaf_.first) * each];
    const int* moment = moment_of_pair_.data();
    for (Index b = 0; b < row_.size(); ++b) {
      for (Index a = b; a < row_.size(); ++a)
        hessian(a, b) += moments[*moment++] * row_[a] * row_[b];
    }
  }
}

bool LeafIntegral::add(const Blocks::Leaf& leaf, const OuterEffects& outer, const Line::Plan& plan,
                       Integral& total) {
  leaf_ = leaf;
  outer_ = outer;
  tiles_.clear();
  for (Values& sum : sums_) sum.clear();
  if (!line_.integrate(plan, [this](const Values&) { evaluate(line_.weights.size()); }))
    return false;
  total.value += line_.log_integral;
  if (std::isinf(line_.log_integral)) return true;
  total.noise += line_.error + 64 * kEpsilon * abs(line_.log_integral);

  const auto count = static_cast<Index>(line_.places.size());
  scores_.resize(count * coordinates_.size());
  Eigen::Map<Matrix> scores(scores_.data(), count, row_.size());
  for (Index a = 0; a < scores.cols(); ++a) {
    const Coordinate& coordinate = coordinates_[a];
    for (Index j = 0; j < count; ++j)
      scores(j, a) = sums_[coordinate.column][j] *
                     (coordinate.effect == 0 ? line_.places[j] : outer_factor(coordinate));
  }
  total.add_moments(line_.weights, scores);
  expect_curvatures();
  add_curvatures(total.hessian);
  return true;
}

}  // namespace fisherlik

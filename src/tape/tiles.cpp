#include "tape/tiles.h"

#include "base/threads.h"

namespace fisherlik {
namespace {

// Fewer rows fit the cache as they are.
constexpr Slot kRowsWorthTiles = 16 * kTileRows;
// A fixed number, so that the threads change no result.
constexpr std::size_t kPartsOfTiles = 8;
// Each tile repeats the steps that the rows share, which may add this share to the work.
constexpr double kMostRepeated = 0.5;

}  // namespace

std::unique_ptr<Tiles> Tiles::of(const Evaluator& whole, const std::vector<Span>& watched) {
  const Graph& graph = whole.replay().graph();
  if (row_terms_of(graph).size < kRowsWorthTiles) return nullptr;
  std::optional<TileGraph> tile = tile_of(graph, watched);
  if (!tile) return nullptr;
  auto tiles = std::make_unique<Tiles>(graph, std::move(*tile));
  const double cost = tiles->parts_[0]->cost() * static_cast<double>(tiles->count_);
  return cost < (1 + kMostRepeated) * whole.cost() ? std::move(tiles) : nullptr;
}

Tiles::Tiles(const Graph& whole, TileGraph tile)
    : whole_(whole),
      tile_(std::move(tile)),
      terms_(row_terms_of(whole).size),
      count_(block_count(terms_.size(), kTileRows)),
      parts_(kPartsOfTiles) {
  parts_[0] = std::make_unique<Evaluator>(tile_.graph, true);
}

Eigen::Map<const Vector> Tiles::terms() const {
  if (whole_.result().size == 1) return {&total_, 1};
  return {terms_.data(), terms_.size()};
}

Tiles::Sum Tiles::run_part(std::size_t part, const Vector& inputs,
                           const std::optional<Wanted>& wanted) {
  if (!parts_[part]) parts_[part] = std::make_unique<Evaluator>(tile_.graph, true);
  Evaluator& own = *parts_[part];
  const Index size = wanted ? inputs.size() : 0;
  Sum sum{{Vector(), 0, Vector::Zero(size), Matrix::Zero(size, size)}};
  Vector weights = Vector::Ones(kTileRows);
  for (std::size_t k = count_ * part / parts_.size(); k < count_ * (part + 1) / parts_.size();
       ++k) {
    // The last tile reaches back over rows that have been counted.
    const Index first = static_cast<Index>(k) * kTileRows;
    const Index fresh = std::min<Index>(kTileRows, terms_.size() - first);
    const Index start = first + fresh - kTileRows;
    weights.head(kTileRows - fresh).setZero();
    for (const TileGraph::Column& column : tile_.columns)
      own.replay().set_constants({column.in_tile, kTileRows},
                                 whole_.values() + column.in_whole + start);
    own.move_to(inputs, wanted.has_value());
    sum.served = own.replay().flipped() == 0 && own.is_in_range(tile_.watched);
    if (!sum.served) break;
    terms_.segment(first, fresh) = own.replay().terms().tail(fresh);
    if (!wanted) continue;
    own.add_derivatives(*wanted, weights.data(), sum.derivatives);
    sum.losses = std::max(sum.losses, own.losses());
  }
  return sum;
}

void Tiles::need_adjoints() {
  if (inputs_ && !wanted_) replay(Vector(*inputs_), Wanted{Vector::Ones(inputs_->size())});
}

bool Tiles::replay(const Vector& inputs, const std::optional<Wanted>& wanted) {
  const bool has_wanted = !wanted || (wanted_ && wanted_->units == wanted->units &&
                                      wanted_->losses_only == wanted->losses_only);
  if (inputs_ && *inputs_ == inputs && has_wanted) return true;
  inputs_.reset();
  std::vector<Sum> sums(parts_.size());
  for_each_block(sums.size(), 2,
                 [&](std::size_t part) { sums[part] = run_part(part, inputs, wanted); });
  if (!std::all_of(sums.begin(), sums.end(), [](const Sum& sum) { return sum.served; }))
    return false;
  total_ = total_of(terms_.data(), terms_.size());
  sum_ = std::move(sums[0]);
  for (std::size_t part = 1; part < sums.size(); ++part) {
    sum_.derivatives.noise += sums[part].derivatives.noise;
    sum_.derivatives.gradient += sums[part].derivatives.gradient;
    sum_.derivatives.hessian += sums[part].derivatives.hessian;
    sum_.losses = std::max(sum_.losses, sums[part].losses);
  }
  if (whole_.result().size == 1) sum_.derivatives.noise += 2 * kEpsilon * abs(total_);
  inputs_ = inputs;
  wanted_ = wanted;
  return true;
}

}  // namespace fisherlik

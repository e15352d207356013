// The graph of a few rows, where each of many terms depends only on its own row of the data.
#pragma once

#include "tape/graph.h"

namespace fisherlik {

// Few enough that a tile's values, adjoints and slopes stay in the cache.
inline constexpr Slot kTileRows = 512;

struct TileGraph {
  // A column of data, by its first slot in the whole graph and in the tile.
  struct Column {
    Slot in_whole;
    Slot in_tile;
  };

  Graph graph;  // whose result has a term for each row
  std::vector<Column> columns;
  std::vector<Span> watched;
};

// The terms of the result, or of which it is the total.
Span row_terms_of(const Graph& graph);

// None if the rows meet, or do not all do the same. The whole graph's constant nodes must have
// their values.
std::optional<TileGraph> tile_of(const Graph& whole, const std::vector<Span>& watched);

}  // namespace fisherlik

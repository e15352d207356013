// A small sorted stand-in for the data, from which a family makes its start.
#pragma once

#include "math/special.h"

namespace fisherlik {

class Pilot {
 public:
  struct Row {
    double x;
    double weight;
  };

  explicit Pilot(std::vector<Row> rows) : rows_(std::move(rows)) {
    std::sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) { return a.x < b.x; });
    for (const Row& row : rows_) size_ += row.weight;
  }

  const std::vector<Row>& rows() const { return rows_; }
  double size() const { return size_; }
  double min() const { return rows_.front().x; }
  double max() const { return rows_.back().x; }

  double quantile(double probability) const {
    double below = 0;
    for (const Row& row : rows_) {
      below += row.weight;
      if (below >= probability * size_) return row.x;
    }
    return max();
  }

  template <class Function>
  double mean_of(Function function) const {
    double total = 0;
    for (const Row& row : rows_) total += row.weight / size_ * function(row.x);
    return total;
  }

  double mean() const {
    return mean_of([](double x) { return x; });
  }

  double mean_distance(double centre) const {
    return mean_of([centre](double x) { return abs(x - centre); });
  }

  // Half the range of the middle half, or of as much more as it takes to get past the ties.
  double half_spread() const {
    for (const double tail : {0.25, 0.1, 0.02}) {
      const double spread = quantile(1 - tail) / 2 - quantile(tail) / 2;
      if (spread > 0) return spread;
    }
    return max() / 2 - min() / 2;
  }

  // The rows above a value, or one at a half more if there are none.
  Pilot above(double floor) const {
    std::vector<Row> rows;
    for (const Row& row : rows_) {
      if (row.x > floor) rows.push_back(row);
    }
    if (rows.empty()) rows.push_back({floor + 0.5, 1});
    return Pilot(std::move(rows));
  }

  double deviation() const {
    const double centre = mean();
    const double size = mean_distance(centre);
    return size > 0
               ? size * sqrt(mean_of([&](double x) { return std::pow((x - centre) / size, 2); }))
               : 0;
  }

  template <class Function>
  Pilot transformed(Function function) const {
    std::vector<Row> rows = rows_;
    for (Row& row : rows) row.x = function(row.x);
    return Pilot(std::move(rows));
  }

 private:
  std::vector<Row> rows_;
  double size_ = 0;
};

}  // namespace fisherlik

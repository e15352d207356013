// The trapezoid rule along one effect. For a smooth integrand that dies away, its error falls
// exponentially with the number of nodes. So it goes outward until nothing is left, and halves its
// step until every other node gives nearly the same sum.
#pragma once

#include <deque>
#include <functional>

#include "family/definition.h"

namespace fisherlik {

class Line {
 public:
  struct Plan {
    double centre;
    double step;
    // The nodes to begin with, in steps from the centre, and how many to add at a time.
    int first;
    int last;
    int stride;
    double depth;      // nodes this far below the highest log weight are nothing
    double tolerance;  // of the sum over every other node
    std::size_t most_nodes;
  };

  // The nodes, in the order in which they were evaluated.
  Values places;
  // Their log integrands, which `evaluate` appends. When done, their shares of the integral.
  Values weights;
  double log_integral = kNaN;
  double error = 0;

  // evaluate(drops) is for the nodes that have no weight yet, each known to be about `drops` below
  // the highest. False if the integral cannot be had.
  bool integrate(const Plan& plan, const std::function<void(const Values&)>& evaluate);

 private:
  void ask(int index, double drop);
  bool flush(const std::function<void(const Values&)>& evaluate);
  void extend(int way);
  void halve();
  double aliasing();

  Plan plan_{};
  double top_ = 0;
  Values drops_;
  Values scaled_;
  std::vector<int> indices_;  // of each node, in steps from the centre
  std::deque<int> order_;     // of the nodes along the line
};

}  // namespace fisherlik

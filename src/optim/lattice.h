// An objective that is convex between its creases, in the coordinates that those cross, has its
// peaks at vertices where they meet. With a target held, its peaks are on the edges between those.
// So they can be visited one by one, where a climb would find only the nearest. A smooth objective
// may have ridges that run far out along such edges.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "optim/on_creases.h"

namespace fisherlik {

class Lattice {
 public:
  // A spot on a crease may be this far below the ridge that it is near.
  static constexpr double kBelowRidge = 4;

  // The objective must outlive it. A point above `ceiling` is in a corner that is never a fit.
  Lattice(const Objective& objective, Creases creases, Vector centre, double ceiling = kInfinity);

  bool is_sharp() const { return creases_.are_sharp; }

  // Different points, the highest first.
  std::vector<Vector> highest_vertices(std::size_t count);
  // The best points, with their heights, that lie far out along creases.
  const std::vector<Evaluation>& far_spots();
  // Whether a ridge of a smooth objective may be above this height.
  bool has_ridge_above(double height);
  // The highest point at which the targets have their values, if a climb from it may pass `height`.
  std::optional<Vector> higher_at(Held held, double height);

  struct Furthest {
    double value;  // infinite if the height never falls to the cut-off
    Vector point;
  };
  // How far the target can go in `direction`, 1 or -1, while the height stays above `cutoff`. It
  // starts with steps of `width`, and a value past `end` counts as infinite.
  std::optional<Furthest> furthest(const Smooth& target, double direction, double cutoff,
                                   double width, double end);

 private:
  struct Spot {
    Face face;
    Vector point;  // on the face, or where to start on it
    double height = -kInfinity;
    double rough_below = -kInfinity;  // if the height is only known to be below this
  };

  Vector misses_at(const Vector& point) const;
  OnCreases on_face_of(const Spot& spot, const Held& held) const;
  Spot best_on(const Spot& start, const Held& held, double least) const;
  Face face_at_centre() const;
  std::vector<Spot> neighbours(const Spot& spot, const Held& held) const;
  Spot climb_faces(const Held& held) const;
  void add_vertex(const Spot& start, double least);
  void explore(const std::function<double()>& height, std::size_t most);
  std::vector<Spot> vertices_above(double height) const;
  void sweep(const std::vector<Spot>& vertices, Held& held, const double& least,
             const std::function<void(Spot&)>& gain) const;
  double follow(Spot& spot, Held held, double cutoff, double step, double end) const;

  const Objective& objective_;
  Creases creases_;
  Vector centre_;
  double ceiling_;
  std::size_t quick_;  // how many spots take no time that a user would notice
  Face central_;
  std::optional<std::vector<Evaluation>> far_;
  std::set<Face> seen_;
  std::vector<Spot> vertices_;
  std::multimap<double, std::size_t, std::greater<>> unexplored_;  // by height
  double highest_ = -kInfinity;
};

}  // namespace fisherlik

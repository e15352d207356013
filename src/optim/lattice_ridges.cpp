// The ridges of a smooth objective that run far out along a lattice's edges.
#include <deque>

#include "optim/lattice.h"

namespace fisherlik {
namespace {

// A ridge is looked for at these values of each coordinate but the first.
constexpr std::array kFarAlongRidges{-2000.0, -40.0, -8.0, 8.0, 40.0, 2000.0};
// An objective that loses more than this for each term, at the second of those, has no far ridge.
constexpr double kNoRidge = 6;
constexpr std::size_t kLeastFacesClimbed = 100;

class Coordinate : public Smooth {
 public:
  explicit Coordinate(Index k) : k_(k) {}
  Evaluation at(const Vector& point) const override {
    const Index size = point.size();
    return {point, point[k_], Vector::Unit(size, k_), Matrix::Zero(size, size)};
  }

 private:
  Index k_;
};

}  // namespace

// From the central face to ever higher neighbours.
Lattice::Spot Lattice::climb_faces(const Held& held) const {
  const auto spare = static_cast<std::size_t>(centre_.size()) - held.targets.size();
  std::deque<Spot> waiting;
  visit_parts(central_, 0, held.targets.size(), [&](const Face& face) {
    if (face.size() <= spare &&
        face.size() + held.targets.size() >= static_cast<std::size_t>(creases_.normals.rows()) &&
        on_face_of({face, centre_}, held).is_pinned())
      waiting.push_back({face, centre_});
    return waiting.size() < central_.size();
  });
  std::set<Face> tried;
  Spot best;
  for (; !waiting.empty() && tried.size() < std::max(quick_, kLeastFacesClimbed);
       waiting.pop_front()) {
    if (!tried.insert(waiting.front().face).second) continue;
    const Spot spot = best_on(waiting.front(), held, best.height);
    if (spot.height > best.height || tried.size() == 1) {
      best = spot;
      const std::vector<Spot> beside = neighbours(spot, held);
      waiting.insert(waiting.end(), beside.begin(), beside.end());
    }
  }
  return best;
}

const std::vector<Evaluation>& Lattice::far_spots() {
  if (far_) return *far_;
  far_.emplace();
  Vector steep = centre_;
  steep[1] = kFarAlongRidges[1];
  if (!(objective_.value_at(steep) > objective_.value_at(centre_) - kNoRidge * creases_.weight))
    return *far_;
  for (Index k = 1; k < creases_.normals.rows(); ++k) {
    const Coordinate coordinate(k);
    for (const double distance : kFarAlongRidges) {
      const Spot spot = climb_faces({{&coordinate}, Vector::Constant(1, distance)});
      if (std::isfinite(spot.height)) far_->push_back({spot.point, spot.height});
    }
  }
  return *far_;
}

bool Lattice::has_ridge_above(double height) {
  return !creases_.are_sharp &&
         std::any_of(far_spots().begin(), far_spots().end(),
                     [&](const Evaluation& spot) { return spot.value > height - kBelowRidge; });
}

}  // namespace fisherlik

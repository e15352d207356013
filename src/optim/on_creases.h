// An objective where some of its creases meet and some targets have given values. It is smooth
// there.
#pragma once

#include <functional>
#include <vector>

#include "optim/objective.h"

namespace fisherlik {

// Crease i is where the first coordinates, times column i of `normals`, come to `places[i]`.
struct Creases {
  Matrix normals;
  Vector places;
  // If not, the objective is smooth, and they only show where its ridges may run.
  bool are_sharp = true;
  double weight = 0;  // of the terms that they belong to, in all
};

// The creases that a point lies on, in increasing order.
using Face = std::vector<Index>;

// The face itself, and those with up to `most` of its creases from `first` on left out, for as long
// as `visit` gives true.
bool visit_parts(const Face& face, std::size_t first, std::size_t most,
                 const std::function<bool(const Face&)>& visit);

struct Held {
  std::vector<const Smooth*> targets;
  Vector values;
};

// The creases and the targets pin the first coordinates. If they are more, they also pin those
// others that move the targets most. What is left is this objective's point.
class OnCreases : public Objective {
 public:
  // All but `start` must outlive it.
  OnCreases(const Objective& objective, const Creases& creases, const Face& face, const Held& held,
            Vector start);

  const Box& box() const override { return box_; }
  Evaluation at(const Vector& free) const override;

  struct Pinned {
    Vector point;
    std::vector<Evaluation> targets;
    // Column j moves the pinned coordinates off the face's crease j alone. The targets' follow.
    Matrix ways;
  };
  // None if the creases and the targets do not pin it.
  std::optional<Pinned> pinned_at(const Vector& free) const;
  Vector start() const;
  bool is_pinned() const { return pinned_at(start()).has_value(); }

 private:
  double miss_at(const Vector& point) const;

  const Objective& objective_;
  const Creases& creases_;
  const Face& face_;
  const Held& held_;
  Vector start_;
  std::vector<Index> pinned_;
  std::vector<Index> free_;
  Box box_;
};

}  // namespace fisherlik

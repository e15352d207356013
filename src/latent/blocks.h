// Independent blocks of latent variables, as trees of one height, and the log density of each.
#pragma once

#include "latent/joint.h"

namespace fisherlik {

struct LatentBlocks {
  struct Member {
    int variable;  // -1 for one that only makes a branch as long as the others
    int parent;    // its place in the level above
  };

  // From the roots down.
  std::vector<std::vector<Member>> levels;
  // Its terms add up to the joint log density: one for each leaf, which depends on nothing latent
  // but that leaf and what is above it, and a last that depends on nothing latent.
  Graph graph;

  // None if the variables form no low tree, or the terms cannot be told apart.
  static std::optional<LatentBlocks> of(const JointDensity& joint);
};

}  // namespace fisherlik

// The marginal likelihood of independent blocks, by adaptive Gauss-Hermite quadrature. All blocks
// go through their nodes together, so that one replay of the tape serves a node of each.
#pragma once

#include "latent/blocks.h"
#include "latent/far_peaks.h"
#include "latent/latent_mode.h"
#include "math/evaluation.h"
#include "math/hermite.h"

namespace fisherlik {

class LatentQuadrature {
 public:
  explicit LatentQuadrature(LatentBlocks blocks);
  LatentQuadrature(const LatentQuadrature&) = delete;
  LatentQuadrature(LatentQuadrature&&) = delete;
  LatentQuadrature& operator=(const LatentQuadrature&) = delete;
  LatentQuadrature& operator=(LatentQuadrature&&) = delete;
  ~LatentQuadrature() = default;

  // With more nodes until the value settles, or there can be no more.
  Evaluation integrate(const Vector& parameters, const LatentMode& mode);
  // Of that integral: an estimate of its error, and whether a branch of the function went another
  // way at some node.
  double error() const { return error_; }
  bool branched() const { return branched_; }
  // Where the search for the mode should begin again, if some block was higher away from it.
  std::optional<Vector> higher_start(const LatentMode& mode) const;
  // The nodes of each block, and about how many terms they take, at ten slots each.
  double nodes() const;
  double work() const { return nodes() * replay_.graph().slots() / 10; }
  // Adds its derivatives, where the parameters have these slopes. They are moments over the nodes.
  void differentiate(const Vector& units, const LatentMode& mode, Evaluation& integral);

 private:
  const HermiteRule& rule(std::size_t k);
  void find_peaks(const LatentMode& mode);
  // Gives the one variable of each block its value.
  void put(const Eigen::ArrayXd& values, const LatentMode& mode);
  Eigen::ArrayXd log_weights_of(Index member) const;
  Vector with_rule(std::size_t k, const LatentMode& mode);
  void place(std::size_t level, Index node, const LatentMode& mode);
  Vector log_integrals(std::size_t level, std::size_t path, const LatentMode& mode);
  Matrix mean_scores(std::size_t level, std::size_t path, const Vector& weights_above,
                     const Vector& units, const LatentMode& mode, Evaluation& total);
  Matrix leaf_scores(const Vector& weights, const Vector& units, Evaluation& total);
  // Sums the rows of a level's members into their parents'.
  Matrix for_parents(std::size_t level, const Matrix& rows) const;

  std::vector<std::vector<LatentBlocks::Member>> levels_;
  Replay replay_;
  Slopes slopes_;
  // If some blocks of one variable have far peaks: the modes, and then those. Each has its nodes.
  std::vector<BlockPeaks> peaks_;
  std::vector<HermiteRule> rules_;
  std::size_t rule_ = 2;
  std::size_t least_rule_ = 1;
  bool looked_afar_ = false;
  std::size_t in_use_ = 0;
  Vector deviations_;  // from the mode, in the factor's order
  // For each level and each way through the nodes above it: each member's shares of its integral.
  std::vector<std::vector<Matrix>> shares_;
  double error_ = 0;
  bool branched_ = false;
  bool first_leaves_ = false;
};

}  // namespace fisherlik

#include "latent/latent_quadrature.h"

#include "tape/hessian.h"

namespace fisherlik {
namespace {

constexpr std::array kRuleSizes{3,  5,   8,   12,  18,  27,  40,   60,
                                90, 135, 200, 300, 450, 900, 1800, 3600};
constexpr std::size_t kFurthestRule = 12;
// For trees of each height, and then the shares that may be held.
constexpr std::array<int, LatentStructure::kTallestTree> kLargestRule{3600, 135, 40};
constexpr double kMostShares = 1e8;
// Half as many nodes again raise a block's error to at least this power.
constexpr double kGainOfRule = 1.3;
// Times the root of the number of blocks, an error that moves no estimate by a millionth of its
// standard error.
constexpr double kSettledError = 1e-7;
// With so much less than that, the next integral begins with a smaller rule.
constexpr double kAmpleMargin = 1e-4;
constexpr double kMostToLookAfar = 5e7;
constexpr double kWorthFinest = 0.02;
constexpr double kMissedMass = 1e-5;
// In standard deviations. The highest node of a single peak is nearer its mode than this.
constexpr double kBesideMode = 1.8;
constexpr double kMagnified = 3000;
constexpr double kNoShare = 1e-14;

}  // namespace

LatentQuadrature::LatentQuadrature(LatentBlocks blocks)
    : levels_(std::move(blocks.levels)),
      replay_(std::move(blocks.graph), true),
      slopes_(replay_, kParameters, true),
      deviations_(Vector::Zero(replay_.graph().inputs(kLatent).size)),
      shares_(levels_.size()) {}

double LatentQuadrature::nodes() const {
  return std::pow(kRuleSizes[std::min(rule_ + 1, kRuleSizes.size() - 1)], levels_.size());
}

const HermiteRule& LatentQuadrature::rule(std::size_t k) {
  while (rules_.size() <= k) rules_.emplace_back(kRuleSizes[rules_.size()]);
  return rules_[k];
}

// By the Normal law that Laplace's approximation gives each variable, given those above it.
void LatentQuadrature::place(std::size_t level, Index node, const LatentMode& mode) {
  const LatentStructure& structure = mode.joint->structure();
  for (const LatentBlocks::Member& member : levels_[level]) {
    if (member.variable < 0) continue;
    const Index column = structure.places[member.variable];
    deviations_[column] =
        rules_[in_use_].nodes[node] / sqrt(mode.factor.pivot(column)) +
        mode.factor.conditional_shift(column, [&](Index above) { return deviations_[above]; });
  }
  if (level + 1 == levels_.size())
    replay_.set(kLatent, mode.latent + structure.as_written(deviations_));
}

Matrix LatentQuadrature::for_parents(std::size_t level, const Matrix& rows) const {
  Matrix sums = Matrix::Zero(static_cast<Index>(levels_[level - 1].size()), rows.cols());
  for (Index k = 0; k < rows.rows(); ++k) sums.row(levels_[level][k].parent) += rows.row(k);
  return sums;
}

Vector LatentQuadrature::log_integrals(std::size_t level, std::size_t path,
                                       const LatentMode& mode) {
  const HermiteRule& used = rules_[in_use_];
  const auto members = static_cast<Index>(levels_[level].size());
  Matrix shares(members, used.nodes.size());
  for (Index node = 0; node < shares.cols(); ++node) {
    place(level, node, mode);
    if (level + 1 < levels_.size()) {
      shares.col(node) =
          for_parents(level + 1, log_integrals(level + 1, path * shares.cols() + node, mode));
    } else {
      replay_.run(false);
      branched_ = branched_ || replay_.flipped() != 0;
      shares.col(node) = replay_.terms().head(members);
    }
  }
  Vector logs(members);
  for (Index k = 0; k < members; ++k) {
    const int variable = levels_[level][k].variable;
    auto own = shares.row(k).transpose().array();
    // Beyond a wall there is no likelihood.
    own = own.isFinite().select(own + used.log_weights.array(), -kInfinity);
    if (variable < 0) own -= used.nodes.array().square() / 2 + kLogRootTwoPi;
    const double top = larger(own.maxCoeff(), std::numeric_limits<double>::lowest());
    own = (own - top).exp();
    const double sum = own.sum();
    own /= larger(sum, 1);
    logs[k] =
        top + log(sum) -
        (variable < 0 ? 0 : log(mode.factor.pivot(mode.joint->structure().places[variable])) / 2);
  }
  shares_[level].resize(std::max(shares_[level].size(), path + 1));
  shares_[level][path] = std::move(shares);
  return logs;
}

Vector LatentQuadrature::with_rule(std::size_t k, const LatentMode& mode) {
  rule(in_use_ = k);
  return log_integrals(0, 0, mode);
}

Evaluation LatentQuadrature::integrate(const Vector& parameters, const LatentMode& mode) {
  replay_.set(kParameters, parameters);
  branched_ = false;
  const double settled = kSettledError * sqrt(static_cast<double>(levels_[0].size()));
  const auto has_room = [&](std::size_t k) {
    return k < kRuleSizes.size() && kRuleSizes[k] <= kLargestRule[levels_.size() - 1] &&
           std::pow(kRuleSizes[k], levels_.size()) * static_cast<double>(levels_.back().size()) <
               kMostShares;
  };
  Vector logs = with_rule(rule_ - 1, mode);
  for (;; ++rule_) {
    const Vector coarse = std::exchange(logs, with_rule(rule_, mode));
    error_ = (logs - coarse).array().abs().pow(kGainOfRule).sum();
    if (!(error_ > settled) || branched_ || !has_room(rule_ + 1)) break;
    // The finest rules are for an integral that has nearly settled, and not for one that runs away.
    if (rule_ >= kFurthestRule && (logs - coarse).cwiseAbs().maxCoeff() > kWorthFinest) break;
  }
  // Small rules agree with each other if they both miss a far peak. The largest looks for one,
  // once.
  const std::size_t largest = kFurthestRule;
  if (!std::exchange(looked_afar_, true) && rule_ < largest && has_room(largest) &&
      kRuleSizes[largest] * static_cast<double>(replay_.graph().slots()) < kMostToLookAfar) {
    const bool branched = branched_;
    if ((with_rule(largest, mode) - logs).maxCoeff() > kMissedMass + error_ && !branched_)
      least_rule_ = rule_ = largest;
    branched_ = branched;
    if (least_rule_ == largest) return integrate(parameters, mode);
    with_rule(rule_, mode);
  }
  if (error_ > settled) rule_ = std::min(rule_, kFurthestRule);
  if (error_ < kAmpleMargin * settled && rule_ > least_rule_) --rule_;
  // A node is placed only to the last digit of its variable, and the moments magnify that.
  const double placing =
      kMagnified * kEpsilon *
      mode.joint->structure().in_order(mode.latent).cwiseAbs().dot(mode.diagonal.cwiseSqrt());
  return {Vector(),
          logs.sum() + replay_.terms().tail(1)[0],
          {},
          {},
          smaller(error_, 1) + mode.noise + placing};
}

std::optional<Vector> LatentQuadrature::higher_start(const LatentMode& mode) const {
  const HermiteRule& used = rules_[in_use_];
  const Eigen::ArrayXd inverse_weights = (-used.log_weights).array().exp();
  std::optional<Vector> start;
  for (Index k = 0; k < shares_[0][0].rows(); ++k) {
    Index node = 0;
    if (!((shares_[0][0].row(k).transpose().array() * inverse_weights).maxCoeff(&node) > 0) ||
        abs(used.nodes[node]) < kBesideMode)
      continue;
    const int variable = levels_[0][k].variable;
    if (!start) start = mode.latent;
    (*start)[variable] +=
        used.nodes[node] / sqrt(mode.factor.pivot(mode.joint->structure().places[variable]));
  }
  return start;
}

Matrix LatentQuadrature::leaf_scores(const Vector& weights, const Vector& units,
                                     Evaluation& total) {
  // The term that has nothing latent counts once.
  const bool first = std::exchange(first_leaves_, false);
  replay_.pull_back(joined(weights, Vector::Constant(1, first ? 1 : 0)).data());
  slopes_.compute(units, first ? kParameters | kLatent : kLatent);
  add_hessian(slopes_, false, total.hessian);
  const Matrix scores = scores_of(slopes_);
  if (first) total.gradient += scores.bottomRows(1).transpose();
  return scores.topRows(weights.size());
}

// Louis's identity: the mean of the Hessians, and the variance of the scores, by Welford's update.
Matrix LatentQuadrature::mean_scores(std::size_t level, std::size_t path,
                                     const Vector& weights_above, const Vector& units,
                                     const LatentMode& mode, Evaluation& total) {
  const Matrix& shares = shares_[level][path];
  const Vector above = Vector::NullaryExpr(
      shares.rows(), [&](Index k) { return weights_above[levels_[level][k].parent]; });
  Matrix means = Matrix::Zero(shares.rows(), units.size());
  Vector mass = Vector::Constant(shares.rows(), kSmallestNormal);
  for (Index node = 0; node < shares.cols(); ++node) {
    const Vector weights = (above.array() * shares.col(node).array() > kNoShare)
                               .select(above.cwiseProduct(shares.col(node)), 0);
    if (!weights.any()) continue;
    place(level, node, mode);
    Matrix gaps = level + 1 == levels_.size()
                      ? leaf_scores(weights, units, total)
                      : for_parents(level + 1, mean_scores(level + 1, path * shares.cols() + node,
                                                           weights, units, mode, total));
    gaps -= means;
    const Vector before = std::exchange(mass, Vector(mass + weights));
    means += weights.cwiseQuotient(mass).asDiagonal() * gaps;
    gaps = weights.cwiseProduct(before.cwiseQuotient(mass)).cwiseSqrt().asDiagonal() * gaps;
    for (Index j = 0; j < gaps.cols(); ++j) {
      for (Index i = j; i < gaps.cols(); ++i)
        total.hessian(i, j) += dot_of(&gaps(0, i), &gaps(0, j), gaps.rows());
    }
  }
  return means;
}

void LatentQuadrature::differentiate(const Vector& units, const LatentMode& mode,
                                     Evaluation& integral) {
  integral.gradient.setZero(units.size());
  integral.hessian.setZero(units.size(), units.size());
  first_leaves_ = true;
  const Matrix scores = mean_scores(0, 0, Vector::Ones(1), units, mode, integral);
  integral.gradient += scores.colwise().sum().transpose();
  integral.hessian = Matrix(integral.hessian.selfadjointView<Eigen::Lower>());
}

}  // namespace fisherlik

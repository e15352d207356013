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

void LatentQuadrature::put(const Eigen::ArrayXd& values, const LatentMode& mode) {
  Vector latent = mode.latent;
  for (Index k = 0; k < values.size(); ++k) latent[levels_[0][k].variable] = values[k];
  replay_.set(kLatent, latent);
}

void LatentQuadrature::find_peaks(const LatentMode& mode) {
  peaks_.clear();
  if (levels_.size() > 1) return;
  const auto blocks = static_cast<Index>(levels_[0].size());
  // Past a branch, the tape is not the function.
  const auto densities = [&](const Eigen::ArrayXd& values) -> Eigen::ArrayXd {
    put(values, mode);
    replay_.run(false);
    if (replay_.flipped() != 0) return Eigen::ArrayXd::Constant(blocks, kNaN);
    return replay_.terms().head(blocks);
  };
  BlockPeaks modes{Eigen::ArrayXd(blocks), Eigen::ArrayXd(blocks), {}};
  for (Index k = 0; k < blocks; ++k) {
    const int variable = levels_[0][k].variable;
    modes.centres[k] = mode.latent[variable];
    modes.widths[k] = 1 / sqrt(mode.factor.pivot(mode.joint->structure().places[variable]));
  }
  modes.heights = densities(modes.centres);
  peaks_ = far_peaks(densities, modes);
  if (!peaks_.empty()) peaks_.insert(peaks_.begin(), std::move(modes));
}

// In units of the mode's width. Each peak's nodes take the share of the density that its Normal
// curve has among all of them, so that the parts are smooth and add up to the whole.
Eigen::ArrayXd LatentQuadrature::log_weights_of(Index member) const {
  const HermiteRule& used = rules_[in_use_];
  if (peaks_.empty()) return used.log_weights;
  const Index size = used.nodes.size();
  Eigen::ArrayXd logs =
      Eigen::ArrayXd::Constant(size * static_cast<Index>(peaks_.size()), -kInfinity);
  for (Index node = 0; node < logs.size(); ++node) {
    const BlockPeaks& own = peaks_[node / size];
    if (!std::isfinite(own.heights[member])) continue;
    const double x = own.centres[member] + own.widths[member] * used.nodes[node % size];
    double all = 0;
    for (const BlockPeaks& other : peaks_)
      all += exp(other.log_curve(member, x) - own.log_curve(member, x));
    logs[node] =
        used.log_weights[node % size] + log(own.widths[member] / peaks_[0].widths[member] / all);
  }
  return logs;
}

// By the Normal law that Laplace's approximation gives each variable, given those above it.
void LatentQuadrature::place(std::size_t level, Index node, const LatentMode& mode) {
  const Vector& nodes = rules_[in_use_].nodes;
  if (!peaks_.empty()) {
    const BlockPeaks& peak = peaks_[node / nodes.size()];
    return put(peak.centres + peak.widths * nodes[node % nodes.size()], mode);
  }
  const LatentStructure& structure = mode.joint->structure();
  for (const LatentBlocks::Member& member : levels_[level]) {
    if (member.variable < 0) continue;
    const Index column = structure.places[member.variable];
    deviations_[column] =
        nodes[node] / sqrt(mode.factor.pivot(column)) +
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
  Matrix shares(members, used.nodes.size() * std::max<Index>(static_cast<Index>(peaks_.size()), 1));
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
    own = own.isFinite().select(own + log_weights_of(k), -kInfinity);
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
  find_peaks(mode);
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
  // Small rules agree with each other if they both miss a long tail. The largest looks for one,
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
    const int variable = levels_[0][k].variable;
    double highest = peaks_.empty() ? 0 : peaks_[0].heights[k];
    for (const BlockPeaks& peak : peaks_) {
      if (!(peak.heights[k] > highest)) continue;
      highest = peak.heights[k];
      if (!start) start = mode.latent;
      (*start)[variable] = peak.centres[k];
    }
    Index node = 0;
    if ((start && (*start)[variable] != mode.latent[variable]) ||
        !((shares_[0][0].row(k).head(used.nodes.size()).transpose().array() * inverse_weights)
              .maxCoeff(&node) > 0) ||
        abs(used.nodes[node]) < kBesideMode)
      continue;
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

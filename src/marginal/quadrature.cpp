#include "marginal/quadrature.h"

#include "marginal/leaf_integral.h"

namespace fisherlik {
namespace {

// In standard deviations. A Normal integrand then has an error of 1e-17, and one as skew as the log
// of a gamma of shape 5 has 4e-9.
constexpr double kNodeSpacing = 0.7;
constexpr double kAliasing = 1.5e-3;
constexpr double kDepth = 20;
constexpr double kLeastDepth = 3;
// A row's term can turn within one natural step. Such an edge may hold too little of the mass to
// show in the sums, so no step moves a level by more than this share of one.
constexpr double kLevelSpacing = 0.6;
// What a step of fineness does to the spacings, the aliasing and the depth.
constexpr double kFinerSpacing = 0.72;
constexpr double kFinerAliasing = 0.1;
constexpr double kFinerDepth = 3;
// For blocks of one, two and three effects. A logit's spread of 30 needs some 700.
constexpr std::array<std::size_t, Blocks::kMostEffects> kMostNodes{20000, 2000, 400};
constexpr int kNodesAtATime = 32;
// A mixture's rows can suit each component in turn, so its nodes cover this much of the prior.
constexpr double kPriorReach = 6;
// Rows times nodes that are worth handing to a thread, and the most runs that a sum is cut into.
constexpr std::size_t kWorkInRun = 8000;
constexpr std::size_t kMostBlockRuns = 256;

RowLevels levels_at(const LaplaceApproximation& laplace, const Blocks& blocks,
                    const Vector& point) {
  const Predictors& predictors = laplace.fixed().predictors();
  const Effects& effects = laplace.effects();
  const Index rows = blocks.values.cols();
  RowLevels levels{Matrix(predictors.family().size(), rows), Matrix::Zero(effects.grouped(), rows)};
  std::vector<Matrix> loadings;
  for (const EffectTerm& term : effects.terms()) loadings.push_back(term.loadings(point));
  over_strips({blocks.rows.size()}, 0, [&](std::size_t first, std::size_t last) {
    for (auto row = static_cast<Index>(first * kStripRows);
         row < std::min(rows, static_cast<Index>(last * kStripRows)); ++row) {
      const auto values = blocks.values.col(row);
      for (const Predictor& one : predictors.all()) {
        levels.fixed(one.place, row) =
            values.segment(one.first, one.width()).dot(point.segment(one.first, one.width())) +
            one.constant +
            (one.formula.offset != nullptr ? one.formula.offset[blocks.rows[row]] / one.unit : 0);
      }
      for (int e = 0; e < effects.grouped(); ++e) {
        const Effects::Column& column = effects.columns()[e];
        const Matrix& own = loadings[column.term];
        levels.loaded(e, row) = values.segment(predictors.size() + e - column.within, own.rows())
                                    .dot(own.col(column.within));
      }
    }
    return 0;
  });
  return levels;
}

struct Setting {
  const LaplaceApproximation& laplace;
  const Blocks& blocks;
  const Mode& mode;
  RowLevels levels;
  Values natural_steps;  // for each effect of a row
  double spacing;
  double aliasing;
  double depth;
};

class BlockIntegral {
 public:
  explicit BlockIntegral(const Setting& setting)
      : setting_(setting),
        leaves_(setting.blocks.leaves),
        size_(setting.laplace.effects().coordinates()),
        leaf_(setting.laplace.fixed(), setting.laplace.effects(), setting.blocks, setting.levels) {}

  // Over the effect `e` of these leaves and those inside it, where the outer ones have put the
  // integrand `drop` below its highest.
  bool add(int e, std::size_t first, std::size_t last, double drop, Integral& total) {
    if (e > 0) return add_outer(e, first, last, drop, total);
    for (std::size_t k = first; k < last; ++k) {
      if (!leaf_.add(leaves_[k], outer_, plan_for(0, k, k + 1, drop), total)) return false;
    }
    return true;
  }

 private:
  Line::Plan plan_for(int e, std::size_t first, std::size_t last, double drop) const {
    const Blocks::Leaf& leaf = leaves_[first];
    const Mode& mode = setting_.mode;
    const Effects& effects = setting_.laplace.effects();
    const double centre =
        mode.effects[leaf.effects[e]] +
        mode.factor.conditional_shift(leaf.effects[e], [&](Index later) {
          return outer_[std::find(leaf.effects.begin(), leaf.effects.end(), later) -
                        leaf.effects.begin()] -
                 mode.effects[later];
        });
    const double pivot = mode.factor.pivot(leaf.effects[e]);
    const auto largest = [&](int column) {
      return setting_.levels.loaded.row(column)
          .segment(static_cast<Index>(leaf.first),
                   static_cast<Index>(leaves_[last - 1].last - leaf.first))
          .cwiseAbs()
          .maxCoeff();
    };
    // The inner integral rounds off the edges that an outer effect would meet.
    const bool rounded = e > 0 && effects.columns()[e].place == effects.columns()[0].place;
    const double natural = larger(setting_.natural_steps[e], rounded ? largest(0) : 0);
    const double step = setting_.spacing * smaller(kNodeSpacing / sqrt(larger(pivot, 1)),
                                                   kLevelSpacing * natural / largest(e));
    // The moments cancel by as much as the data outweigh the prior.
    const double depth =
        larger(setting_.depth + log(larger(mode.diagonal[leaf.effects[e]], 1)) - drop, kLeastDepth);
    const std::size_t most = kMostNodes[effects.grouped() - 1];
    const auto in_steps = [&](double distance) {
      return static_cast<int>(std::ceil(smaller(distance / step, static_cast<double>(most) / 4)));
    };
    const int reach = e > 0 ? 1 : in_steps(sqrt(2 * depth / larger(pivot, 1)));
    Line::Plan plan{centre,
                    step,
                    -reach,
                    reach,
                    e > 0 ? 1 : kNodesAtATime,
                    depth,
                    setting_.aliasing * exp(drop / 2),
                    most};
    if (setting_.laplace.fixed().family().components > 1) {
      plan.first = -std::max(reach, in_steps(kPriorReach + centre));
      plan.last = std::max(reach, in_steps(kPriorReach - centre));
    }
    return plan;
  }

  bool add_outer(int e, std::size_t first, std::size_t last, double drop, Integral& total) {
    Line line;
    std::vector<Integral> nodes;
    bool found = true;
    const bool settled = line.integrate(plan_for(e, first, last, drop), [&](const Values& drops) {
      for (const double more : drops) {
        outer_[e] = line.places[nodes.size()];
        Integral& node = nodes.emplace_back(size_);
        found = found && add(e - 1, first, last, drop + more, node);
        line.weights.push_back(found ? node.value - outer_[e] * outer_[e] / 2 - kLogRootTwoPi
                                     : kNaN);
        check_interrupt();
      }
    });
    if (!settled || !found) return false;
    total.value += line.log_integral;
    if (std::isinf(line.log_integral)) return true;
    total.noise += line.error;
    Matrix scores(nodes.size(), size_);
    for (std::size_t j = 0; j < nodes.size(); ++j) {
      scores.row(static_cast<Index>(j)) = nodes[j].gradient;
      if (!(line.weights[j] > 0)) continue;
      total.hessian += line.weights[j] * nodes[j].hessian;
      total.noise += line.weights[j] * nodes[j].noise;
    }
    total.add_moments(line.weights, scores);
    return true;
  }

  const Setting& setting_;
  const std::vector<Blocks::Leaf>& leaves_;
  Index size_;
  LeafIntegral leaf_;
  OuterEffects outer_{};
};

}  // namespace

Evaluation by_quadrature(const LaplaceApproximation& laplace, const Blocks& blocks,
                         const Vector& point, const Mode& mode, int fineness, std::size_t stride) {
  const Effects& effects = laplace.effects();
  Setting setting{laplace,
                  blocks,
                  mode,
                  levels_at(laplace, blocks, point),
                  {},
                  std::pow(kFinerSpacing, fineness),
                  kAliasing * std::pow(kFinerAliasing, fineness),
                  kDepth + kFinerDepth * fineness};
  std::size_t work = blocks.rows.size() / stride;
  for (const Effects::Column& column : effects.columns()) {
    setting.natural_steps.push_back(laplace.natural_step(point, column.place));
    work *= static_cast<std::size_t>(kDepth);
  }
  const std::size_t count = block_count(blocks.starts.size() - 1, stride);
  const std::size_t runs =
      std::clamp<std::size_t>(work / kWorkInRun, 1, std::min(count, kMostBlockRuns));
  std::vector<Integral> parts(runs);
  for_each_block(runs, 2, [&](std::size_t run) {
    BlockIntegral integral(setting);
    Integral part(point.size());
    for (std::size_t k = count * run / runs;
         k < count * (run + 1) / runs && std::isfinite(part.value); ++k) {
      if (!integral.add(effects.grouped() - 1, blocks.starts[k * stride],
                        blocks.starts[k * stride + 1], 0, part))
        part.value = kNaN;
    }
    parts[run] = std::move(part);
  });
  for (std::size_t run = 1; run < runs; ++run) parts[0] += parts[run];
  return {point, parts[0].value, std::move(parts[0].gradient),
          parts[0].hessian.selfadjointView<Eigen::Lower>(),
          parts[0].noise + laplace.fixed().response().hidden_noise()};
}

}  // namespace fisherlik

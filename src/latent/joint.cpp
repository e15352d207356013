#include "latent/joint.h"

#include "tape/hessian.h"
#include "tape/rescaling.h"

namespace fisherlik {
namespace {

// In standard deviations of an argument. Differences of second derivatives then have ten digits.
constexpr double kThirdStep = 1e-5;
constexpr unsigned kAllInputs = kParameters | kLatent;

}  // namespace

JointDensity::JointDensity(std::shared_ptr<Tape> tape)
    : tape_(std::move(tape)),
      replay_(rescaled(tape_->graph()), true),
      slopes_(replay_, kLatent, false),
      structure_(slopes_),
      inputs_(replay_.graph().inputs(kParameters).size + replay_.graph().inputs(kLatent).size),
      forward_(Vector::Zero(replay_.graph().slots())),
      seeds_(forward_) {}

std::optional<double> JointDensity::move_to(const Vector& parameters, const Vector& latent) {
  if (replay_.values_of(replay_.graph().inputs(kParameters)) != parameters) changed_ = kAllInputs;
  replay_.set(kParameters, parameters);
  replay_.set(kLatent, latent);
  replay_.run(true);
  return replay_.flipped() != 0 ? std::nullopt : std::optional(replay_.total());
}

double JointDensity::expand() { return replay_.pull_back(); }

Vector JointDensity::curvature() {
  slopes_.compute(Vector::Ones(replay_.graph().inputs(kLatent).size),
                  std::exchange(changed_, kLatent));
  Vector entries = Vector::Zero(structure_.pattern->entries());
  for (const int place : slopes_.nonlinear()) {
    for_each_curvature(slopes_, replay_.graph().nodes()[place], [&](int i, int j, double entry) {
      entries[structure_.position(i, j)] -= entry;
    });
  }
  return entries;
}

void JointDensity::clear_sweeps() {
  replay_.clear(forward_.data());
  replay_.clear(seeds_.data());
}

void JointDensity::push_forward(const Node& node) {
  double* forward = forward_.data();
  replay_.for_each_link(node, kAllInputs, [forward](Slot slot, Slot source, double slope) {
    forward[slot] += strict_times(slope, forward[source]);
  });
}

// The gradient of the result's change, given each slot's, added to that of what is seeded already.
Vector JointDensity::pull_back_bends() {
  const double* adjoints = replay_.adjoints();
  const double* forward = forward_.data();
  double* seeds = seeds_.data();
  for (const int place : replay_.live()) {
    replay_.for_each_bend(replay_.graph().nodes()[place], kAllInputs,
                          [=](Slot slot, Slot a, Slot b, double second, bool same) {
                            const double weight = strict_times(adjoints[slot], second);
                            seeds[a] += strict_times(weight, forward[b]);
                            if (!same) seeds[b] += strict_times(weight, forward[a]);
                          });
  }
  replay_.pass_back(seeds);
  return of_inputs(seeds);
}

Vector JointDensity::bend_along(const Vector& direction) {
  clear_sweeps();
  forward_.segment(1, inputs_) = direction;
  const Index parameters = replay_.graph().inputs(kParameters).size;
  const unsigned moved = direction.head(parameters).any() ? kAllInputs : unsigned{kLatent};
  for (const int place : replay_.live()) {
    const Node& node = replay_.graph().nodes()[place];
    if ((node.variables & moved) != 0) push_forward(node);
  }
  return pull_back_bends();
}

// Adds the node's own part of the trace to each row, and seeds its arguments' slopes.
JointDensity::Covariances JointDensity::spread_through(const Node& node, const Vector& covariance) {
  Covariances covariances(node.size, 6);
  for (int a = 0; a < node.arity; ++a) {
    for (int b = 0; b < node.arity; ++b) {
      if (!replay_.varies(node, a, kLatent) || !replay_.varies(node, b, kLatent)) continue;
      static constexpr double flat = 0;
      const Operand second =
          node.operation->is_curved(a, b) ? replay_.bend(node, a, b) : Operand{&flat, 0};
      for (Slot row = 0; row < node.size; ++row) {
        // A factor of 0 leaves the row with no inputs, and the pattern with no such pair.
        const bool idle = slopes_.row(node.first + row).size == 0;
        const Slopes::Row one = slopes_.row(node.arguments[a][row]);
        const Slopes::Row other = slopes_.row(node.arguments[b][row]);
        const double weight = strict_times(replay_.adjoints()[node.first + row], second[row]);
        double* seeds = slope_seeds_of(one);
        double sum = 0;
        for (int i = 0; i < one.size && !idle; ++i) {
          double spread = 0;
          for (int j = 0; j < other.size; ++j)
            spread += covariance[structure_.position(one.inputs[i], other.inputs[j])] * other[j];
          seeds[i] += 2 * strict_times(weight, spread);
          sum += one[i] * spread;
        }
        covariances(row, pair_index(std::max(a, b), std::min(a, b))) = sum;
        forward_[node.first + row] += strict_times(second[row], sum);
      }
    }
  }
  return covariances;
}

// By central differences of the exact second derivatives, along each argument that is latent.
void JointDensity::add_third_derivatives(const Node& node, const Covariances& covariances) {
  const auto pair = [](int a, int b) { return pair_index(std::max(a, b), std::min(a, b)); };
  Vector values(node.size);
  std::array<Vector, 2> moved;
  std::array<Covariances, 2> seconds{Covariances(node.size, 6), Covariances(node.size, 6)};
  for (int b = 0; b < node.arity; ++b) {
    if (!replay_.varies(node, b, kLatent)) continue;
    for (int side = 0; side < 2; ++side) {
      Run run = run_of(replay_.graph(), node, values.data());
      moved[side] = Vector::NullaryExpr(node.size, [&](Index row) {
        const double step = kThirdStep * sqrt(covariances(row, pair(b, b)));
        return run.arguments[b][row] + (side == 0 ? step : -step);
      });
      run.arguments[b] = {moved[side].data(), 1};
      for (int k = 0; k < pair_index(node.arity, 0); ++k)
        run.second[k] = seconds[side].col(k).data();
      node.operation->apply(run, 0, node.size);
    }
    for (int c = 0; c < node.arity; ++c) {
      for (int a = 0; a < node.arity; ++a) {
        if (!replay_.varies(node, a, kLatent) || !replay_.varies(node, c) ||
            !node.operation->is_curved(a, c))
          continue;
        for (Slot row = 0; row < node.size; ++row) {
          const double third = (seconds[0](row, pair(a, c)) - seconds[1](row, pair(a, c))) /
                               (moved[0][row] - moved[1][row]);
          const double seed =
              replay_.adjoints()[node.first + row] * third * covariances(row, pair(a, b));
          if (std::isfinite(seed)) seeds_[node.arguments[c][row]] += seed;
        }
      }
    }
  }
}

// A row's slopes are its sources' times its partial derivatives, which move with their values.
void JointDensity::pass_slope_seeds(const Node& node) {
  replay_.for_each_link<true>(node, kLatent, [this](Slot slot, Slot source, double slope) {
    if (slope == 0) return;
    const Slopes::Row in = slopes_.row(source);
    const Slopes::Row out = slopes_.row(slot);
    double* to = slope_seeds_of(in);
    const double* from = slope_seeds_of(out);
    Slopes::match(in, out, [&](int k, int place) { to[k] += strict_times(slope, from[place]); });
  });
  replay_.for_each_bend(
      node, kAllInputs, [this](Slot slot, Slot a, Slot b, double second, bool same) {
        const Slopes::Row out = slopes_.row(slot);
        const double* from = slope_seeds_of(out);
        const auto pulled = [&](Slot source) {
          const Slopes::Row in = slopes_.row(source);
          double sum = 0;
          Slopes::match(in, out, [&](int k, int place) { sum += from[place] * in[k]; });
          return strict_times(second, sum);
        };
        seeds_[b] += pulled(a);
        if (!same) seeds_[a] += pulled(b);
      });
}

// Each slot's trace(covariance * its Hessian) goes forward. The sweep back is that one's adjoint.
Vector JointDensity::slope_of_trace(const Vector& covariance) {
  clear_sweeps();
  slope_seeds_.setZero(slopes_.numbers().size());
  auto nonlinear = slopes_.nonlinear().begin();
  for (const int place : replay_.live()) {
    const Node& node = replay_.graph().nodes()[place];
    const bool bends = nonlinear != slopes_.nonlinear().end() && *nonlinear == place;
    nonlinear += bends ? 1 : 0;
    if ((node.variables & kLatent) == 0) continue;
    push_forward(node);
    if (!bends || node.kind != Node::Kind::elementwise || node.operation->curved == 0) continue;
    const Covariances covariances = spread_through(node, covariance);
    if (!node.operation->has(Operation::kQuadratic)) add_third_derivatives(node, covariances);
  }
  for (auto place = slopes_.found().rbegin(); place != slopes_.found().rend(); ++place) {
    const Node& node = replay_.graph().nodes()[*place];
    if ((node.variables & kLatent) != 0) pass_slope_seeds(node);
  }
  return pull_back_bends();
}

}  // namespace fisherlik

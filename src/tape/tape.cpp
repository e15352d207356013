#include "tape/tape.h"

#include "base/refusal.h"
#include "tape/hessian.h"
#include "tape/rescaling.h"

namespace fisherlik {
namespace {

// Second derivatives of a ratio go as the cube of such a number.
constexpr double kLeastInRange = 1e-90;
// In nanoseconds.
constexpr double kCostOfNode = 250;
constexpr double kCostOfSlot = 6;
constexpr double kCostOfFamilyRow = 1000;
constexpr double kCostOfHostCall = 1e5;

double cost_of(const Graph& graph, const Node& node) {
  if (node.kind == Node::Kind::hosted) return kCostOfHostCall;
  const bool of_family = node.kind == Node::Kind::elementwise && graph.function_of(node) != nullptr;
  return kCostOfNode + node.size * (of_family                          ? kCostOfFamilyRow
                                    : node.kind == Node::Kind::product ? node.inner()
                                                                       : kCostOfSlot);
}

}  // namespace

Tape::Version::Version(Graph graph, bool with_guards) : replay(std::move(graph), with_guards) {
  if (replay.graph().inputs(kLatent).size == 0) slopes.emplace(replay, kParameters, false);
}

void Tape::Version::move_to(const Vector& inputs, bool with_derivatives) {
  replay.set(kParameters, inputs.head(replay.graph().inputs(kParameters).size));
  replay.set(kLatent, inputs.tail(replay.graph().inputs(kLatent).size));
  replay.run(with_derivatives);
}

Tape::Tape(Graph recorded, double slack) : plain_(std::move(recorded), true), slack_(slack) {
  const Operations& known = operations();
  bool logged = false;
  for (const int place : plain_.replay.live()) {
    const Node& node = graph().nodes()[place];
    cost_ += cost_of(graph(), node);
    if (node.operation != known.log && node.operation != known.divide) continue;
    const Span span = node.arguments[node.arity - 1];
    if (!graph().node_of(span.first).exponential) continue;
    watched_.push_back(span);
    logged = logged || node.operation == known.log;
  }
  if (!logged) watched_.clear();
  if (!plain_.slopes) return;
  cost_ += static_cast<double>(plain_.slopes->numbers().size());
  for (const int place : plain_.slopes->nonlinear()) {
    const Node& node = graph().nodes()[place];
    cost_ += node.size * std::pow(plain_.slopes->row(node.arguments[0].first).size, 2) / 4;
  }
}

bool Tape::is_in_range() const {
  return std::all_of(watched_.begin(), watched_.end(), [this](Span span) {
    const auto sizes = plain_.replay.values_of(span).array().abs();
    return (sizes > kLeastInRange && sizes < 1 / kLeastInRange).all();
  });
}

bool Tape::replay(const Vector& inputs, bool with_derivatives) {
  plain_.move_to(inputs, with_derivatives && !is_rescaled());
  in_use_ = &plain_;
  if (plain_.replay.flipped() != 0) return false;
  if (is_in_range()) return true;
  try {
    if (!rescaled_) rescaled_ = std::make_unique<Version>(rescaled(graph()), false);
  } catch (const Refusal&) {
    // With no room for a copy, R's own arithmetic must do.
    watched_.clear();
    return true;
  }
  in_use_ = rescaled_.get();
  in_use_->move_to(inputs, with_derivatives);
  return true;
}

// A loss that counts against the total, as a density in a difference does, makes no such matrix.
bool Tape::has_losses() {
  Replay& replay = in_use_->replay;
  replay.pull_back();
  bool found = false;
  for (const int place : replay.live()) {
    const Node& node = replay.graph().nodes()[place];
    if (node.operation == nullptr || !node.operation->has(Operation::kLoss) || node.variables == 0)
      continue;
    if ((Eigen::Map<const Vector>(replay.adjoints() + node.first, node.size).array() < 0).any())
      return false;
    found = true;
  }
  return found;
}

Evaluation Tape::differentiate(const Vector& units, bool losses_only) {
  const Index size = units.size();
  Evaluation result{Vector(), total(), Vector::Zero(size), Matrix::Zero(size, size)};
  if (!std::isfinite(result.value) || !in_use_->slopes) return result;
  Slopes& slopes = *in_use_->slopes;
  result.noise = noise();
  result.gradient =
      units.cwiseProduct(Eigen::Map<const Vector>(in_use_->replay.adjoints() + 1, size));
  slopes.compute(units);
  add_hessian(slopes, losses_only, result.hessian);
  result.hessian = Matrix(result.hessian.selfadjointView<Eigen::Lower>());
  return result;
}

Matrix Tape::scores(const Vector& units) {
  in_use_->replay.run(true);
  Slopes slopes(in_use_->replay, kParameters, true);
  slopes.compute(units);
  return scores_of(slopes);
}

Matrix scores_of(const Slopes& slopes) {
  const Graph& graph = slopes.replay().graph();
  Matrix scores = Matrix::Zero(graph.result().size, graph.inputs(slopes.which()).size);
  for (Slot term = 0; term < scores.rows(); ++term) {
    const Slopes::Row row = slopes.row(graph.result()[term]);
    for (int k = 0; k < row.size; ++k) scores(term, row.inputs[k]) = row[k];
  }
  return scores;
}

}  // namespace fisherlik

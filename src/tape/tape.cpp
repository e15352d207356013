#include "tape/tape.h"

#include "base/refusal.h"
#include "tape/rescaling.h"

namespace fisherlik {
namespace {

// What is built of exponentials and is logged or divided by, if any such thing is logged.
std::vector<Span> at_risk_of_underflow(const Replay& replay) {
  const Operations& known = operations();
  const Graph& graph = replay.graph();
  std::vector<Span> spans;
  bool logged = false;
  for (const int place : replay.live()) {
    const Node& node = graph.nodes()[place];
    if (node.operation != known.log && node.operation != known.divide) continue;
    const Span span = node.arguments[node.arity - 1];
    if (!graph.node_of(span.first).exponential) continue;
    spans.push_back(span);
    logged = logged || node.operation == known.log;
  }
  if (!logged) spans.clear();
  return spans;
}

}  // namespace

Tape::Tape(Graph recorded, double slack)
    : plain_(std::move(recorded), true),
      watched_(at_risk_of_underflow(plain_.replay())),
      tiles_(Tiles::of(plain_, watched_)),
      slack_(slack),
      cost_(plain_.cost()) {}

bool Tape::replay(const Vector& inputs, const std::optional<Wanted>& wanted) {
  const bool was_rescaled = is_rescaled();
  in_use_ = &plain_;
  inputs_ = inputs;
  by_tiles_ = tiles_ && tiles_->replay(inputs, wanted);
  if (by_tiles_) return true;
  plain_.move_to(inputs, wanted && !was_rescaled);
  if (plain_.replay().flipped() != 0) return false;
  if (plain_.is_in_range(watched_)) return true;
  try {
    if (!rescaled_) rescaled_ = std::make_unique<Evaluator>(rescaled(graph()), false);
  } catch (const Refusal&) {
    // With no room for a copy, R's own arithmetic must do.
    watched_.clear();
    return true;
  }
  in_use_ = rescaled_.get();
  in_use_->move_to(inputs, wanted.has_value());
  return true;
}

double Tape::noise() {
  if (!by_tiles_) return in_use_->replay().pull_back();
  tiles_->need_adjoints();
  return tiles_->derivatives().noise;
}

bool Tape::has_losses() {
  static_cast<void>(noise());
  return (by_tiles_ ? tiles_->losses() : in_use_->losses()) == Losses::all_count;
}

Evaluation Tape::differentiate(const Wanted& wanted) {
  const Index size = wanted.units.size();
  Evaluation result{Vector(), total(), Vector::Zero(size), Matrix::Zero(size, size)};
  if (!std::isfinite(result.value)) return result;
  if (by_tiles_) {
    tiles_->replay(inputs_, wanted);
    result = tiles_->derivatives();
    result.value = total();
  } else {
    in_use_->add_derivatives(wanted, nullptr, result);
  }
  result.hessian = Matrix(result.hessian.selfadjointView<Eigen::Lower>());
  return result;
}

Matrix Tape::scores(const Vector& units) {
  in_use_->move_to(inputs_, true);
  Slopes slopes(in_use_->replay(), kParameters, true);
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

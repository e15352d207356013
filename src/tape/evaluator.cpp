#include "tape/evaluator.h"

#include "tape/hessian.h"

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

Evaluator::Evaluator(Graph graph, bool with_guards) : replay_(std::move(graph), with_guards) {
  if (replay_.graph().inputs(kLatent).size == 0) slopes_.emplace(replay_, kParameters, false);
}

double Evaluator::cost() const {
  const Graph& graph = replay_.graph();
  double sum = 0;
  for (const int place : replay_.live()) sum += cost_of(graph, graph.nodes()[place]);
  if (!slopes_) return sum;
  sum += static_cast<double>(slopes_->numbers().size());
  for (const int place : slopes_->nonlinear()) {
    const Node& node = graph.nodes()[place];
    const double width = slopes_->row(node.arguments[0].first).size;
    sum += node.size * width * width / 4;
  }
  return sum;
}

void Evaluator::move_to(const Vector& inputs, bool with_derivatives) {
  replay_.set(kParameters, inputs.head(replay_.graph().inputs(kParameters).size));
  replay_.set(kLatent, inputs.tail(replay_.graph().inputs(kLatent).size));
  replay_.run(with_derivatives);
}

bool Evaluator::is_in_range(const std::vector<Span>& watched) const {
  return std::all_of(watched.begin(), watched.end(), [this](Span span) {
    const auto sizes = replay_.values_of(span).array().abs();
    return (sizes > kLeastInRange && sizes < 1 / kLeastInRange).all();
  });
}

void Evaluator::add_derivatives(const Wanted& wanted, const double* weights, Evaluation& sum) {
  if (!slopes_) return;
  sum.noise += replay_.pull_back(weights);
  sum.gradient += wanted.units.cwiseProduct(
      Eigen::Map<const Vector>(replay_.adjoints() + 1, wanted.units.size()));
  slopes_->compute(wanted.units);
  add_hessian(*slopes_, wanted.losses_only, sum.hessian);
}

Losses Evaluator::losses() const {
  Losses found = Losses::none;
  for (const int place : replay_.live()) {
    const Node& node = replay_.graph().nodes()[place];
    if (node.operation == nullptr || !node.operation->has(Operation::kLoss) || node.variables == 0)
      continue;
    if ((Eigen::Map<const Vector>(replay_.adjoints() + node.first, node.size).array() < 0).any())
      return Losses::some_count_against;
    found = Losses::all_count;
  }
  return found;
}

}  // namespace fisherlik

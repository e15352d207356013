#include "tape/tape.h"

#include "base/refusal.h"
#include "base/threads.h"

namespace fisherlik {

Tape::Tape(const Vector& parameters) : parameters_(parameters.size()) {
  for (int j = 0; j < parameters.size(); ++j) {
    Node node{Node::Kind::parameter, 1};
    node.value = {parameters[j]};
    node.slopes = {1};
    node.depends_on = {j};
    add(std::move(node));
  }
}

std::size_t Tape::add(Node node) {
  for (const Node::Source& source : node.sources) {
    if (node.arguments.empty() || node.arguments.back() != source.node)
      node.arguments.push_back(source.node);
  }
  if (node.kind == Node::Kind::gather) {
    std::sort(node.arguments.begin(), node.arguments.end());
    node.arguments.erase(std::unique(node.arguments.begin(), node.arguments.end()),
                         node.arguments.end());
  }
  if (node.operation == nullptr || !node.operation->stepwise) {
    std::vector<int>& all = node.depends_on;
    for (const Node* argument : node.arguments)
      all.insert(all.end(), argument->depends_on.begin(), argument->depends_on.end());
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
  }
  bytes_ += 8.0 * static_cast<double>(node.size * (node.depends_on.size() + 4) + node.data.size());
  if (nodes_.size() >= kMostNodes || bytes_ > kMostBytes)
    throw bad_input("its record would pass the limit of 300,000 operations or 8 GB");
  first_slots_.push_back(slots_);
  slots_ += node.size;
  nodes_.push_back(std::move(node));
  return first_slots_.back();
}

Node::Source Tape::source_of(std::size_t slot) {
  if (slot >= slots_) throw bad_input("it uses a value from outside the call");
  const auto place =
      std::upper_bound(first_slots_.begin(), first_slots_.end(), slot) - first_slots_.begin() - 1;
  return {&nodes_[place], slot - first_slots_[place]};
}

// Only what the node needs is computed, because much of a record is never used.
const std::vector<double>& Tape::value_of(Node& node) {
  std::vector<Node*> pending{&node};
  while (!pending.empty()) {
    Node* next = pending.back();
    const std::size_t before = pending.size();
    if (!next->computed()) {
      std::copy_if(next->arguments.begin(), next->arguments.end(), std::back_inserter(pending),
                   [](const Node* argument) { return !argument->computed(); });
    }
    if (pending.size() > before) continue;
    if (!next->computed()) next->compute_values();
    pending.pop_back();
  }
  return node.value;
}

void Tape::guard(Node& node) {
  node.live = true;
  guards_.emplace_back(&node, value_of(node));
}

void Tape::finish(Node& result) {
  result_ = &result;
  result.live = true;
  mark_needs();
}

void Tape::mark_needs() {
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    if (!node->live) continue;
    const int count =
        node->kind == Node::Kind::elementwise ? static_cast<int>(node->arguments.size()) : 0;
    for (Node* argument : node->arguments) {
      argument->live = true;
      argument->needs_slopes = argument->needs_slopes || (node->needs_slopes && argument->active());
    }
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b <= a; ++b) {
        if (node->curved_in(a, b))
          node->arguments[a]->needs_slopes = node->arguments[b]->needs_slopes = true;
      }
    }
  }
}

bool Tape::replay(const Vector& parameters, const Vector& slopes) {
  bool moved = false;
  for (Index j = 0; j < parameters_; ++j) {
    moved = moved || nodes_[j].value[0] != parameters[j];
    nodes_[j].value[0] = parameters[j];
    nodes_[j].slopes[0] = slopes[j];
  }
  for (Node& node : nodes_) {
    if (node.live && (moved || !node.computed())) node.compute_values();
  }
  check_interrupt();
  return std::all_of(guards_.begin(), guards_.end(),
                     [](const auto& guard) { return guard.first->value == guard.second; });
}

bool Tape::has_losses() const {
  return std::any_of(nodes_.begin(), nodes_.end(), [](const Node& node) {
    return node.live && node.active() && node.operation != nullptr && node.operation->loss;
  });
}

Evaluation Tape::differentiate(bool losses_only) {
  Evaluation result{Vector(), 0, Vector::Zero(parameters_), Matrix::Zero(parameters_, parameters_)};
  result.value = result_->total();
  if (!std::isfinite(result.value) || !result_->active()) return result;

  for (Node& node : nodes_) {
    if (node.live && node.needs_slopes) node.compute_slopes();
    if (node.live && node.active()) node.reset_adjoint(&node == result_ ? 1 : 0);
  }
  for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
    if (!node->live || !node->active()) continue;
    if (node->kind == Node::Kind::parameter) {
      result.gradient[node->depends_on[0]] = node->adjoint[0] * node->slopes[0];
      continue;
    }
    result.noise += 2 * node->pass_back();
    if (!losses_only || (node->operation != nullptr && node->operation->loss))
      node->add_curvature(result.hessian);
  }
  for (Index j = 0; j < parameters_; ++j) {
    for (Index i = 0; i < j; ++i) result.hessian(i, j) = result.hessian(j, i);
  }
  return result;
}

Matrix Tape::scores() {
  Matrix scores = Matrix::Zero(static_cast<Index>(result_->size), parameters_);
  result_->needs_slopes = result_->active();
  mark_needs();
  for (Node& node : nodes_) {
    if (node.live && node.needs_slopes) node.compute_slopes();
  }
  for (const int j : result_->depends_on)
    std::copy_n(result_->slope_in(j), result_->size, scores.col(j).data());
  return scores;
}

}  // namespace fisherlik

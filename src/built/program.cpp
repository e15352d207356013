#include "built/program.h"

#include <algorithm>
#include <utility>

#include "tape/rescaling.h"

namespace fisherlik {
namespace {

// Rows go in runs short enough for this many numbers to hold all their steps.
constexpr std::size_t kMostInWorkspace = 1U << 17U;

// An operation on single numbers. The first steps are x and the parameters.
struct Step {
  const Operation* operation = nullptr;
  std::vector<std::size_t> arguments;
  double datum = 0;  // or the value of a constant
  RowFunction function;
  // A bit for each parameter, and then for x: those that it depends on, and has derivatives in.
  std::uint64_t inputs = 0;
  std::uint64_t variables = 0;
};

struct Path {
  std::vector<Step> steps;
  std::vector<std::pair<std::size_t, double>> guards;
  std::size_t result = 0;
};

// Spells a graph's vectors out as steps.
class Speller {
 public:
  explicit Speller(const Graph& graph) : graph_(graph), places_(graph.slots()) {
    const Span inputs = graph.inputs(kParameters);
    for (Slot j = 0; j < inputs.size; ++j) {
      const std::uint64_t bit = std::uint64_t{1}
                                << static_cast<unsigned>(j == 0 ? inputs.size - 1 : j - 1);
      places_[inputs[j]] = path_.steps.size();
      path_.steps.push_back({nullptr, {}, 0, {}, bit, bit});
    }
  }

  // With only the steps that the result and the guards need.
  Path finished() {
    std::vector<bool> needed(graph_.slots());
    needed[graph_.result().first] = true;
    for (const auto& guard : graph_.guards()) needed[guard.first] = true;
    for (Slot slot = graph_.slots(); slot-- > 0;) {
      if (needed[slot]) for_each_read(slot, [&](Slot source) { needed[source] = true; });
    }
    for (Slot slot = 0; slot < graph_.slots(); ++slot) {
      if (needed[slot] && graph_.node_of(slot).kind != Node::Kind::input)
        places_[slot] = spell(slot);
    }
    for (const auto& [slot, value] : graph_.guards())
      path_.guards.emplace_back(places_[slot], value);
    path_.result = places_[graph_.result().first];
    return std::move(path_);
  }

 private:
  template <class Visit>
  void for_each_read(Slot slot, Visit visit) const {
    const Node& node = graph_.node_of(slot);
    if (node.inputs == 0) return;
    if (node.kind != Node::Kind::elementwise)
      return graph_.for_each_source(node, slot - node.first, visit);
    for (int a = 0; a < node.arity; ++a) visit(node.arguments[a][slot - node.first]);
  }

  std::size_t spell(Slot slot) {
    const Node& node = graph_.node_of(slot);
    if (node.inputs == 0) return appended({nullptr, {}, graph_.values()[slot]});
    std::vector<std::size_t> read;
    for_each_read(slot, [&](Slot source) { read.push_back(places_[source]); });
    if (node.kind == Node::Kind::elementwise) {
      const RowFunction* function = graph_.function_of(node);
      return appended({node.operation, read, graph_.values()[node.datum[slot - node.first]],
                       function != nullptr ? *function : RowFunction()});
    }
    if (read.empty()) return appended({});
    const bool paired = node.kind == Node::Kind::product;
    const auto term = [&](std::size_t k) {
      return paired ? appended({operations().times, {read[k], read[k + 1]}}) : read[k];
    };
    std::size_t whole = term(0);
    for (std::size_t k = paired ? 2 : 1; k < read.size(); k += paired ? 2 : 1)
      whole = appended({node.kind == Node::Kind::greatest ? operations().pmax : operations().plus,
                        {whole, term(k)}});
    return whole;
  }

  std::size_t appended(Step step) {
    for (const std::size_t argument : step.arguments) {
      step.inputs |= path_.steps[argument].inputs;
      if (!step.operation->has(Operation::kStepwise))
        step.variables |= path_.steps[argument].variables;
    }
    path_.steps.push_back(std::move(step));
    return path_.steps.size() - 1;
  }

  const Graph& graph_;
  std::vector<std::size_t> places_;
  Path path_;
};

// Forward derivatives of one path, for a run of rows. Each step has only the parts that it needs.
class PathRun {
 public:
  // Runs have up to `most` rows. A run that is `again` finds the last one's shared steps in place.
  PathRun(const Path& path, const FormulaRows& rows, std::size_t first, std::size_t most,
          bool again)
      : path_(path),
        rows_(rows),
        size_(most),
        parts_(part_count(rows.variables)),
        wanted_((std::uint64_t{1} << static_cast<unsigned>(rows.variables)) - 1) {
    thread_local Values workspace;
    workspace.resize(
        std::max(workspace.size(), (path.steps.size() * parts_ + kScratchArrays) * most));
    numbers_ = workspace.data();
    const std::size_t parameters = rows.links.size();
    for (std::size_t s = 0; s < path.steps.size(); ++s) {
      const Step& step = path.steps[s];
      const bool same = step.inputs == 0 || (rows.one_law && (step.inputs >> parameters) == 0);
      if (same && again) continue;
      const std::size_t count = same ? 1 : std::min(most, rows.size - first);
      if (s <= parameters) {
        set_input(s, first, count);
      } else if (step.operation == nullptr) {
        *part(s, 0) = step.datum;
      } else {
        apply(s, count);
      }
      for (int k = 0; same && most > 1 && k < (step.variables == 0 ? 1 : parts_); ++k)
        std::fill_n(part(s, k) + 1, most - 1, *part(s, k));
    }
  }

  bool holds_at(std::size_t i) const {
    return std::all_of(path_.guards.begin(), path_.guards.end(),
                       [&](const auto& guard) { return part(guard.first, 0)[i] == guard.second; });
  }

  void copy_result(std::size_t first, std::size_t count, double* out, std::size_t stride) const {
    const auto copy = [&](int k, bool present) {
      if (present) {
        std::copy_n(part(path_.result, k) + first, count, out + k * stride + first);
      } else {
        std::fill_n(out + k * stride + first, count, 0);
      }
    };
    copy(0, true);
    for (int i = 0; i < rows_.variables; ++i) {
      copy(slope_part(i), has(path_.result, i));
      for (int j = 0; j <= i; ++j)
        copy(curvature_part(i, j), has(path_.result, i) && has(path_.result, j));
    }
  }

  static constexpr std::size_t kScratchArrays = 9;

 private:
  double* part(std::size_t step, int k) const {
    return numbers_ + (kScratchArrays + step * parts_ + k) * size_;
  }
  bool has(std::size_t step, int variable) const {
    return ((path_.steps[step].variables & wanted_) >> static_cast<unsigned>(variable) & 1U) != 0;
  }
  bool is_active(std::size_t step) const { return (path_.steps[step].variables & wanted_) != 0; }

  void set_input(std::size_t s, std::size_t first, std::size_t count) {
    const int j = static_cast<int>(s == 0 ? rows_.links.size() : s - 1);
    if (s == 0) std::copy_n(rows_.x + first, count, part(s, 0));
    for (std::size_t i = 0; i < count && (s > 0 || has(s, j)); ++i) {
      const double x = rows_.x[first + i];
      const auto value = s == 0 ? chain(Jet<double, 1>::variable(0, 0), x, x, x)
                                : rows_.links[j].to_user_term(
                                      Jet<double, 1>::variable(rows_.coordinate(j, first + i), 0));
      part(s, 0)[i] = value.value;
      if (!has(s, j)) continue;
      part(s, slope_part(j))[i] = value.gradient[0];
      part(s, curvature_part(j, j))[i] = value.hessian[0];
    }
  }

  // The step's value, and its derivatives in its arguments.
  Run partials_of(std::size_t s, std::size_t count) const {
    const Step& step = path_.steps[s];
    const Operation& operation = *step.operation;
    Run run{{}, {&step.datum, 0}, part(s, 0), {}, {}, &step.function};
    for (int a = 0; a < static_cast<int>(step.arguments.size()); ++a) {
      run.arguments[a] = {part(step.arguments[a], 0), 1};
      if (!is_active(s) || !is_active(step.arguments[a])) continue;
      run.first[a] = operation.partials == Partials::times ? part(step.arguments[1 - a], 0)
                                                           : numbers_ + a * size_;
      if (operation.partials == Partials::plus || operation.partials == Partials::minus)
        std::fill_n(run.first[a], count, operation.partials == Partials::minus && a == 1 ? -1 : 1);
      for (int b = 0; b <= a; ++b) {
        if (!operation.is_curved(a, b) || !is_active(step.arguments[b])) continue;
        run.second[pair_index(a, b)] = numbers_ + (3 + pair_index(a, b)) * size_;
        if (operation.partials == Partials::times)
          std::fill_n(run.second[pair_index(a, b)], count, 1);
      }
    }
    operation.apply(run, 0, count);
    return run;
  }

  // Nothing times an infinite slope is nothing: the root of a count of 0 stays 0.
  template <class Product>
  static void add_product(double* to, bool& is_first, std::size_t count, Product product) {
    const auto at = [product](std::size_t i) {
      const double value = product(i);
      return value == value ? value : 0;
    };
    if (std::exchange(is_first, false)) {
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) to[i] = at(i);
      return;
    }
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) to[i] += at(i);
  }

  // The chain rule, for the slope in variable i or, with j from 0, the curvature in both.
  void chain_part(std::size_t s, const Run& run, int i, int j, std::size_t count) const {
    const std::vector<std::size_t>& arguments = path_.steps[s].arguments;
    const auto arity = static_cast<int>(arguments.size());
    const int k = j < 0 ? slope_part(i) : curvature_part(i, j);
    double* out = part(s, k);
    bool empty = true;
    for (int a = 0; a < arity; ++a) {
      if (!has(arguments[a], i)) continue;
      if (j < 0 || has(arguments[a], j)) {
        add_product(out, empty, count,
                    [outer = run.first[a], inner = part(arguments[a], k)](std::size_t row) {
                      return outer[row] * inner[row];
                    });
      }
      for (int b = 0; j >= 0 && b < arity; ++b) {
        const double* second = run.second[pair_index(std::max(a, b), std::min(a, b))];
        if (second == nullptr || !has(arguments[b], j)) continue;
        const double* one = part(arguments[a], slope_part(i));
        const double* other = part(arguments[b], slope_part(j));
        add_product(out, empty, count,
                    [=](std::size_t row) { return second[row] * one[row] * other[row]; });
      }
    }
    if (empty) std::fill_n(out, count, 0);
  }

  void apply(std::size_t s, std::size_t count) const {
    const Run run = partials_of(s, count);
    for (int i = 0; i < rows_.variables; ++i) {
      for (int j = -1; has(s, i) && j <= i; ++j) {
        if (j < 0 || has(s, j)) chain_part(s, run, i, j, count);
      }
    }
  }

  const Path& path_;
  const FormulaRows& rows_;
  std::size_t size_;
  int parts_;
  std::uint64_t wanted_;
  double* numbers_ = nullptr;
};

class Program final : public RowFormula {
 public:
  explicit Program(std::vector<Path> paths) : paths_(std::move(paths)) {
    for (const Path& path : paths_) longest_ = std::max(longest_, path.steps.size());
  }

  void evaluate(const FormulaRows& rows, double* out, std::size_t stride) const override {
    const std::size_t most =
        std::clamp<std::size_t>(kMostInWorkspace / (longest_ * part_count(rows.variables)), 1,
                                std::clamp<std::size_t>(rows.size, 1, kStripRows));
    for (std::size_t first = 0; first < rows.size; first += most) {
      const std::size_t size = std::min(most, rows.size - first);
      std::array<bool, kStripRows> done{};
      std::size_t left = size;
      for (auto path = paths_.begin(); path != paths_.end() && left > 0; ++path) {
        const PathRun run(*path, rows, first, most, first > 0 && paths_.size() == 1);
        if (paths_.size() == 1 && path->guards.empty()) {
          run.copy_result(0, std::exchange(left, 0), out + first, stride);
          break;
        }
        for (std::size_t i = 0; i < size;) {
          const std::size_t from = i;
          for (; i < size && !done[i] && run.holds_at(i); ++i) done[i] = true;
          if (i > from) run.copy_result(from, i - from, out + first, stride);
          left -= i++ - from;
        }
      }
      for (std::size_t i = 0; left > 0 && i < size; ++i) {
        if (!done[i]) out[first + i] = kNaN;
      }
    }
  }

 private:
  std::vector<Path> paths_;
  std::size_t longest_ = 1;
};

}  // namespace

std::unique_ptr<RowFormula> program_of(const std::vector<const Graph*>& paths) {
  std::vector<Path> spelt;
  for (const Graph* path : paths) {
    Graph graph = rescaled(*path);
    graph.values_so_far();
    spelt.push_back(Speller(graph).finished());
  }
  return std::make_unique<Program>(std::move(spelt));
}

}  // namespace fisherlik

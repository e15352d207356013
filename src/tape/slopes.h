// The gradients of a replay's slots in one group of inputs. Each has only the inputs that it
// depends on, and only those that a curved step reads are found, so a running total costs nothing.
#pragma once

#include "tape/replay.h"

namespace fisherlik {

class Slopes {
 public:
  struct Row {
    const int* inputs;  // ascending
    int size;
    double* values;
    std::size_t stride;

    double& operator[](int k) const { return values[k * stride]; }
  };

  // Parameters are few, so a node's rows share theirs if that costs little, and then run on vector
  // loops. For latent variables each row's are exact. With `of_result`, the terms have gradients
  // too. The replay must outlive this.
  Slopes(const Replay& replay, Inputs which, bool of_result);

  // `units` are the inputs' own slopes. With `changed`, only what depends on those is found again.
  void compute(const Vector& units, unsigned changed = kParameters | kLatent);

  const Replay& replay() const { return replay_; }
  Inputs which() const { return which_; }
  Row row(Slot slot) const {
    const Layout& layout = layouts_[graph_.place_of(slot)];
    if (layout.rows < 0) return row_at(layout.shared, slot - layout.first, layout.size);
    return row_at(entries_[layout.rows + slot - layout.first], 0, 1);
  }
  // Whether the rows have the same inputs, with each input's slopes side by side.
  bool is_columns(Span span) const {
    return span.size == 1 || layouts_[graph_.place_of(span.first)].rows < 0;
  }
  // A span's slopes in one input, which may be put in `room`. Null if they are all 0.
  const double* column(Span span, int input, std::vector<double>& room) const;

  // The nodes that have gradients, and those that are not linear in these inputs. The rows of the
  // second have their inputs too.
  const std::vector<int>& found() const { return found_; }
  const std::vector<int>& nonlinear() const { return nonlinear_; }
  const Vector& numbers() const { return numbers_; }

  // visit(k, the place in `whole` of the k-th input of `part`). One that it lacks has no slope.
  template <class Visit>
  static void match(const Row& part, const Row& whole, Visit visit) {
    if (part.size == whole.size) {
      for (int k = 0; k < part.size; ++k) visit(k, k);
      return;
    }
    const int* at = whole.inputs;
    const int* end = whole.inputs + whole.size;
    for (int k = 0; k < part.size; ++k) {
      if (whole.size > 8 * part.size) at = std::lower_bound(at, end, part.inputs[k]);
      while (at != end && *at < part.inputs[k]) ++at;
      if (at != end && *at == part.inputs[k]) visit(k, static_cast<int>(at - whole.inputs));
    }
  }

 private:
  struct Entry {
    std::uint32_t inputs = 0;  // where they start in the pool
    int size = 0;
    std::uint32_t numbers = 0;
  };
  struct Layout {
    Entry shared;
    int rows = -1;  // where its entries start, if each row has its own
    Slot first = 0;
    Slot size = 0;
    unsigned moved_by = 0;  // the inputs with which its slopes change
  };
  class Union;

  Row row_at(const Entry& entry, std::size_t offset, std::size_t stride) const {
    return {pool_.data() + entry.inputs, entry.size, numbers_.data() + entry.numbers + offset,
            stride};
  }
  const Entry& entry_of(Slot slot) const {
    const Layout& layout = layouts_[graph_.place_of(slot)];
    return layout.rows < 0 ? layout.shared : entries_[layout.rows + slot - layout.first];
  }
  // The inputs that a row's value depends on count for latent variables, even through a step.
  bool depends(const Node& node) const {
    return ((which_ == kLatent ? node.inputs : node.variables) & which_) != 0;
  }
  bool is_nonlinear(const Node& node) const;
  bool shares_inputs(const Node& node) const;
  void plan(int place, bool with_numbers, Union& inputs);
  void compute_by_links(const Node& node);
  void compute_single(const Node& node, const Entry& own);
  void compute_by_columns(const Node& node);
  void compute_product(const Node& node);

  const Replay& replay_;
  const Graph& graph_;
  Inputs which_;
  std::vector<Layout> layouts_;
  std::vector<Entry> entries_;
  std::vector<int> pool_;
  std::vector<int> found_;
  std::vector<int> nonlinear_;
  std::size_t count_ = 0;
  mutable Vector numbers_;
};

}  // namespace fisherlik

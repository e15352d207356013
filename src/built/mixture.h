// A weighted sum of families.
#pragma once

#include "built/composite.h"

namespace fisherlik {

// Components are alike if they are the same object. The law's last coordinates are the logs of the
// weights over the last one.
class Mixture final : public Composite {
 public:
  explicit Mixture(const std::vector<const Family*>& families);

  Link link(int parameter, const Frame& frame) const override;
  Units units_of(int place, const Frame& frame) const override;
  std::string link_name(int place) const override;
  Terms to_law(const Terms& links, const Frame& frame) const override;
  Terms to_links(const Terms& law, const Frame& frame) const override;
  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override;
  Term linked_mean(const Terms& row, const Frame& frame) const override;
  double draw(const Values& values, double trials) const override;
  void confirm(const StripRows& rows, const Frame& frame, bool whole) const override;
  std::vector<Component> components_of(const Values& law, const Frame& frame) const override;
  Values in_order(const Values& law, const Values& judge, const Frame& frame) const override;

  Values start(const Pilot& data, const Known& known) const override;
  std::vector<Values> more_starts(const Pilot& data, const Known& known) const override;

 private:
  struct Slot {
    const Family* family;
    const Batch* batch;
    int first;

    Frame frame_in(const Frame& outer) const;
    bool allows(double x) const;
    template <class All>
    All of(const All& all) const {
      return slice(all, first, family->size());
    }
    StripRows rows_in(const StripRows& rows, const Frame& outer) const;
  };

  // Null for a weight.
  const Slot* slot_at(int place) const;
  std::vector<Part> parts_at(const Values& law, const Frame& frame) const;
  Terms log_weights_at(const Terms& law) const;
  std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const override;
  void join(const std::vector<StripTerms>& each, const StripRows& rows, StripTerms& terms) const;
  // From the stretch of the sorted data that each component is given, in shares of its weight.
  Values start_from(const Pilot& data, const Known& known,
                    const std::vector<Interval>& stretches) const;

  std::vector<Slot> slots_;
  int first_weight_ = 0;
};

}  // namespace fisherlik

// What the families that are made at run time share.
#pragma once

#include <deque>
#include <memory>
#include <string>

#include "data/row_law.h"
#include "data/summary.h"
#include "family/row_batch.h"

namespace fisherlik {

// Its rows' coordinates are its law's, and it is its own batch.
class Composite : public Family, public RowBatch {
 public:
  Composite() : RowBatch(static_cast<const Family&>(*this)) { is_built = true; }

  const Batch& batch() const final { return *this; }
  Total total(Piece piece, const Rows& rows, const Frame& frame, const Values& law,
              int variables) const override;
  std::unique_ptr<Distribution> distribution_at(const Terms& law, const Frame& frame) const final;

 protected:
  // Its derivatives are in the law's coordinates.
  virtual std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const = 0;
  // A name that lasts as long as the family.
  const char* kept(std::string text) { return names_.emplace_back(std::move(text)).c_str(); }

 private:
  std::deque<std::string> names_;
};

template <class T>
std::vector<T> slice(const std::vector<T>& all, int first, int count) {
  return {all.begin() + first, all.begin() + first + count};
}

Known slice(const Known& known, int first, int count);
StripRows slice(const StripRows& rows, int first, int count);

// Another family with more parameters after its own, or with its own changed.
class Wrapper : public Composite {
 public:
  explicit Wrapper(const Family& base);

  Link link(int parameter, const Frame& frame) const override;
  Units units_of(int place, const Frame& frame) const override;
  std::string link_name(int place) const override;
  Terms to_law(const Terms& links, const Frame& frame) const override;
  Terms to_links(const Terms& law, const Frame& frame) const override;
  double share_of_rows(double coordinate) const override { return base_.share_of_rows(coordinate); }
  std::vector<Component> components_of(const Values& law, const Frame& frame) const override;
  Values in_order(const Values& law, const Values& judge, const Frame& frame) const override;
  void confirm(const StripRows& rows, const Frame& frame, bool whole) const override;

 protected:
  virtual Frame base_frame(const Frame& frame) const {
    return base_.frame_at(frame.origin, frame.unit, frame.trials);
  }
  // The base's own strip for these rows.
  virtual StripRows base_rows(const StripRows& rows, const Frame&) const { return of_base(rows); }
  template <class All>
  All of_base(const All& all) const {
    return slice(all, 0, base_.size());
  }
  void add_parameter(const char* parameter, Role role);

  const Family& base_;
  const Batch& base_batch_;
};

// One family's law as a part of another's, whose axis may differ. Its variables start at `offset`.
class Part {
 public:
  Part(const Family& family, const Values& row, const Frame& own, const Frame& outer,
       int offset = 0)
      : law_(RowLaw::of_row(family, row, own)), own_(own), outer_(outer), offset_(offset) {}

  const Distribution& distribution() const { return law_.distribution(); }
  Term log_density(double y) const;
  Term log_mass(const Interval& range, double width) const;
  Bulk bulk() const { return outside(distribution().bulk()); }
  std::vector<Bulk> modes() const;
  Terms log_shares(const Interval& range) const {
    return distribution().log_shares({inside(range.lower), inside(range.upper)});
  }
  double median() const;

 private:
  double inside(double y) const;
  double outside(double place) const;
  Bulk outside(const Bulk& bulk) const;
  Term embedded(Term term) const;

  RowLaw law_;
  Frame own_;
  Frame outer_;
  int offset_;
};

// log(sum(exp(terms)))
Term log_sum_of(const Terms& terms);

}  // namespace fisherlik

// A built-in family, some of whose parameters may be fixed, and the evidence about the rest.
#pragma once

#include <functional>
#include <memory>

#include "data/evidence.h"
#include "data/observations.h"
#include "model/model.h"

namespace fisherlik {

// A point is the law's own coordinates, which each family chooses to suit the solver, unless a
// fixed parameter is not one of those. It is then the link coordinates of the free parameters.
class FamilyModel : public Model {
 public:
  // `rows` are the data behind the evidence, if they are at hand.
  FamilyModel(const Family& family, const Known& known, std::shared_ptr<const Evidence> evidence,
              const std::optional<Observations>& rows = std::nullopt);

  Evaluation at(const Vector& point) const override;
  const Box& box() const override { return box_; }
  bool kinked(Index coordinate) const override;
  std::string name(Index parameter) const override;
  Link link(Index parameter) const override { return links_[free_[parameter]]; }
  Evaluation link_coordinate(Index parameter, const Vector& point) const override;
  Vector point_at(const Vector& link_coordinates) const override;
  double constant() const override { return evidence_->constant(); }
  Matrix expected_information(const Vector& point) const override;

  Contributions contributions(const Vector& point) const override;
  CanonicalMap canonical_map(const Vector& maximum) const override;
  bool has_linear_links() const override { return false; }
  double drop_equivariant(Vector& link_coordinates) const override;
  bool thread_safe() const override { return evidence_->in_memory(); }

  void confirm(const Vector& point, bool height_only) const override {
    if (!height_only) confirm_family(point, false);
  }
  // As Family::confirm(), for a few of the rows.
  void confirm_family(const Vector& point, bool whole) const;

  Values law_at(const Vector& point) const { return values_of(law_terms(point)); }
  const Family& family() const { return family_; }
  const Known& known() const { return known_; }
  const Evidence& evidence() const { return *evidence_; }
  // The place in the family's list of a free parameter.
  int place(Index parameter) const { return free_[parameter]; }
  // The free parameter at this place, or -1.
  Index parameter_at(int place) const;
  Role role(Index parameter) const { return family_.parameters[free_[parameter]].role; }
  Evaluation function_of_law(const Vector& point,
                             const std::function<Term(const Distribution&)>& function) const;

 private:
  Terms variables(const Vector& point) const;
  Terms law_terms(const Vector& point) const;
  Evaluation to_evaluation(const Term& term, const Vector& point) const;

  const Family& family_;
  Known known_;
  std::shared_ptr<const Evidence> evidence_;
  std::optional<Observations> rows_;
  std::vector<int> free_;
  std::vector<Link> links_;
  bool in_law_coordinates_ = true;
  Terms fixed_links_;
  Box box_;
};

// Throws if a fixed value is outside its parameter's range.
void check_known(const Family& family, const Known& known, bool in_regression = false);

}  // namespace fisherlik

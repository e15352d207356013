// A family from R's name or description of it.
#pragma once

#include <Rcpp/Lightest>
#include <memory>
#include <optional>
#include <vector>

#include "base/threads.h"
#include "family/family.h"

namespace fisherlik {

// Holds the families that are built during one call from R.
class FamilyScope {
 public:
  FamilyScope();
  FamilyScope(const FamilyScope&) = delete;
  FamilyScope(FamilyScope&&) = delete;
  FamilyScope& operator=(const FamilyScope&) = delete;
  FamilyScope& operator=(FamilyScope&&) = delete;
  ~FamilyScope();

  // In the innermost scope. Identical descriptions give the same object.
  static const Family& family_for(SEXP description);

 private:
  FamilyScope* outer_;
  std::vector<std::pair<Rcpp::RObject, std::unique_ptr<Family>>> built_;
  std::optional<OneThread> one_thread_;
};

}  // namespace fisherlik

// A family from the user's own log density.
#pragma once

#include "built/composite.h"
#include "built/row_formula.h"

namespace fisherlik {

struct UserLaw {
  std::string name;
  std::vector<std::string> parameters;
  std::vector<Role> roles;
  bool discrete = false;
  Interval ends{-kInfinity, kInfinity};
  Values start;  // NaN where none was given
  // The second may be null. Each is traced, or else calls the host.
  std::unique_ptr<RowFormula> log_density;
  std::unique_ptr<RowFormula> cdf;
  bool calls_host = false;
  HostFunction plain_log_density;
};

std::unique_ptr<Family> user_family(UserLaw law);

}  // namespace fisherlik

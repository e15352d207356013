// Parts of the core by themselves, for the tests alone.
#include "base/threads.h"
#include "exports.h"
#include "family/member.h"
#include "math/cone.h"
#include "r/bridge.h"

using namespace fisherlik;

// A column of values and one of slopes, from the kernels that are in use.
SEXP core_special(int which, const Rcpp::NumericVector& x) {
  std::vector<double> padded(x.begin(), x.end());
  padded.resize(4 * block_count(padded.size(), 4), 0.5);
  Matrix results(padded.size(), 2);
  compiled_families().front()->kernels().special_values(which, padded.data(), padded.size(),
                                                        results.data());
  return to_r(Matrix(results.topRows(x.size())));
}

namespace {

// An R function of a point that gives a list of its `value`, `gradient` and `hessian`.
class Written : public Objective {
 public:
  Written(SEXP function, SEXP lower, SEXP upper) : function_(function) {
    box_.lower = vector_from(lower);
    box_.upper = vector_from(upper);
  }

  const Box& box() const override { return box_; }
  bool has_walls() const override { return true; }
  Evaluation at(const Vector& point) const override {
    const Rcpp::List found = function_(to_r(point));
    const double value = Rf_asReal(field(found, "value"));
    return {point, value, vector_from(field(found, "gradient")),
            matrix_from(field(found, "hessian")), 4 * kEpsilon * (abs(value) + 1)};
  }

 private:
  Rcpp::Function function_;
  Box box_;
};

}  // namespace

SEXP core_maximise(SEXP objective, SEXP start, SEXP lower, SEXP upper) {
  constexpr std::array stops{"converged",    "flat",    "stalled",
                             "out_of_steps", "on_wall", "infeasible"};
  const Solution found = maximise(Written(objective, lower, upper), vector_from(start));
  Record record(3);
  record.add("point", to_r(found.at.point)).add("value", found.at.value);
  return record.add("stop", stops[static_cast<std::size_t>(found.stop)]).list();
}

// The target's least and greatest values where the root of the deviance is at most `goal`.
SEXP core_profile_limits(SEXP objective, SEXP maximum, SEXP lower, SEXP upper, SEXP target,
                         double goal) {
  const Written written(objective, lower, upper);
  Profile profile(written, vector_from(maximum));
  const auto limit = [&](double direction) {
    return profile.ratio_limit(Written(target, lower, upper), direction, goal, 1e100);
  };
  return to_r(std::array{limit(-1), limit(1)}.data(), 2);
}

// The generators are columns of unit length. NULL if there is no direction.
SEXP core_cone_direction(SEXP target, SEXP generators) {
  ConeSearch search(vector_from(target));
  const Matrix columns = matrix_from(generators);
  std::optional<Vector> direction = search.direction();
  for (Index k = 0; k < columns.cols(); ++k) {
    search.add(columns.col(k));
    direction = search.direction();
  }
  return direction ? SEXP(to_r(*direction)) : R_NilValue;
}

// The parts of exp(sum(x)) * log(prod(x)), in as many variables as there are.
SEXP core_wide_term(const Rcpp::NumericVector& x) {
  Term sum;
  Term product(1.0);
  for (const Term& variable : variables_at({x.begin(), x.end()})) {
    sum += variable;
    product = product * variable;
  }
  const Term term = exp(sum) * log(product);
  return to_r(Vector(
      Vector::NullaryExpr(part_count(static_cast<int>(x.size())), [&](int k) { return term[k]; })));
}

// The log density, cdf or survival at x, and its derivatives in the `fixed` parameters.
SEXP core_log_term(SEXP specification, double x, int piece) {
  const FamilyScope families;
  const Family& family = family_of(specification);
  const Known known = known_of(specification);
  const Term term = log_term(family, known.fixed, known.trials, x, static_cast<Piece>(piece));
  const Index size = family.size();
  Record record(3);
  record.add("value", term.value).add("gradient", to_r(Vector(Vector::NullaryExpr(size, [&](int i) {
                                        return term.slope(i);
                                      }))));
  const auto entry = [&](int i, int j) { return term.curvature(i, j); };
  return record.add("hessian", to_r(Matrix(Matrix::NullaryExpr(size, size, entry)))).list();
}

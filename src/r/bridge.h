// Conversions between R's objects and the core's, shared by the glue files.
#pragma once

#include <Rcpp/Lightest>

#include "base/refusal.h"
#include "data/sample.h"
#include "fit/fit_family.h"
#include "infer/statistics.h"
#include "model/family_model.h"
#include "r/bridge_family.h"
#include "tape/comparison.h"

namespace fisherlik {

// One of the package's own R functions.
Rcpp::Function in_r(const char* name);

[[noreturn]] void raise_in_r(const Refusal& refusal);

// Runs core code, and turns a refusal into a classed R error.
template <class Work>
auto refusing_in_r(Work work) {
  std::optional<Refusal> refusal;
  try {
    const Activity activity;
    const FamilyScope families;
    return work();
  } catch (const Refusal& caught) {
    refusal.emplace(caught);
  } catch (const std::bad_alloc&) {
    refusal.emplace(bad_input(
        "this needs more memory than R can have.\nUse fewer rows, columns or values at a time."));
  }
  raise_in_r(*refusal);
}

// The element with this name, or NULL.
SEXP field(SEXP list, const char* name);

// A named list. Each element is protected as soon as it is added.
class Record {
 public:
  explicit Record(R_xlen_t size) : values_(size), names_(size) {}
  Record& add(const char* name, SEXP value);
  Record& add(const char* name, double value) { return add(name, Rf_ScalarReal(value)); }
  Record& add(const char* name, const char* value) { return add(name, Rf_mkString(value)); }
  Rcpp::List list();

 private:
  Rcpp::List values_;
  Rcpp::CharacterVector names_;
  R_xlen_t used_ = 0;
};

// NaN becomes NA.
Rcpp::NumericVector to_r(const double* values, std::size_t size);
Rcpp::NumericVector to_r(const Vector& values);
Rcpp::NumericVector to_r(const Matrix& values);
Rcpp::NumericVector to_r(const Summary& summary);
Rcpp::NumericVector to_r(const Frame& frame);
Vector vector_from(SEXP reals);
Matrix matrix_from(SEXP reals);
Summary summary_from(SEXP reals);

// Adds the fields that every kind of fit has.
inline constexpr R_xlen_t kFitFields = 7;
void add_fit(Record& record, const Fit& fit, const Rcpp::NumericVector& estimate);

// A family's whole fit. `data` may be NULL.
Rcpp::List fit_for_r(SEXP specification, const FamilyFit& found, SEXP data);
Rcpp::CharacterVector to_r(const std::vector<std::string>& texts);
Rcpp::CharacterVector parameter_names(const Family& family, const Known& known);

// A specification is a list with `family` and `fixed`. A fit is one, and so is a summary.
const Family& family_of(SEXP specification);
Known known_of(SEXP specification, const char* values = "fixed");
Observations observations_of(SEXP specification, SEXP data);

Refusal damaged_fit();
// For values that the core reads in place, and that may be NULL.
void check_length(SEXP values, std::size_t length);
Frame frame_of(SEXP fit);
void restore_weight_type(Model& model, SEXP fit);
std::unique_ptr<FamilyModel> family_model_of(SEXP fit);
enum class Tracing { on, off };
std::unique_ptr<Model> model_of(SEXP fit, Tracing tracing = Tracing::on);
Vector maximum_of(SEXP fit);

// Runs core code on a fit's model, and again without a tape that turns out to differ from R.
template <class Work>
SEXP with_model_of(SEXP fit, Work work) {
  return refusing_in_r([&]() -> SEXP {
    try {
      return work(*model_of(fit));
    } catch (const TapeMismatch&) {
      return work(*model_of(fit, Tracing::off));
    }
  });
}

TestKind test_kind_of(const std::string& method);
// The Normal quantile at the upper limit of an interval.
double goal_for(double level);

}  // namespace fisherlik

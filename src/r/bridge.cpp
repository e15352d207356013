#include "r/bridge.h"

#include "base/threads.h"
#include "data/sample_evidence.h"
#include "data/summary.h"
#include "r/bridge_marginal.h"
#include "r/bridge_regression.h"
#include "r/bridge_source.h"
#include "r/bridge_user.h"

namespace fisherlik {
namespace {

Censoring censoring_of(SEXP x) {
  if (Rf_inherits(x, "Surv") == 0) return Censoring::none;
  const auto type = Rcpp::as<std::string>(Rf_getAttrib(x, Rf_install("type")));
  if (type == "right") return Censoring::right;
  if (type == "left") return Censoring::left;
  return type == "interval" ? Censoring::interval : Censoring::counting;
}

Column column_from(SEXP values) {
  switch (TYPEOF(values)) {
    case REALSXP:
      return Column(REAL_RO(values));
    case INTSXP:
      return Column(INTEGER_RO(values));
    case LGLSXP:
      return Column(LOGICAL_RO(values));
    default:
      return {};
  }
}

}  // namespace

int requested_threads() {
  SEXP option = Rf_GetOption1(Rf_install("fisherlik.threads"));
  if (Rf_isNull(option)) return 2;
  const double threads = Rf_isNumeric(option) && Rf_length(option) == 1 ? Rf_asReal(option) : kNaN;
  if (threads >= 1 && threads <= 256 && threads == std::floor(threads))
    return static_cast<int>(threads);
  throw bad_input(
      "the option `fisherlik.threads` must be one whole number from 1 to 256.\n"
      "Set it with options(fisherlik.threads = 2).");
}

bool avx2_wanted() {
  static bool wanted = true;
  if (inside_thread()) return wanted;
  static SEXP name = Rf_install("fisherlik.avx2");
  SEXP option = Rf_GetOption1(name);
  return wanted = !Rf_isLogical(option) || Rf_asLogical(option) != 0;
}

void host_check_interrupt() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

Rcpp::Function in_r(const char* name) {
  return {name, Rcpp::Environment::namespace_env("fisherlik")};
}

void host_show_progress(const char* label, double done, double total, bool first) {
  in_r("show_progress")(label, done, total, first);
}

void host_show_activity() { in_r("show_activity")(); }

void raise_in_r(const Refusal& refusal) {
  in_r("refuse")(refusal.kind(), refusal.what());
  throw refusal;
}

SEXP field(SEXP list, const char* name) {
  if (TYPEOF(list) != VECSXP) return R_NilValue;
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Record& Record::add(const char* name, SEXP value) {
  SET_VECTOR_ELT(values_, used_, value);
  SET_STRING_ELT(names_, used_++, Rf_mkChar(name));
  return *this;
}

Rcpp::List Record::list() {
  Rf_setAttrib(values_, R_NamesSymbol, names_);
  return values_;
}

Rcpp::NumericVector to_r(const double* values, std::size_t size) {
  Rcpp::NumericVector result(Rcpp::no_init(static_cast<R_xlen_t>(size)));
  std::transform(values, values + size, result.begin(),
                 [](double x) { return std::isnan(x) ? NA_REAL : x; });
  return result;
}

Rcpp::NumericVector to_r(const Vector& values) { return to_r(values.data(), values.size()); }

Rcpp::NumericVector to_r(const Matrix& values) {
  Rcpp::NumericVector result = to_r(values.data(), values.size());
  result.attr("dim") = Rcpp::Dimension(values.rows(), values.cols());
  return result;
}

Rcpp::NumericVector to_r(const Frame& frame) {
  return to_r(std::array{frame.origin, frame.unit}.data(), 2);
}

// The order is part of the saved format.
Rcpp::NumericVector to_r(const Summary& summary) {
  const std::array values{summary.n,     summary.origin, summary.offset, summary.spread,
                          summary.total, summary.min,    summary.max};
  return to_r(values.data(), values.size());
}

Matrix matrix_from(SEXP reals) {
  const Rcpp::NumericMatrix values(reals);
  return Eigen::Map<const Matrix>(values.begin(), values.nrow(), values.ncol());
}

Summary summary_from(SEXP reals) {
  const Vector values = vector_from(reals);
  if (values.size() != 7)
    throw bad_input("the sufficient statistics are damaged.\nCompute them again.");
  return {values[0], values[1], values[2], values[3], values[4], values[5], values[6]};
}

void add_fit(Record& record, const Fit& fit, const Rcpp::NumericVector& estimate) {
  constexpr double format = 2;
  record.add("format", format).add("status", status_name(fit.status));
  record.add("coefficients", estimate).add("std_error", to_r(fit.std_error));
  record.add("correlation", to_r(fit.correlation)).add("loglik", fit.log_likelihood);
  record.add("point", to_r(fit.point));
}

Rcpp::CharacterVector to_r(const std::vector<std::string>& texts) {
  Rcpp::CharacterVector result(texts.size());
  for (R_xlen_t i = 0; i < result.size(); ++i)
    SET_STRING_ELT(result, i, Rf_mkCharCE(texts[i].c_str(), CE_UTF8));
  return result;
}

Rcpp::CharacterVector parameter_names(const Family& family, const Known& known) {
  std::vector<std::string> names;
  for (int j = 0; j < family.size(); ++j) {
    if (!known.is_fixed(j)) names.emplace_back(family.parameters[j].name);
  }
  return to_r(names);
}

Rcpp::List fit_for_r(SEXP specification, const FamilyFit& found, SEXP data) {
  const Family& family = family_of(specification);
  const auto& [fit, frame, n, summary] = found;
  Rcpp::NumericVector estimate = to_r(fit.estimate);
  estimate.names() = parameter_names(family, known_of(specification));
  Record record(kFitFields + 6);
  add_fit(record, fit, estimate);
  record.add("family", field(specification, "family"))
      .add("fixed", field(specification, "fixed"))
      .add("nobs", n);
  record.add("frame", to_r(frame));
  record.add("summary", summary ? SEXP(to_r(*summary)) : R_NilValue).add("data", data);
  Rcpp::List result = record.list();
  result.attr("class") = Rcpp::CharacterVector{"fisherlik_sample", "fisherlik_fit"};
  return result;
}

Vector vector_from(SEXP reals) {
  const Rcpp::NumericVector values(reals);
  return Eigen::Map<const Vector>(values.begin(), values.size());
}

const Family& family_of(SEXP specification) {
  return FamilyScope::family_for(field(specification, "family"));
}

Known known_of(SEXP specification, const char* values) {
  const Family& family = family_of(specification);
  Known known{family.support == Support::levels ? family.ends.upper : 1};
  SEXP fixed = field(specification, values);
  SEXP names = Rf_getAttrib(fixed, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    const std::string name = Rf_translateCharUTF8(STRING_ELT(names, i));
    if (family.support == Support::successes && name == "size") known.trials = REAL(fixed)[i];
    for (int j = 0; j < family.size(); ++j) {
      if (name == family.parameters[j].name || name == family.coordinate_name(j))
        known.fix(j, REAL(fixed)[i]);
    }
  }
  return known;
}

Observations observations_of(SEXP specification, SEXP data) {
  const Family& family = family_of(specification);
  SEXP x = field(data, "x");
  const Censoring censoring = censoring_of(x);
  Observations observations{
      family.name.c_str(),
      family.support,
      known_of(specification).trials,
      column_from(x),
      column_from(field(data, "weights")),
      static_cast<std::size_t>(censoring == Censoring::none ? Rf_xlength(x) : Rf_nrows(x)),
      Rf_asLogical(field(data, "na.rm")) == 1,
      censoring};
  const std::size_t columns = censoring == Censoring::none                                    ? 1
                              : censoring == Censoring::right || censoring == Censoring::left ? 2
                                                                                              : 3;
  check_length(x, observations.size * columns);
  check_length(field(data, "weights"), observations.size);
  observations.ends = family.ends;
  observations.has_atom = family.has_atom;
  SEXP truncation = field(data, "truncation");
  if (Rf_length(truncation) == 2)
    observations.truncation = {REAL(truncation)[0], REAL(truncation)[1]};
  if (SEXP name = field(data, "name"); Rf_isString(name) != 0)
    observations.name = CHAR(STRING_ELT(name, 0));
  observations.row_numbers = column_from(field(data, "row_numbers"));
  if (SEXP before = field(data, "rows_before"); Rf_isNull(before) == 0)
    observations.rows_before = Rf_asReal(before);
  return observations;
}

Refusal damaged_fit() { return bad_input("the fit is damaged.\nFit the model again."); }

void check_length(SEXP values, std::size_t length) {
  if (Rf_isNull(values) == 0 && static_cast<std::size_t>(Rf_xlength(values)) < length)
    throw damaged_fit();
}

Frame frame_of(SEXP fit) {
  const Vector place = vector_from(field(fit, "frame"));
  if (place.size() != 2) throw damaged_fit();
  return family_of(fit).frame_at(place[0], place[1], known_of(fit).trials);
}

void restore_weight_type(Model& model, SEXP fit) {
  if (Rf_isNull(field(fit, "sampling")) != 0) return;
  if (maximum_of(fit).size() != model.size()) throw damaged_fit();
  model.take_weights_as_sampling(maximum_of(fit));
}

std::unique_ptr<FamilyModel> family_model_of(SEXP fit) {
  const Family& family = family_of(fit);
  const Known known = known_of(fit);
  const Frame frame = frame_of(fit);
  std::optional<Observations> rows;
  if (!Rf_isNull(field(fit, "data"))) rows = observations_of(fit, field(fit, "data"));
  std::shared_ptr<const Evidence> evidence;
  if (Rf_isNull(field(fit, "summary"))) {
    if (!rows && Rf_isNull(field(fit, "source"))) throw damaged_fit();
    evidence = std::make_shared<SampleEvidence>(
        family, known, rows ? sample_for(family, *rows) : stand_in_of(fit), frame);
  } else {
    evidence =
        std::make_shared<SummaryEvidence>(family, summary_from(field(fit, "summary")), frame);
  }
  auto model = std::make_unique<FamilyModel>(family, known, evidence, rows);
  restore_weight_type(*model, fit);
  return model;
}

std::unique_ptr<Model> model_of(SEXP fit, Tracing tracing) {
  std::unique_ptr<Model> model;
  if (!Rf_isNull(field(fit, "effect_bases"))) {
    std::unique_ptr<MarginalModel> marginal = marginal_model_of(fit);
    // A profile takes the maximum for granted, so this refuses rows that give none there.
    static_cast<void>(marginal->mode_of_fit(maximum_of(fit)));
    model = std::move(marginal);
  } else if (!Rf_isNull(field(fit, "bases"))) {
    model = regression_model_of(fit);
  } else if (Rf_isNull(field(fit, "likelihood"))) {
    model = family_model_of(fit);
  } else {
    model = user_model_of(fit, tracing);
  }
  if (maximum_of(fit).size() != model->size()) throw damaged_fit();
  return model;
}

TestKind test_kind_of(const std::string& method) {
  return method == "score"   ? TestKind::score
         : method == "rstar" ? TestKind::rstar
                             : TestKind::ratio;
}

double goal_for(double level) { return normal_quantile((1 - level) / 2, Tail::upper); }

Vector maximum_of(SEXP fit) { return vector_from(field(fit, "point")); }

}  // namespace fisherlik

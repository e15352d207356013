#include "r/bridge_regression.h"

#include "r/bridge_source.h"

namespace fisherlik {
namespace {

const double* reals_or_null(SEXP values) {
  return TYPEOF(values) == REALSXP ? REAL_RO(values) : nullptr;
}

class HeldRegression : public RegressionModel {
 public:
  HeldRegression(SEXP fit, const Rcpp::List& rows)
      : RegressionModel(predictors_of(fit, rows), response_of(fit, rows),
                        Rf_asLogical(field(fit, "firth")) == 1, elsewhere_of(fit)),
        rows_(rows) {}

 private:
  Rcpp::List rows_;
};

}  // namespace

Basis basis_from(SEXP basis) {
  SEXP centres = field(basis, "centres");
  return {matrix_from(field(basis, "matrix")), Rf_asLogical(field(basis, "cancels")) == 1,
          Rf_xlength(centres) > 0 ? vector_from(centres) : Vector()};
}

Rcpp::List basis_for_r(const Basis& basis) {
  return Record(3)
      .add("matrix", to_r(basis.matrix))
      .add("centres", to_r(basis.centres))
      .add("cancels", Rf_ScalarLogical(basis.cancels ? 1 : 0))
      .list();
}

std::vector<Formula> formulas_of(SEXP rows) {
  SEXP list = field(rows, "formulas");
  std::vector<Formula> formulas;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    SEXP formula = VECTOR_ELT(list, k);
    SEXP x = field(formula, "x");
    check_length(field(formula, "offset"), Rf_nrows(x));
    check_length(field(field(rows, "data"), "x"), Rf_nrows(x));
    formulas.push_back({{reals_or_null(x), static_cast<std::size_t>(Rf_nrows(x)),
                         static_cast<std::size_t>(Rf_ncols(x))},
                        reals_or_null(field(formula, "offset")),
                        Rf_asLogical(field(formula, "intercept")) == 1,
                        Rcpp::as<std::vector<std::string>>(field(formula, "names")),
                        Rf_asLogical(field(formula, "has_effects")) == 1});
  }
  return formulas;
}

Response response_of(SEXP specification, SEXP rows) {
  Observations data = observations_of(specification, field(rows, "data"));
  const double* trials = reals_or_null(field(rows, "trials"));
  if (trials != nullptr) data.trials = 0x1p53;
  return {data, trials};
}

Predictors predictors_of(SEXP fit, SEXP rows, bool centred) {
  const std::vector<Formula> formulas = formulas_of(rows);
  SEXP stored = field(fit, "bases");
  if (static_cast<std::size_t>(Rf_xlength(stored)) != formulas.size()) throw damaged_fit();
  std::vector<Basis> bases;
  for (const Formula& formula : formulas) {
    bases.push_back(basis_from(VECTOR_ELT(stored, static_cast<R_xlen_t>(bases.size()))));
    if (!centred) bases.back().centres = {};
    const Index rows_of_basis = bases.back().matrix.rows();
    if (static_cast<std::size_t>(rows_of_basis) != formula.x.columns ||
        bases.back().matrix.cols() > rows_of_basis ||
        bases.back().centres.size() % std::max<Index>(rows_of_basis, 1) != 0)
      throw damaged_fit();
  }
  Predictors predictors(family_of(fit), known_of(fit), frame_of(fit), formulas.at(0).x.rows,
                        formulas, bases);
  if (!Rf_isNull(field(fit, "point")) &&
      maximum_of(fit).size() != predictors.size() + Rf_xlength(field(fit, "spread_names")))
    throw damaged_fit();
  return predictors;
}

Rcpp::List bases_for_r(const Predictors& predictors) {
  Record bases(static_cast<R_xlen_t>(predictors.all().size()));
  for (const Predictor& predictor : predictors.all()) {
    bases.add(predictors.family().coordinate_name(predictor.place).c_str(),
              basis_for_r(predictor.columns.basis()));
  }
  return bases.list();
}

Refusal naming_levels(const Separated& separated, SEXP specification) {
  const Rcpp::NumericVector singled_out = to_r(separated.rows->data(), separated.rows->size());
  return {separated.kind(), Rcpp::as<std::string>(in_r("with_levels_named")(
                                separated.what(), specification, singled_out))};
}

std::unique_ptr<RegressionModel> regression_for(SEXP fit, SEXP rows) {
  return std::make_unique<HeldRegression>(fit, rows);
}

std::unique_ptr<RegressionModel> regression_model_of(SEXP fit) {
  const Rcpp::List rows = in_r("regression_rows")(in_r("check_no_effects")(fit));
  std::unique_ptr<RegressionModel> model = regression_for(fit, rows);
  if (SEXP rein = field(fit, "rein"); Rf_isNull(rein) == 0) {
    model->set_rein(
        {Rf_asReal(field(rein, "strength")), matrix_from(field(rein, "to_orthonormal"))});
    const Matrix& map = model->rein()->to_orthonormal;
    if (map.rows() != model->size() || map.cols() != model->size()) throw damaged_fit();
  }
  restore_weight_type(*model, fit);
  return model;
}

Prediction prediction_of(const Predictors& predictors, SEXP rows, const std::string& what,
                         SEXP at) {
  Interval window{-kInfinity, kInfinity};
  if (SEXP given = field(rows, "window"); Rf_xlength(given) == 2)
    window = {REAL(given)[0], REAL(given)[1]};
  return {predictors, what, vector_from(at), vector_from(field(rows, "sizes")), window};
}

}  // namespace fisherlik

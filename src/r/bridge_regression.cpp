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

std::vector<Formula> formulas_of(SEXP rows) {
  SEXP list = field(rows, "formulas");
  std::vector<Formula> formulas;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    SEXP formula = VECTOR_ELT(list, k);
    SEXP x = field(formula, "x");
    formulas.push_back({{reals_or_null(x), static_cast<std::size_t>(Rf_nrows(x)),
                         static_cast<std::size_t>(Rf_ncols(x))},
                        reals_or_null(field(formula, "offset")),
                        Rf_asLogical(field(formula, "intercept")) == 1,
                        Rcpp::as<std::vector<std::string>>(field(formula, "names"))});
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
    SEXP basis = VECTOR_ELT(stored, static_cast<R_xlen_t>(bases.size()));
    bases.push_back(
        {matrix_from(field(basis, "matrix")), Rf_asLogical(field(basis, "cancels")) == 1});
    if (SEXP centres = field(basis, "centres"); Rf_xlength(centres) > 0 && centred)
      bases.back().centres = vector_from(centres);
    const Index rows_of_basis = bases.back().matrix.rows();
    if (static_cast<std::size_t>(rows_of_basis) != formula.x.columns ||
        bases.back().centres.size() % std::max<Index>(rows_of_basis, 1) != 0)
      throw damaged_fit();
  }
  Predictors predictors(family_of(fit), known_of(fit), frame_of(fit), formulas.at(0).x.rows,
                        formulas, bases);
  if (!Rf_isNull(field(fit, "point")) && maximum_of(fit).size() != predictors.size())
    throw damaged_fit();
  return predictors;
}

Rcpp::List bases_for_r(const Predictors& predictors) {
  Record bases(static_cast<R_xlen_t>(predictors.all().size()));
  for (const Predictor& predictor : predictors.all()) {
    const Basis& basis = predictor.columns.basis();
    bases.add(predictors.family().coordinate_name(predictor.place).c_str(),
              Record(3)
                  .add("matrix", to_r(basis.matrix))
                  .add("centres", to_r(basis.centres))
                  .add("cancels", Rf_ScalarLogical(basis.cancels ? 1 : 0))
                  .list());
  }
  return bases.list();
}

std::unique_ptr<RegressionModel> regression_model_of(SEXP fit) {
  auto model = std::make_unique<HeldRegression>(fit, in_r("regression_rows")(fit));
  if (SEXP rein = field(fit, "rein"); Rf_isNull(rein) == 0) {
    model->set_rein(
        {Rf_asReal(field(rein, "strength")), matrix_from(field(rein, "to_orthonormal"))});
    const Matrix& map = model->rein()->to_orthonormal;
    if (map.rows() != model->size() || map.cols() != model->size()) throw damaged_fit();
  }
  restore_weight_type(*model, fit);
  return model;
}

}  // namespace fisherlik

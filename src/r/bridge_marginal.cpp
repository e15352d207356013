#include "r/bridge_marginal.h"

#include "base/refusal.h"

namespace fisherlik {
namespace {

Structure structure_of(const std::string& name) {
  if (name == "smooth") return Structure::spherical;
  if (name == "ar1") return Structure::serial;
  return name == "absorbed" ? Structure::flat : Structure::unstructured;
}

}  // namespace

std::vector<EffectFormula> effect_formulas_of(SEXP rows) {
  SEXP list = field(rows, "effects");
  // Level 0 is a new group, which only rows with no response may have.
  const int lowest = Rf_isNull(field(rows, "data")) != 0 ? 0 : 1;
  std::vector<EffectFormula> formulas;
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) {
    SEXP term = VECTOR_ELT(list, k);
    SEXP z = field(term, "z");
    SEXP level = field(term, "level");
    if (TYPEOF(z) != REALSXP ||
        (Rf_isNull(level) == 0 && (TYPEOF(level) != INTSXP || Rf_xlength(level) != Rf_nrows(z))))
      throw damaged_fit();
    const EffectFormula& formula = formulas.emplace_back(EffectFormula{
        structure_of(Rcpp::as<std::string>(field(term, "kind"))),
        Rf_asInteger(field(term, "predictor")) - 1,
        {REAL_RO(z), static_cast<std::size_t>(Rf_nrows(z)), static_cast<std::size_t>(Rf_ncols(z))},
        Rf_isNull(level) != 0 ? nullptr : INTEGER_RO(level),
        Rf_asInteger(field(term, "levels")),
        Rf_asInteger(field(term, "times")),
        Rcpp::as<std::string>(field(term, "group")),
        Rcpp::as<std::vector<std::string>>(field(term, "names"))});
    if (std::any_of(formula.level, formula.level + Rf_xlength(level),
                    [&](int code) { return code < lowest || code > formula.levels; }))
      throw damaged_fit();
  }
  return formulas;
}

MarginalOptions marginal_options_of(SEXP specification) {
  SEXP fineness = field(specification, "fineness");
  return {Rf_asLogical(field(specification, "force_laplace")) == 1,
          Rf_asLogical(field(specification, "reml")) == 1,
          Rf_isNull(fineness) != 0 ? 0 : Rf_asInteger(fineness)};
}

std::vector<EffectTerm> effect_terms_of(SEXP fit, SEXP rows, const Predictors& predictors) {
  const std::vector<EffectFormula> formulas = effect_formulas_of(rows);
  SEXP stored = field(fit, "effect_bases");
  if (static_cast<std::size_t>(Rf_xlength(stored)) != formulas.size()) throw damaged_fit();
  std::vector<EffectTerm> terms;
  for (const EffectFormula& formula : formulas) {
    Basis basis = basis_from(VECTOR_ELT(stored, static_cast<R_xlen_t>(terms.size())));
    if (static_cast<std::size_t>(basis.matrix.rows()) != formula.z.columns ||
        basis.matrix.cols() != basis.matrix.rows())
      throw damaged_fit();
    terms.emplace_back(formula, std::move(basis), predictors);
  }
  return terms;
}

std::unique_ptr<MarginalModel> marginal_model_for(SEXP fit, SEXP rows) {
  const std::shared_ptr<const RegressionModel> fixed = regression_for(fit, rows);
  auto model = std::make_unique<MarginalModel>(
      fixed, effect_terms_of(fit, rows, fixed->predictors()), marginal_options_of(fit));
  if (SEXP modes = field(fit, "modes");
      Rf_xlength(modes) == model->effects().size() && Rf_isNull(modes) == 0)
    model->start_effects_at(vector_from(modes));
  return model;
}

std::unique_ptr<MarginalModel> marginal_model_of(SEXP fit) {
  const Rcpp::List rows = in_r("regression_rows")(fit);
  auto model = marginal_model_for(fit, rows);
  if (maximum_of(fit).size() != model->size()) throw damaged_fit();
  return model;
}

const char* integration_name(Integration integration) {
  if (integration == Integration::closed) return "exact";
  return integration == Integration::quadrature ? "quadrature"
         : integration == Integration::laplace  ? "laplace"
                                                : "none";
}

}  // namespace fisherlik

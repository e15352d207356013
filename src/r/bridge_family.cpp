#include "r/bridge_family.h"

#include <map>

#include "built/levels.h"
#include "built/linked.h"
#include "built/mixture.h"
#include "built/program.h"
#include "built/shifted.h"
#include "built/user_family.h"
#include "built/with_atom.h"
#include "r/bridge.h"
#include "r/traced_values.h"

namespace fisherlik {
namespace {

FamilyScope*& innermost_scope() {
  static FamilyScope* scope = nullptr;
  return scope;
}

std::string text_of(SEXP value) { return Rf_translateCharUTF8(STRING_ELT(value, 0)); }

std::vector<std::string> texts_of(SEXP values) {
  std::vector<std::string> texts;
  for (R_xlen_t i = 0; i < Rf_xlength(values); ++i)
    texts.emplace_back(Rf_translateCharUTF8(STRING_ELT(values, i)));
  return texts;
}

Values reals_of(SEXP values) {
  return Rf_isNull(values) != 0 ? Values() : Rcpp::as<Values>(values);
}

// `form` is what R made of one of the user's functions.
HostFunction host_function_of(const Rcpp::RObject& form) {
  return [form, call = in_r("values_by_row")](const Values& matrix, std::size_t rows) {
    const Rcpp::NumericMatrix given(static_cast<int>(rows), static_cast<int>(matrix.size() / rows),
                                    matrix.begin());
    return Rcpp::as<Values>(call(form, given));
  };
}

std::unique_ptr<RowFormula> formula_of(SEXP form, UserLaw& law) {
  if (Rf_isNull(form) != 0) return nullptr;
  if (Rf_isNull(field(form, "paths")) != 0) {
    law.calls_host = true;
    return called_formula(host_function_of(form));
  }
  std::vector<const Graph*> paths;
  for (SEXP path : Rcpp::List(field(form, "paths")))
    paths.push_back(&recording_of(path).tape->graph());
  return program_of(paths);
}

std::unique_ptr<Family> user_family_from(SEXP description) {
  static const std::map<std::string, Role> roles{{"positive", Role::positive},
                                                 {"real", Role::real},
                                                 {"probability", Role::probability},
                                                 {"location", Role::location},
                                                 {"scale", Role::scale}};
  UserLaw law{text_of(field(description, "name"))};
  SEXP parameters = field(description, "parameters");
  law.parameters = texts_of(Rf_getAttrib(parameters, R_NamesSymbol));
  for (const std::string& role : texts_of(parameters)) law.roles.push_back(roles.at(role));
  law.discrete = Rf_asLogical(field(description, "discrete")) == 1;
  const Values ends = reals_of(field(description, "support"));
  law.ends = {ends.at(0), ends.at(1)};
  law.start = reals_of(field(description, "start"));
  law.start.resize(law.roles.size(), kNaN);
  const Rcpp::List forms = in_r("forms_of")(description);
  law.log_density = formula_of(field(forms, "log_density"), law);
  law.cdf = formula_of(field(forms, "cdf"), law);
  law.plain_log_density = host_function_of(field(forms, "log_density"));
  return user_family(std::move(law));
}

const Family* compiled_family(const std::string& name) {
  for (const auto& family : compiled_families()) {
    if (name == family->name) return family.get();
  }
  return nullptr;
}

std::unique_ptr<Family> built_from(SEXP description) {
  if (Rf_isString(description) != 0 && text_of(description) == "zipois")
    return with_atom(*compiled_family("pois"), ShareOf::more_zeros);
  if (TYPEOF(description) != VECSXP || Rf_isString(field(description, "kind")) == 0)
    throw damaged_fit();
  const std::string kind = text_of(field(description, "kind"));
  if (kind == "user") return user_family_from(description);
  if (kind == "ordinal")
    return ordinal(texts_of(field(description, "levels")), text_of(field(description, "link")));
  if (kind == "categorical") return categorical(texts_of(field(description, "levels")));
  std::vector<const Family*> parts;
  for (SEXP part : Rcpp::List(field(description, "parts")))
    parts.push_back(&FamilyScope::family_for(part));
  if (kind == "mixture_of") return std::make_unique<Mixture>(parts);
  const Family& base = *parts.at(0);
  if (kind == "link") return with_link(base, text_of(field(description, "link")));
  if (kind == "shifted") return shifted(base);
  return with_atom(base, kind == "with_cure"     ? ShareOf::cured
                         : kind == "zero_hurdle" ? ShareOf::all_zeros
                                                 : ShareOf::more_zeros);
}

}  // namespace

FamilyScope::FamilyScope() : outer_(std::exchange(innermost_scope(), this)) {}
FamilyScope::~FamilyScope() { innermost_scope() = outer_; }

const Family& FamilyScope::family_for(SEXP description) {
  if (const Family* family = Rf_isString(description) != 0
                                 ? compiled_family(CHAR(STRING_ELT(description, 0)))
                                 : nullptr)
    return *family;
  FamilyScope& scope = *innermost_scope();
  constexpr int as_identical_does = 16;
  for (const auto& [known, family] : scope.built_) {
    if (R_compute_identical(known, description, as_identical_does) != 0) return *family;
  }
  std::unique_ptr<Family> family = built_from(description);
  if (family->calls_host && !scope.one_thread_) scope.one_thread_.emplace();
  return *scope.built_.emplace_back(description, std::move(family)).second;
}

}  // namespace fisherlik

#include "r/bridge_source.h"

#include "data/sample_evidence.h"
#include "r/bridge_regression.h"

namespace fisherlik {

std::shared_ptr<Sample> stand_in_of(SEXP fit) {
  std::shared_ptr<Sample> sample =
      sample_for(family_of(fit), observations_of(fit, field(fit, "pilot")));
  const Vector sizes = vector_from(field(fit, "sizes"));
  if (sizes.size() != 2) throw damaged_fit();
  sample->n = sizes[0];
  sample->exact_n = sizes[1];
  sample->elsewhere = [ask = Rcpp::Function(in_r("family_asker")(fit))](const Values& law,
                                                                        const Frame& frame) {
    const Vector sums = vector_from(ask(to_r(law.data(), law.size()), to_r(frame)));
    return Total{term_from(sums.data() + 1, static_cast<int>(law.size())), sums[0]};
  };
  return sample;
}

Elsewhere elsewhere_of(SEXP fit) {
  if (Rf_isNull(field(fit, "source")) != 0) return {};
  return [ask = Rcpp::Function(in_r("regression_asker")(fit))](
             const RegressionModel& model, Question question, const Vector& point,
             const Matrix& detail) {
    Record request(6);
    request.add("question", static_cast<double>(question))
        .add("beside", Rf_ScalarLogical(question == Question::harm ? 1 : 0));
    request.add("at", to_r(point)).add("detail", to_r(detail));
    request.add("frame", to_r(model.predictors().frame()))
        .add("bases", bases_for_r(model.predictors()));
    return matrix_from(ask(request.list()));
  };
}

}  // namespace fisherlik

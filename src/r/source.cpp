// One part's answers, for data that stay where they are.
#include "base/threads.h"
#include "data/sample_evidence.h"
#include "exports.h"
#include "fit/fit_regression.h"
#include "fit/separation.h"
#include "model/firth.h"
#include "r/bridge_regression.h"
#include "r/bridge_source.h"

using namespace fisherlik;

int core_threads() {
  return refusing_in_r([] { return usable_threads(); });
}

SEXP core_fit_source(SEXP specification) {
  return refusing_in_r([&] {
    return fit_for_r(specification,
                     fit_sample(family_of(specification), known_of(specification),
                                stand_in_of(specification), known_of(specification, "start")),
                     R_NilValue);
  });
}

// Checks the rows, and gives their weight: in all, and of those that are exact.
SEXP core_part_sizes(SEXP specification, SEXP data) {
  return refusing_in_r([&] {
    const auto sample = sample_for(family_of(specification), observations_of(specification, data));
    return to_r(std::array{sample->n, sample->exact_n}.data(), 2);
  });
}

// The magnitude of the sum, and then its parts.
SEXP core_part_likelihood(SEXP specification, SEXP data, const Rcpp::NumericVector& law) {
  return refusing_in_r([&] {
    const Family& family = family_of(specification);
    const SampleEvidence evidence(family, known_of(specification),
                                  sample_for(family, observations_of(specification, data)),
                                  frame_of(specification));
    const Total total = evidence.log_likelihood({law.begin(), law.end()});
    Values sums{total.magnitude};
    for (int k = 0; k < part_count(family.size()); ++k) sums.push_back(total.sum[k]);
    return to_r(sums.data(), sums.size());
  });
}

// `request` is a specification, with all that elsewhere_of() asks.
SEXP core_part_answer(SEXP request, SEXP rows) {
  return refusing_in_r([&] {
    const RegressionModel model(predictors_of(request, rows), response_of(request, rows), false);
    const Vector point = vector_from(field(request, "at"));
    const Matrix detail = matrix_from(field(request, "detail"));
    Matrix answer;
    switch (static_cast<Question>(Rf_asInteger(field(request, "question")))) {
      case Question::likelihood:
        answer = model.packed_log_likelihood(point, detail(0, 0));
        break;
      case Question::information:
        answer = model.expected_information(point);
        break;
      case Question::firth:
        answer = firth_moments(model, point, detail);
        break;
      case Question::harm:
        for (const Predictor& predictor : model.predictors().all()) {
          if (predictor.place == detail(0, 0)) answer = rows_harmed(model, predictor, point);
        }
    }
    return Record(2).add("answer", to_r(answer)).add("n", model.response().size()).list();
  });
}

void core_part_check(SEXP specification, SEXP rows) {
  refusing_in_r([&] {
    const Response response = response_of(specification, rows);
    for (const Formula& formula : formulas_of(rows)) check_finite(formula, response.data());
  });
}

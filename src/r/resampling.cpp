// Refitting a model to many samples.
#include "exports.h"
#include "fit/fit_family.h"
#include "fit/fit_regression.h"
#include "fit/many_fits.h"
#include "infer/distances.h"
#include "model/prediction.h"
#include "r/bridge_regression.h"

using namespace fisherlik;

namespace {

// Each column of `x` or of `weights` takes the place of the data's own.
class Samples {
 public:
  Samples(const Observations& data, SEXP samples)
      : data_(data), by_weights_(Rf_isNull(field(samples, "x")) != 0) {
    SEXP given = field(samples, by_weights_ ? "weights" : "x");
    values_ = REAL_RO(given);
    length_ = Rf_nrows(given);
    count_ = Rf_ncols(given);
  }

  std::size_t count() const { return count_; }
  Observations operator[](std::size_t k) const {
    Observations sample = data_;
    (by_weights_ ? sample.weights : sample.x) = Column(values_ + k * length_);
    return sample;
  }

 private:
  Observations data_;
  bool by_weights_;
  const double* values_;
  std::size_t length_;
  std::size_t count_;
};

// Each row's value of each parameter, into a block of rows of `values`.
void fill_parameters(const RegressionFit& found, Index first, Matrix& values) {
  const Predictors& predictors = found.model.predictors();
  Workspace work;
  for (std::size_t strip = 0; strip < Strips{predictors.rows()}.count(); ++strip) {
    predictors.place(found.fit.point, strip, work);
    for (int j = 0; j < predictors.family().size(); ++j) {
      const Prediction prediction(predictors, predictors.family().parameters[j].name,
                                  Vector::Zero(1), Vector::Ones(1));
      for (std::size_t i = 0; i < work.rows.size; ++i) {
        values(first + static_cast<Index>(work.first_row + i), j) =
            prediction.link().to_user(prediction.at(work, i).value);
      }
    }
  }
}

Record refits_for_r(const std::vector<Outcome>& outcomes, Index size, R_xlen_t more) {
  Matrix estimates = Matrix::Constant(static_cast<Index>(outcomes.size()), size, kNaN);
  Rcpp::CharacterVector statuses(estimates.rows());
  for (Index k = 0; k < estimates.rows(); ++k) {
    statuses[k] = outcomes[k].status();
    if (outcomes[k].fit) estimates.row(k) = outcomes[k].fit->estimate;
  }
  Record record(2 + more);
  record.add("estimates", to_r(estimates)).add("status", statuses);
  return record;
}

}  // namespace

SEXP core_refit_family(SEXP fit, SEXP samples) {
  return refusing_in_r([&] {
    const Family& family = family_of(fit);
    const Known known = known_of(fit);
    const Samples all(observations_of(fit, field(fit, "data")), samples);
    const Frame frame = frame_of(fit);
    const Vector point = maximum_of(fit);
    const auto outcomes = fit_each(all.count(), [&](std::size_t k) {
      return refit_observations(family, known, all[k], frame, point);
    });
    return refits_for_r(outcomes, point.size(), 0).list();
  });
}

// With `by_row`, also the parameters of each row of each sample.
SEXP core_refit_regression(SEXP fit, SEXP rows, SEXP samples, bool by_row) {
  return refusing_in_r([&] {
    const Family& family = family_of(fit);
    const Known known = known_of(fit);
    const std::vector<Formula> formulas = formulas_of(rows);
    const Response response = response_of(fit, rows);
    const Samples all(response.data(), samples);
    const bool firth = Rf_asLogical(field(fit, "firth")) == 1;
    const bool limit = Rf_asLogical(field(fit, "limit")) == 1;
    const Index size = maximum_of(fit).size();
    const auto length = static_cast<Index>(response.data().size);
    Matrix parameters = Matrix::Constant(by_row ? length * static_cast<Index>(all.count()) : 0,
                                         family.size(), kNaN);
    const auto outcomes = fit_each(all.count(), [&](std::size_t k) {
      const RegressionModel model =
          regression_of(family, known, formulas, response.with(all[k]), firth);
      if (model.size() != size)
        throw no_maximum("the sample lacks the rows that a coefficient needs.");
      const RegressionFit found = fit_regression(model, limit);
      if (!by_row && found.fit.estimate.hasNaN())
        throw no_maximum("the sample leaves a coefficient free.");
      if (by_row) fill_parameters(found, length * static_cast<Index>(k), parameters);
      return found.fit;
    });
    return refits_for_r(outcomes, size, 1).add("parameters", to_r(parameters)).list();
  });
}

// Counts of `total` draws among cells with these weights, in each of `count` columns.
SEXP core_multinomial(const Rcpp::NumericVector& weights, double total, int count) {
  const R_xlen_t cells = weights.size();
  Rcpp::NumericMatrix counts(static_cast<int>(cells), count);
  const bool even = total <= 2.0 * static_cast<double>(cells) &&
                    std::all_of(weights.begin(), weights.end(),
                                [&](double weight) { return weight == weights[0]; });
  std::vector<double> rest(cells + 1);
  for (R_xlen_t i = cells - 1; i >= 0; --i) rest[i] = rest[i + 1] + weights[i];
  for (int k = 0; k < count; ++k) {
    check_interrupt();
    double* column = counts.begin() + k * cells;
    double left = total;
    for (; even && left > 0; --left)
      ++column[static_cast<R_xlen_t>(draw_uniform() * static_cast<double>(cells))];
    for (R_xlen_t i = 0; i < cells && left > 0; ++i)
      left -= column[i] = draw_binomial(left, smaller(weights[i] / rest[i], 1));
  }
  return counts;
}

// A row of statistics for each column of Normal scores.
SEXP core_distances(const Rcpp::NumericMatrix& scores, SEXP weights) {
  return refusing_in_r([&] {
    Matrix distances(scores.ncol(), 3);
    const double* values = scores.begin();
    const double* counts = Rf_isNull(weights) != 0 ? nullptr : REAL_RO(weights);
    const std::size_t rows = scores.nrow();
    for_each_block(distances.rows(), 8, [&](std::size_t k) {
      const auto found = distances_from_uniform(values + k * rows, counts, rows);
      distances.row(static_cast<Index>(k)) << found[0], found[1], found[2];
    });
    return to_r(distances);
  });
}

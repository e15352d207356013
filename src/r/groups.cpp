// One family, fitted to each of many groups.
#include "data/sample_evidence.h"
#include "exports.h"
#include "fit/many_fits.h"
#include "r/bridge.h"

using namespace fisherlik;

// `rows` lists the rows group after group, and `ends` is where each group's list ends.
SEXP core_fit_groups(SEXP specification, SEXP data, const Rcpp::IntegerVector& rows,
                     const Rcpp::IntegerVector& ends) {
  return refusing_in_r([&] {
    const Family& family = family_of(specification);
    const Known known = known_of(specification);
    const Observations all = observations_of(specification, data);
    check_known(family, known);
    static_cast<void>(sample_for(family, all));
    const std::size_t columns = all.size == 0 ? 1 : Rf_xlength(field(data, "x")) / all.size;
    const int* order = rows.begin();
    const int* last = ends.begin();
    const Rcpp::CharacterVector names = parameter_names(family, known);
    const Index size = names.size();
    Matrix table = Matrix::Constant(ends.size(), 2 + 2 * size, kNaN);
    const auto outcomes = fit_each(ends.size(), [&](std::size_t k) {
      const int first = k == 0 ? 0 : last[k - 1];
      Observations group = all;
      group.size = last[k] - first;
      std::vector<double> values((columns + 1) * group.size);
      double n = 0;
      for (std::size_t i = 0; i < group.size; ++i) {
        const std::size_t row = order[first + i] - 1;
        for (std::size_t j = 0; j < columns; ++j)
          values[j * group.size + i] = all.x[j * all.size + row];
        const Event event = all.event(row);
        values[columns * group.size + i] = event.weight;
        if (!all.drop_missing || all.judge(event) == Verdict::keep) n += event.weight;
      }
      group.x = Column(values.data());
      if (all.weights.present()) group.weights = Column(&values[columns * group.size]);
      table(static_cast<Index>(k), 0) = n;
      return fit_observations(family, known, group, {}).fit;
    });
    Rcpp::CharacterVector statuses(table.rows());
    Rcpp::CharacterVector reasons(table.rows());
    for (Index k = 0; k < table.rows(); ++k) {
      const auto& [fit, refusal] = outcomes[k];
      if (fit)
        table.row(k).tail(1 + 2 * size) << fit->estimate.transpose(), fit->std_error.transpose(),
            fit->log_likelihood;
      statuses[k] = outcomes[k].status();
      SET_STRING_ELT(reasons, k, refusal ? Rf_mkChar(refusal->what()) : NA_STRING);
    }
    return Record(4)
        .add("table", to_r(table))
        .add("names", names)
        .add("status", statuses)
        .add("reason", reasons)
        .list();
  });
}

#include "fit/cusps.h"

#include <set>

#include "fit/starts.h"

namespace fisherlik {
namespace {

// A direction with less than this share of the rows' squares is not settled by them.
constexpr double kUnsettled = 1e-14;

// The main predictor's level that puts the cusp on this value, whatever the link.
double level_at(const RegressionModel& model, double x, double trials) {
  if (model.predictors().main().role != Role::cusp) return level_of(model, x, trials);
  const Family& family = model.family();
  const Frame& frame = model.predictors().frame();
  Terms links(family.size());
  links[family.main] = Term(family.link(family.main, frame).from_user(x));
  return family.row_of(links, frame)[family.main].value;
}

}  // namespace

Creases cusps_of(const RegressionModel& model) {
  const Index width = model.predictors().main().width();
  std::set<std::vector<double>> rows;
  model.for_each_row(
      model.strips(), Vector::Zero(model.size()), [&](const Workspace& work, std::size_t i) {
        const Event event = model.response().data().event(work.row(i));
        std::vector<double> row(width + 1);
        for (Index j = 0; j < width; ++j) row[j] = work.columns[0][j][i];
        row[width] = level_at(model, std::isfinite(event.lower) ? event.lower : event.upper,
                              model.response().trials(work.row(i))) -
                     work.rows.coordinates[model.family().main][i];
        if (std::isfinite(row[width])) rows.insert(std::move(row));
      });
  const auto count = static_cast<Index>(rows.size());
  Creases creases{Matrix(width, count), Vector(count), model.predictors().main().role == Role::cusp,
                  model.response().size()};
  Index k = 0;
  for (const std::vector<double>& row : rows) {
    creases.normals.col(k) = Eigen::Map<const Vector>(row.data(), width);
    creases.places[k++] = row[width];
  }
  return creases;
}

bool has_closed_windows(const RegressionModel& model) {
  const Observations& data = model.response().data();
  for (std::size_t row = 0; model.response().truncated() && row < data.size; ++row) {
    const Interval window = data.window_of(data.event(row));
    if (std::isfinite(window.upper - window.lower)) return true;
  }
  return false;
}

bool is_settled_within(const RegressionModel& model, const Vector& point, double margin) {
  const Index width = model.predictors().main().width();
  const Observations& data = model.response().data();
  Matrix products = Matrix::Zero(width, width);
  Vector row(width);
  model.for_each_row(model.strips(), point, [&](const Workspace& work, std::size_t i) {
    const RowLaw law = model.response().law_of(model.predictors(), work, i);
    const Interval window = law.places_of(data.window_of(data.event(work.row(i))));
    const Bulk bulk = law.distribution().bulk();
    if (smaller(bulk.centre - window.lower, window.upper - bulk.centre) < margin * bulk.width)
      return;
    for (Index j = 0; j < width; ++j) row[j] = work.columns[0][j][i];
    products += row.lazyProduct(row.transpose());
  });
  return width == 0 || spectrum(products).values[0] > kUnsettled * products.trace();
}

}  // namespace fisherlik

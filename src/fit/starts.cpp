#include "fit/starts.h"

#include <random>

#include "data/summary.h"

namespace fisherlik {
namespace {

constexpr std::size_t kStartRows = 1500;
// Successes are scaled to this many trials, so that they can share one law.
constexpr double kCommonTrials = 20;
// A mixture's lines are tried with a difference in each of this many slopes.
constexpr Index kMostCrossed = 4;
// A narrow component is tried with these shares of the residuals' spread, and with these odds,
// along the best few of this many lines.
constexpr std::array kNarrowComponents{0.1, 0.3};
constexpr double kNarrowOdds = 0.08;
constexpr std::size_t kNarrowLines = 3;
constexpr int kNarrowTrials = 600;
// A law of all zeros, or of none, starts at this log or logit.
constexpr double kFarStart = 6;
// The log of the narrowest spread that rounding leaves room for.
constexpr double kLeastLogSpread = -36;

double representative(const Observations& data, const Event& event) {
  if (event.exact()) return event.lower;
  const Interval range = data.range_of(event);
  if (std::isinf(range.upper)) return range.lower + (data.discrete() ? 1 : 0);
  return std::isinf(range.lower) ? range.upper : range.lower / 2 + range.upper / 2;
}

// A small ridge gives coefficients to columns that these few rows do not tell apart.
Vector least_squares(const Matrix& columns, const Vector& values, const Vector& weights) {
  const Index width = columns.rows();
  Matrix products = Matrix::Zero(width, width);
  Vector sums = Vector::Zero(width);
  for (Index i = 0; i < columns.cols(); ++i) {
    if (i % 64 == 63) check_interrupt();
    for (Index j = 0; j < width; ++j)
      products.col(j).tail(width - j) +=
          weights[i] * columns(j, i) * columns.col(i).tail(width - j);
    sums += weights[i] * values[i] * columns.col(i);
  }
  Matrix ridged = products.selfadjointView<Eigen::Lower>();
  const Matrix plain = ridged;
  ridged.diagonal().array() += 1e-11 * ridged.trace();
  const std::optional<Matrix> whitening = whitener(ridged);
  Vector solution = Vector::Zero(width);
  for (int pass = 0; whitening && pass < 2; ++pass) {
    solution += times(*whitening, transpose_times(*whitening, sums - times(plain, solution)));
  }
  return solution;
}

double order_statistic(const Vector& values, Index rank) {
  std::vector<double> copy(values.data(), values.data() + values.size());
  std::nth_element(copy.begin(), copy.begin() + rank, copy.end());
  return copy[rank];
}

}  // namespace

double level_of(const RegressionModel& model, double x, double trials) {
  const Family& family = model.family();
  const double y = standardise(model.predictors().frame(), x);
  if (family.axis() == Axis::scaled) return family.main_sign * log(larger(y, 1e-3));
  if (family.axis() != Axis::count) return y;
  if (family.support != Support::counts) return log((y + 0.5) / (larger(trials - y, 0) + 0.5));
  return model.predictors().main().role == Role::probability ? -log(y + 0.5) : log(y + 0.5);
}

Frame frame_near(const Family& family, const Response& response) {
  const Observations& data = response.data();
  if (family.axis() == Axis::count) return family.frame_at(0, 1, data.trials);
  std::vector<Pilot::Row> values;
  for (std::size_t stride = 1 + data.size / kStartRows; values.empty() && stride > 0; stride /= 2) {
    for (std::size_t row = 0; row < data.size; row += stride) {
      const Event event = data.event(row);
      if (event.weight > 0 && std::isfinite(representative(data, event)))
        values.push_back({representative(data, event), 1});
    }
  }
  if (values.empty()) values.push_back({0.5, 1});
  double least = kInfinity;
  for (std::size_t row = 0; family.threshold() >= 0 && row < data.size; ++row) {
    if (const Event event = data.event(row); event.weight > 0) least = smaller(least, event.upper);
  }
  return family.frame_near(Pilot(std::move(values)), least, data.trials);
}

Starts::Starts(const RegressionModel& model) : model_(model) {
  const Predictors& predictors = model.predictors();
  const Observations& data = model.response().data();
  const Strips few = model.strips().thinned_to(kStartRows + 20 * model.size());
  const auto most = static_cast<Index>(std::min(few.rows, few.count() * kStripRows));
  for (const Predictor& predictor : predictors.all()) {
    rows_.columns.emplace_back(Matrix::Zero(predictor.width(), most));
    rows_.constants.emplace_back(Vector::Zero(most));
  }
  rows_.values = rows_.raw = rows_.weights = Vector::Zero(most);
  Workspace work;
  Index used = 0;
  for (std::size_t strip = 0; strip < few.count(); ++strip) {
    predictors.place(Vector::Zero(model.size()), few.index(strip), work);
    for (std::size_t i = 0; i < work.rows.size; ++i) {
      const Event event = data.event(work.first_row + i);
      const double trials = model.response().trials(work.first_row + i);
      const double x = representative(data, event);
      const double level = level_of(model, x, trials);
      if (event.weight == 0 || !std::isfinite(level)) continue;
      for (std::size_t k = 0; k < predictors.all().size(); ++k) {
        const Predictor& predictor = predictors.all()[k];
        for (Index j = 0; j < predictor.width(); ++j)
          rows_.columns[k](j, used) = work.columns[k][j][i];
        rows_.constants[k][used] = predictor.level_for(work.rows.coordinates[predictor.place][i]);
      }
      rows_.raw[used] = data.support == Support::successes
                            ? std::round(x / larger(trials, 1) * kCommonTrials)
                            : x;
      rows_.values[used] = data.has_atom && x == 0 ? 0 : level - rows_.constants[0][used];
      rows_.weights[used++] = event.weight;
    }
  }
  // One row with no effect stands in if there is none.
  used = std::max<Index>(used, 1);
  for (Matrix& columns : rows_.columns) columns.conservativeResize(Eigen::NoChange, used);
  for (Vector& constants : rows_.constants) constants.conservativeResize(used);
  rows_.values.conservativeResize(used);
  rows_.raw.conservativeResize(used);
  rows_.weights = rows_.weights.head(used).cwiseMax(kSmallestNormal).eval();
  rows_.weights = (rows_.weights / rows_.weights.maxCoeff()).cwiseMax(1e-6).eval();

  // A zero that has a probability of its own says nothing of the line.
  const Vector on_line =
      data.has_atom ? Vector((rows_.raw.array() > 0).select(rows_.weights, 1e-9)) : rows_.weights;
  main_ = least_squares(rows_.columns[0], rows_.values, on_line);
  // Reweighting comes near the least absolute residuals, which wild values cannot drag away.
  const bool heavy = model.family().peaks_at_clusters || model.family().rows_have_links;
  for (int round = 0; heavy && round < 25; ++round) {
    const Vector sizes = residuals(main_).cwiseAbs();
    const double floor = order_statistic(sizes, sizes.size() / 2) / 4;
    if (floor > 0)
      main_ = least_squares(rows_.columns[0], rows_.values,
                            on_line.cwiseQuotient((sizes / floor).cwiseMax(1)));
  }
}

Vector Starts::residuals(const Vector& main) const {
  return rows_.values - transpose_times(rows_.columns[0], main);
}

// The coordinates of laws that suit all the residuals from a line, or with none the values
// themselves: the usual law, or with `more` the family's others.
std::vector<Values> Starts::constants_for(const Vector* main, Known known, bool more) const {
  const Family& family = model_.family();
  Frame frame = model_.predictors().frame();
  if (main != nullptr && frame.axis == Axis::count) {
    Values coordinates(family.size(), 0.3);
    coordinates[family.main] = 0;
    return std::vector<Values>(more ? 0 : 1, coordinates);
  }
  if (family.support == Support::successes) known.trials = frame.trials = kCommonTrials;
  // A frame of round numbers keeps the digits of tiny residuals.
  if (main != nullptr && frame.axis == Axis::linear) {
    for (int j = 0; j < family.size(); ++j) {
      if (family.parameters[j].role == Role::scale) known.fix(j, known[j] / frame.unit);
    }
    frame = family.plain_frame();
  }
  const Vector rest = main != nullptr ? residuals(*main) : rows_.raw;
  std::vector<Pilot::Row> values;
  for (Index i = 0; i < rest.size(); ++i) {
    const double level = frame.axis == Axis::linear ? rest[i] : std::clamp(rest[i], -25.0, 25.0);
    const double x =
        main == nullptr || (frame.has_atom && rows_.raw[i] == 0)
            ? rows_.raw[i]
            : restore(frame, frame.axis == Axis::scaled ? exp(family.main_sign * level) : level);
    values.push_back({x, rows_.weights[i] * static_cast<double>(model_.strips().rows) /
                             static_cast<double>(rest.size())});
  }
  const Pilot pilot(std::move(values));
  std::vector<Values> laws = more ? family.more_starts(pilot, known)
                                  : std::vector<Values>(1, start_of(family, pilot, known));
  for (Values& law : laws) {
    Terms links(family.size());
    for (int j = 0; j < family.size(); ++j) {
      const Link link = family.link(j, frame);
      const double coordinate = link.from_user(known.value_or(j, law[j]));
      const bool logged = link.shape == Link::Shape::log || link.shape == Link::Shape::logit;
      // A parameter with no units of its own may have the data's.
      const bool clamped = logged && (!family.takes_unit_from_data() || std::isinf(coordinate));
      links[j] =
          Term(std::isnan(coordinate) ? 0
               : !clamped             ? coordinate
                          : std::clamp(coordinate, main != nullptr ? kLeastLogSpread : -kFarStart,
                                       main != nullptr ? -2 * kLeastLogSpread : kFarStart));
    }
    law = values_of(family.row_of(links, frame));
  }
  return laws;
}

Vector Starts::point_of(const Values& constants, const Vector* main) const {
  const std::vector<int>& like_main = model_.family().like_main;
  Vector point(model_.size());
  for (std::size_t k = 0; k < rows_.columns.size(); ++k) {
    const Predictor& predictor = model_.predictors().all()[k];
    const bool is_like = std::count(like_main.begin(), like_main.end(), predictor.place) > 0;
    const bool follows =
        main != nullptr && (k == 0 || (is_like && predictor.width() == main->size()));
    Vector wanted =
        Vector::Constant(rows_.values.size(), predictor.level_for(constants[predictor.place]));
    if (!follows) wanted -= rows_.constants[k];
    if (!follows && is_like && main != nullptr) wanted += transpose_times(rows_.columns[0], *main);
    auto part = point.segment(predictor.first, predictor.width());
    if (predictor.formula.intercept && (follows || predictor.lone)) {
      part.setZero();
      part[0] = wanted.mean() / predictor.columns.basis().matrix(0, 0);
    } else {
      part = least_squares(rows_.columns[k], wanted, rows_.weights);
    }
    if (follows) part += *main;
  }
  return model_.box().clamp(point);
}

Vector Starts::complete(const Vector& main, const Known& known) const {
  const Vector* line = model_.family().starts_from_line ? &main : nullptr;
  return point_of(constants_for(line, known, false).front(), line);
}

std::vector<Vector> Starts::of_family() const {
  const Family& family = model_.family();
  const Known& known = model_.predictors().known();
  std::vector<Vector> starts;
  if (!family.is_built) return starts;
  const bool sloped = family.starts_from_line && main_.size() > 1;
  for (const Values& law : constants_for(sloped ? &main_ : nullptr, known, true))
    starts.push_back(point_of(law, sloped ? &main_ : nullptr));
  if (family.components == 1 || main_.size() < 2) return starts;
  // The components may be told apart by their level alone, or by their slopes alone.
  if (sloped) starts.push_back(point_of(constants_for(nullptr, known, false).front(), nullptr));
  const double deviation =
      sqrt(residuals(main_).squaredNorm() / static_cast<double>(rows_.values.size()));
  const std::vector<Predictor>& all = model_.predictors().all();
  for (Index column = 1; column < std::min(main_.size(), kMostCrossed + 1); ++column) {
    for (const double tilt : {-deviation, deviation}) {
      Vector point = usual();
      for (std::size_t k = 0; k < family.like_main.size(); ++k) {
        const Predictor* other = model_.predictors().free_at(family.like_main[k]);
        if (other == nullptr || other->width() != main_.size()) continue;
        point[other->first] = point[all[0].first] + (point[other->first] - point[all[0].first]) / 4;
        point[other->first + column] += tilt * static_cast<double>(k + 1);
      }
      point[column] -= tilt;
      starts.push_back(std::move(point));
    }
  }
  if (sloped && deviation > 0 && main_.size() <= kMostCrossed + 1) {
    for (Vector& point : with_narrow_component(deviation)) starts.push_back(std::move(point));
  }
  return starts;
}

Vector Starts::at_rung(double rung) const {
  const int place = model_.family().ladder_on;
  Known known = model_.predictors().known();
  known.fix(place, model_.family().link(place, model_.predictors().frame()).to_user(rung));
  Vector point = made_feasible(model_, complete(main_, known));
  point[model_.predictors().free_at(place)->first] = rung;
  return point;
}

// The best of the lines through subsets that are drawn by a generator with a fixed seed.
std::vector<Vector> Starts::through_few_rows(
    int trials, std::size_t kept, const std::function<Misfit(const Vector&)>& misfit) const {
  const Index width = main_.size();
  const Vector rest = residuals(main_);
  std::minstd_rand generator;
  std::vector<std::pair<Misfit, Vector>> lines;
  for (int trial = 0; trial < trials; ++trial) {
    Matrix columns(width, width);
    Vector values(width);
    for (Index k = 0; k < width; ++k) {
      const auto row = static_cast<Index>(generator() % rest.size());
      columns.col(k) = rows_.columns[0].col(row);
      values[k] = rest[row];
    }
    Vector line = main_ + least_squares(columns, values, Vector::Ones(width));
    const Misfit found = misfit(line);
    if (!std::isnan(found.size)) lines.emplace_back(found, std::move(line));
  }
  std::sort(lines.begin(), lines.end(),
            [](const auto& a, const auto& b) { return a.first.size < b.first.size; });
  std::vector<Vector> best;
  for (const auto& entry : lines) {
    const Vector& line = entry.second;
    const auto near = [&](const Vector& other) {
      return (other - line).norm() <= entry.first.reach;
    };
    if (best.size() < kept && std::none_of(best.begin(), best.end(), near)) best.push_back(line);
  }
  return best;
}

// A mixture's first component along a line that many rows lie close to, and its second over all.
std::vector<Vector> Starts::with_narrow_component(double deviation) const {
  const Family& family = model_.family();
  const Predictors& predictors = model_.predictors();
  const Values law = constants_for(&main_, predictors.known(), false).front();
  const auto log_width = [&](const Values& at, int k) {
    return log(family.components_of(at, predictors.frame())[k].bulk.width);
  };
  const auto with_width = [&](Values at, int k, double width) {
    const int place = family.components_of(at, predictors.frame())[k].spread;
    if (place < 0) return at;
    Values moved = at;
    moved[place] += 1;
    at[place] += (log(width) - log_width(at, k)) / (log_width(moved, k) - log_width(at, k));
    return at;
  };
  const Eigen::ArrayXd wide = (residuals(main_) / deviation).array().square() / 2;
  std::vector<Vector> starts;
  for (const double narrowness : kNarrowComponents) {
    const double width = narrowness * deviation;
    const auto loss = [&](const Vector& line) {
      const Vector rest = residuals(line);
      double gain = 0;
      for (Index i = 0; i < rest.size(); ++i) {
        const double log_odds = wide[i] - rest[i] * rest[i] / (2 * width * width);
        if (log_odds > -10)
          gain += rows_.weights[i] * softplus(log_odds + log(kNarrowOdds / narrowness));
      }
      return Misfit{-gain, 2 * width};
    };
    Values own = with_width(with_width(law, 0, width), 1, deviation);
    own[family.main] = own[family.like_main[0]] = 0;
    own[family.size() - family.components + 1] = log(kNarrowOdds);
    for (const Vector& line : through_few_rows(kNarrowTrials, kNarrowLines, loss)) {
      starts.push_back(point_of(own, &main_));
      starts.back().head(line.size()) += line - main_;
    }
  }
  return starts;
}

std::vector<Vector> Starts::for_heavy_tails() const {
  const Known& known = model_.predictors().known();
  std::vector<Vector> starts;
  const bool bumpy = model_.family().peaks_at_clusters ||
                     (model_.family().has_walls && model_.response().truncated());
  if (bumpy && main_.size() > 0 && main_.size() <= 30) {
    Known heavy = known;
    if (const int df = model_.family().find(Role::reciprocal); df >= 0)
      heavy.fix(df, known.value_or(df, 1));
    // Rousseeuw's least median of squares.
    const Index rows = rows_.values.size();
    const auto median = [&](const Vector& line) {
      const double size = order_statistic(residuals(line).cwiseAbs(),
                                          std::min(rows - 1, (rows + main_.size()) / 2));
      return Misfit{size, size / 3};
    };
    for (const Vector& line : through_few_rows(300, rows < 200 ? 16 : 5, median))
      starts.push_back(complete(line, heavy));
  }
  return starts;
}

Vector made_feasible(const RegressionModel& model, Vector point) {
  for (int attempt = 0; attempt < 12 && !model.at(point).finite(); ++attempt) {
    for (const Predictor& predictor : model.predictors().all()) {
      auto part = point.segment(predictor.first, predictor.width());
      const bool main = predictor.place == model.family().main;
      const bool widens =
          predictor.role == Role::scale && (!main || model.family().axis() == Axis::scaled);
      if (predictor.formula.intercept && (widens || (!main && predictor.role == Role::positive))) {
        part[0] += (widens ? 1 : -1) * std::pow(1.6, attempt);
      } else if (predictor.role == Role::threshold && predictor.formula.intercept) {
        part[0] -= std::pow(1.6, attempt);
      } else if (main && model.family().has_walls && predictor.formula.intercept) {
        // Whatever the offsets, one way or the other takes every row inside.
        part[0] += std::pow(-2, attempt) / 4;
      } else if (predictor.role == Role::tail_index || predictor.role == Role::skew ||
                 (main && attempt > 3)) {
        part /= 4;
      }
    }
  }
  return point;
}

}  // namespace fisherlik

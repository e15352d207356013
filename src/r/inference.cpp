// What is read from a fit's likelihood: information, intervals, curves and functions.
#include <unordered_map>
#include "base/threads.h"

#include "exports.h"
#include "fit/errors.h"
#include "fit/search.h"
#include "infer/branches.h"
#include "infer/intervals.h"
#include "infer/parameter_function.h"
#include "marginal/marginal_model.h"
#include "model/regression_model.h"
#include "r/bridge.h"

using namespace fisherlik;

namespace {

std::vector<Index> indices_from(SEXP positions) {
  std::vector<Index> indices;
  for (const int position : Rcpp::IntegerVector(positions)) indices.push_back(position - 1);
  return indices;
}

// An R function of some parameters' values that gives a vector. Its elements are mostly differenced
// at the same places, so what it gave there is kept.
class VectorFunction {
 public:
  explicit VectorFunction(SEXP function) : call_(function) {}

  Differenced::Function element(Index k) {
    return [this, k](const Vector& values) {
      std::string key(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
      const auto known = kept_.find(key);
      if (known != kept_.end()) return element_of(known->second, k);
      Vector found = vector_from(call_(to_r(values)));
      const double value = element_of(found, k);
      if (found.size() > 1 && (room_ -= found.size() + values.size() + kRoomOfEntry) > 0)
        kept_.emplace(std::move(key), std::move(found));
      return value;
    };
  }

 private:
  static constexpr Index kRoomOfEntry = 20;

  static double element_of(const Vector& values, Index k) {
    return k < values.size() ? values[k] : kNaN;
  }

  Rcpp::Function call_;
  std::unordered_map<std::string, Vector> kept_;
  Index room_ = 50000000;
};

void check_unchanged(SEXP fit, const Model& model, const Profile& profile) {
  if (Rf_isNull(field(fit, "source")) != 0 || Rf_asLogical(field(fit, "firth")) == 1) return;
  const double stored = Rf_asReal(field(fit, "loglik"));
  const Evaluation now = model.unreined(profile.maximum());
  if (abs(now.value + model.constant() - stored) <
      (model.creased() ? 1e-6 : 1e-11) * (1 + abs(stored)) + 100 * now.noise)
    return;
  throw bad_input("the data have changed since they were fitted.\nFit them again.");
}

// Where a family has degenerate corners, its higher places are those, and are left out on purpose.
void check_not_outdone(SEXP fit, const Model& model, const Profile& profile) {
  check_unchanged(fit, model, profile);
  if (!profile.higher()) return;
  if (Rf_isNull(field(fit, "likelihood"))) {
    const auto landscape = landscape_of(model);
    if (!landscape->has_corners() || dynamic_cast<const MarginalModel*>(&model) != nullptr)
      check_no_higher_peak(*landscape, profile.maximum(), *profile.higher());
    return;
  }
  std::string values;
  for (Index j = 0; j < model.size(); ++j) {
    values += (j > 0 ? ", " : "") + model.name(j) + " = " +
              shown(model.link(j).to_user(profile.higher()->point[j]));
  }
  throw no_convergence(
      "the profile found a higher maximum than the fit's: the log-likelihood reaches " +
      shown(profile.higher()->value) + " at " + values +
      ".\nFit again with that as `start`, or with `starts`.");
}

}  // namespace

// At the maximum, or at the parameter values `at`.
SEXP core_information(SEXP fit, bool expected, SEXP at) {
  return with_model_of(fit, [&](const Model& model) {
    Vector point = maximum_of(fit);
    if (!Rf_isNull(at)) {
      const Vector values = vector_from(at);
      for (Index j = 0; j < model.size(); ++j) point[j] = model.link(j).from_user(values[j]);
      point = model.point_at(point);
    }
    const Matrix information =
        expected ? model.expected_information(point) : -model.curvature_at(point).hessian;
    return to_r(information_for_user(model, point, information));
  });
}

SEXP core_expected_covariance(SEXP fit) {
  return with_model_of(fit, [&](const Model& model) {
    Evaluation maximum = model.at(maximum_of(fit));
    maximum.hessian = -model.expected_information(maximum.point);
    const Fit described = describe_maximum(model, maximum);
    return to_r(Matrix(described.std_error.asDiagonal() * described.correlation *
                       described.std_error.asDiagonal()));
  });
}

// Each observation's weight, and its score or its influence on the estimates.
SEXP core_scores(SEXP fit, bool influence) {
  return with_model_of(fit, [&](const Model& model) {
    const Vector point = maximum_of(fit);
    const Contributions each = model.contributions(point);
    const Matrix map =
        influence ? influence_map(model, model.curvature_at(point)) : score_map(model, point);
    return Record(2)
        .add("values", to_r(product(each.scores, map)))
        .add("weights", to_r(each.weights))
        .list();
  });
}

// Each parameter's lowest and highest possible value.
SEXP core_ranges(SEXP fit) {
  return with_model_of(fit, [&](const Model& model) {
    Matrix ranges(model.size(), 2);
    for (Index j = 0; j < model.size(); ++j) {
      const Link link = model.link(j);
      ranges(j, link.increasing() ? 0 : 1) = link.to_user(link.lowest);
      ranges(j, link.increasing() ? 1 : 0) = link.to_user(link.highest);
    }
    return to_r(ranges);
  });
}

SEXP core_limits(SEXP fit, SEXP parameters, double level, const std::string& method) {
  return with_model_of(fit, [&](const Model& model) {
    const Vector estimate = vector_from(field(fit, "coefficients"));
    const std::vector<Index> wanted = indices_from(parameters);
    Inversion inversion(model, maximum_of(fit), test_kind_of(method));
    Matrix limits(wanted.size(), 2);
    Progress progress("Profiling", wanted.size());
    for (Index k = 0; k < limits.rows(); ++k) {
      progress.reach(k);
      const auto found =
          parameter_limits(inversion, wanted[k], estimate[wanted[k]], goal_for(level));
      limits.row(k) << found[0], found[1];
    }
    check_not_outdone(fit, model, inversion.profile());
    return to_r(limits);
  });
}

SEXP core_test(SEXP fit, SEXP parameters, SEXP values, const std::string& method, bool expected) {
  return with_model_of(fit, [&](const Model& model) {
    Inversion inversion(model, maximum_of(fit), test_kind_of(method));
    const double statistic =
        test_statistic(inversion, indices_from(parameters), vector_from(values), expected);
    check_not_outdone(fit, model, inversion.profile());
    return to_r(&statistic, 1);
  });
}

SEXP core_check_unchanged(SEXP fit) {
  return with_model_of(fit, [&](const Model& model) {
    check_unchanged(fit, model, Profile(model, maximum_of(fit)));
    return R_NilValue;
  });
}

// NA where no exact interval is known.
SEXP core_exact_limits(SEXP fit, SEXP parameters, double level) {
  return refusing_in_r([&] {
    const auto model = family_model_of(fit);
    SEXP summary = field(fit, "summary");
    const std::vector<Index> wanted = indices_from(parameters);
    Matrix limits = Matrix::Constant(static_cast<Index>(wanted.size()), 2, kNaN);
    for (Index k = 0; k < limits.rows() && !Rf_isNull(summary); ++k) {
      const std::optional<Interval> found = model->family().exact_interval(
          {summary_from(summary), model->known(), model->place(wanted[k]), (1 - level) / 2});
      if (found) limits.row(k) << found->lower, found->upper;
    }
    return to_r(limits);
  });
}

SEXP core_relative_loglik(SEXP fit, SEXP parameters, SEXP values) {
  return with_model_of(fit, [&](const Model& model) {
    Profile profile(model, maximum_of(fit), surroundings_of(model));
    check_unchanged(fit, model, profile);
    const Eigen::Map<const Matrix> rows(REAL(values), Rf_nrows(values), Rf_ncols(values));
    return to_r(relative_log_likelihoods(model, profile, indices_from(parameters), rows));
  });
}

// The function's error by the delta method, as a combination of independent standard Normal
// variables.
// The `quantity` gives a vector, and the result has a row for each of its `elements`.
SEXP core_function_error(SEXP fit, SEXP quantity, SEXP uses, SEXP elements) {
  return with_model_of(fit, [&](const Model& model) {
    const Evaluation maximum = model.curvature_at(maximum_of(fit));
    const Errors errors(model, maximum);
    VectorFunction function(quantity);
    const std::vector<Index> wanted = indices_from(elements);
    Matrix rows(wanted.size(), errors.local().gradient.size());
    for (Index k = 0; k < rows.rows(); ++k) {
      check_interrupt();
      const ParameterFunction target(model, indices_from(uses), maximum.point,
                                     function.element(wanted[k]));
      rows.row(k) = errors.of(target.at(maximum.point).gradient) * target.unit();
    }
    return to_r(rows);
  });
}

SEXP core_function_limits(SEXP fit, SEXP quantity, SEXP uses, SEXP elements, double level,
                          const std::string& method) {
  return with_model_of(fit, [&](const Model& model) {
    VectorFunction function(quantity);
    const std::vector<Index> wanted = indices_from(elements);
    Matrix limits(wanted.size(), 2);
    Progress progress("Profiling", wanted.size());
    for (Index k = 0; k < limits.rows(); ++k) {
      progress.reach(k);
      Inversion inversion(model, maximum_of(fit), test_kind_of(method));
      const ParameterFunction target(model, indices_from(uses), maximum_of(fit),
                                     function.element(wanted[k]));
      add_starts_for(indices_from(uses), goal_for(level), model, inversion.profile());
      for (const Index side : {0, 1})
        limits(k, side) =
            target.unit() *
            inversion.limit(target, (side == 0 ? -1 : 1) * goal_for(level), kEndOfPlainScale);
      check_not_outdone(fit, model, inversion.profile());
    }
    progress.reach(wanted.size());
    return to_r(limits);
  });
}

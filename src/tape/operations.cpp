#include "tape/operations.h"

#include <functional>
#include <unordered_map>

#include "math/set_rows.h"
#include "tape/formulas.h"

namespace fisherlik {
namespace {

using formulas::One;
using formulas::Two;

inline void put(double* place, std::size_t row, double value) {
  if (place != nullptr) place[row] = value;
}

template <One (*kFunction)(const One&)>
[[gnu::flatten]] void unary(const Run& given, std::size_t first_row, std::size_t last_row) {
  const Run run = given;
  for (std::size_t i = first_row; i < last_row; ++i) {
    const One result = kFunction(One::variable(run.arguments[0][i], 0));
    // An infinite argument, such as the end of an open interval, stays so as the parameters move.
    const bool stuck = std::isinf(run.arguments[0][i]);
    run.value[i] = result.value;
    put(run.first[0], i, stuck ? 0 : result.gradient[0]);
    put(run.second[0], i, stuck ? 0 : result.hessian[0]);
  }
}

template <Two (*kFunction)(double, double, double)>
[[gnu::flatten]] void binary(const Run& given, std::size_t first_row, std::size_t last_row) {
  const Run run = given;
  for (std::size_t i = first_row; i < last_row; ++i) {
    const Two result = kFunction(run.arguments[0][i], run.arguments[1][i], run.data[i]);
    run.value[i] = result.value;
    put(run.first[0], i, result.a);
    put(run.first[1], i, result.b);
    put(run.second[0], i, result.aa);
    put(run.second[1], i, result.ab);
    put(run.second[2], i, result.bb);
  }
}

template <class Function>
void plain(const Run& run, std::size_t first_row, std::size_t last_row) {
  double* value = run.value;
  with_reader(run.arguments[0], [&](auto a) {
    with_reader(run.arguments[1], [&](auto b) {
      set_rows(value, first_row, last_row, [=](std::size_t i) { return Function()(a(i), b(i)); });
    });
  });
}

template <int kPiece>
void of_family(const Run& run, std::size_t first_row, std::size_t last_row) {
  for (std::size_t i = first_row; i < last_row; ++i) {
    std::array<double, 3> arguments{};
    for (int j = 0; j < 3 && run.arguments[j].values != nullptr; ++j)
      arguments[j] = run.arguments[j][i];
    const auto term = (*run.function)(arguments, run.data[i], kPiece);
    run.value[i] = term.value;
    for (int j = 0; j < 3; ++j) put(run.first[j], i, term.gradient[j]);
    for (int j = 0; j < 6; ++j) put(run.second[j], i, term.hessian[j]);
  }
}

// Of one argument, and an order in the datum.
template <One (*kFunction)(double, double)>
void with_order(const Run& run, std::size_t first_row, std::size_t last_row) {
  for (std::size_t i = first_row; i < last_row; ++i) {
    const One result = kFunction(run.arguments[0][i], run.data[i]);
    run.value[i] = result.value;
    put(run.first[0], i, result.gradient[0]);
    put(run.second[0], i, result.hessian[0]);
  }
}

// Of a probability and two shapes. The datum says whether the tail is the lower one.
template <Shaped kLaw>
void quantiles(const Run& run, std::size_t first_row, std::size_t last_row) {
  for (std::size_t i = first_row; i < last_row; ++i) {
    run.value[i] =
        rough_quantile(kLaw, run.arguments[0][i], run.arguments[1][i], run.arguments[2][i],
                       run.data[i] != 0 ? Tail::lower : Tail::upper);
  }
}

template <One (*kFunction)(const One&), unsigned kTraits = 0>
constexpr Operation kCurve{unary<kFunction>, 1, kTraits};

template <One (*kFunction)(const One&)>
constexpr Operation kSteps{unary<kFunction>, 0, Operation::kStepwise};

template <Two (*kFunction)(double, double, double)>
constexpr Operation kStepsOfTwo{binary<kFunction>, 0, Operation::kStepwise};

template <One (*kFunction)(const One&)>
constexpr Operation tail_beside(const char* complement, unsigned traits) {
  return {unary<kFunction>, 1, traits, Partials::stored, complement};
}

}  // namespace

const Operation* find_operation(std::string_view name) {
  using namespace formulas;
  constexpr unsigned form = Operation::kKeepsForm;
  constexpr unsigned quadratic = Operation::kQuadratic;
  constexpr unsigned mirrored = Operation::kMirrored;
  constexpr unsigned searched = Operation::kStepwise | Operation::kMainThread;
  static const std::unordered_map<std::string_view, Operation> table{
      {"+", {plain<std::plus<>>, 0, form, Partials::plus}},
      {"-", {plain<std::minus<>>, 0, form, Partials::minus}},
      {"*", {plain<std::multiplies<>>, 0b010, form | quadratic, Partials::times}},
      // A step of a product so long that it may leave the range of a double.
      {"long_times", {plain<std::multiplies<>>, 0b010, form | quadratic, Partials::times}},
      {"/", {binary<divide>, 0b110, form}},
      {"^", {binary<power>, 0b111, form}},
      {"power_of_constant", {binary<power_of_constant>, 0b001, form}},
      {"square", kCurve<squared, form | quadratic>},
      {"sqrt", kCurve<root, form>},
      {"weigh", {binary<weigh>, 0b010, quadratic}},
      {"times_exp", {binary<times_exp>, 0b110}},
      {"choose", {binary<choose>, 0, form}},
      {"pmin", {binary<least>, 0, Operation::kKinked}},
      {"pmax", {binary<greatest>, 0, Operation::kKinked}},
      {"abs", {unary<magnitude>, 0, Operation::kKinked}},
      {"%%", {binary<modulo>, 0, Operation::kKinked}},
      {"%/%", kStepsOfTwo<quotient>},
      {"rough_log", kStepsOfTwo<rough_log>},
      {"<", kStepsOfTwo<comparison<std::less<>>>},
      {"<=", kStepsOfTwo<comparison<std::less_equal<>>>},
      {">", kStepsOfTwo<comparison<std::greater<>>>},
      {">=", kStepsOfTwo<comparison<std::greater_equal<>>>},
      {"==", kStepsOfTwo<comparison<std::equal_to<>>>},
      {"!=", kStepsOfTwo<comparison<std::not_equal_to<>>>},
      {"&", kStepsOfTwo<both>},
      {"|", kStepsOfTwo<either>},
      {"missing", kSteps<missing>},
      {"floor", kSteps<round_down>},
      {"round", kSteps<round_even>},
      {"sign", kSteps<sign>},
      {"frozen", kSteps<frozen>},
      {"slope_unknown", kCurve<slope_unknown>},
      {"binade", kSteps<binade>},
      {"nan_unless_positive", kSteps<nan_unless_positive>},
      {"exp", kCurve<exponential>},
      {"shrink", kCurve<shrink>},
      {"expm1", kCurve<exponential_less_one>},
      {"log", kCurve<logarithm>},
      {"log1p", kCurve<logarithm_of_one_plus>},
      {"sin", kCurve<sine>},
      {"cos", kCurve<cosine>},
      {"sinpi", kCurve<half_turns<0>>},
      {"cospi", kCurve<half_turns<1>>},
      {"sinh", kCurve<hyperbolic_sine>},
      {"cosh", kCurve<hyperbolic_cosine>},
      {"tanh", kCurve<hyperbolic_tangent>},
      {"asin", kCurve<arc_sine>},
      {"acos", kCurve<arc_cosine>},
      {"atan", kCurve<arc_tangent>},
      {"atan2", {binary<angle>, 0b111}},
      {"asinh", kCurve<area_sine>},
      {"acosh", kCurve<area_cosine>},
      {"atanh", kCurve<area_tangent>},
      {"lgamma", kCurve<log_gamma>},
      {"polygamma", {with_order<polygammas>, 1, Operation::kMainThread}},
      {"scaled_bessel_i", {with_order<scaled_bessel<1>>, 1, Operation::kMainThread}},
      {"scaled_bessel_k", {with_order<scaled_bessel<-1>>, 1, Operation::kMainThread}},
      {"norm_density", kCurve<StandardNormal::log_density<One>, Operation::kLoss | quadratic>},
      {"norm_survival", tail_beside<StandardNormal::log_survival<One>>("norm_survival", mirrored)},
      {"norm_quantile", kCurve<normal_score>},
      {"norm_quantile_of_log", kCurve<normal_score_of_log>},
      {"logis_density", kCurve<logistic_density, Operation::kLoss>},
      {"logis_survival",
       tail_beside<StandardLogistic::log_survival<One>>("logis_survival", mirrored)},
      {"cauchy_density", kCurve<StandardCauchy::log_density<One>>},
      {"cauchy_survival",
       tail_beside<StandardCauchy::log_survival<One>>("cauchy_survival", mirrored)},
      {"gumbel_density", kCurve<StandardGumbel::log_density<One>>},
      {"gumbel_cdf", tail_beside<StandardGumbel::log_cdf<One>>("gumbel_survival", 0)},
      {"gumbel_survival", tail_beside<StandardGumbel::log_survival<One>>("gumbel_cdf", 0)},
      {"family_density", {of_family<0>, 0b111111}},
      {"family_cdf", {of_family<1>, 0b111111, 0, Partials::stored, "family_survival"}},
      {"family_survival", {of_family<2>, 0b111111, 0, Partials::stored, "family_cdf"}},
      {"gamma_root", {quantiles<Shaped::gamma_law>, 0, searched}},
      {"beta_root", {quantiles<Shaped::beta_law>, 0, searched}},
      {"t_root", {quantiles<Shaped::student_law>, 0, searched}},
  };
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

const Operations& operations() {
  static const Operations known;
  return known;
}

}  // namespace fisherlik

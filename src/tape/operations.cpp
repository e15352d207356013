#include "tape/operations.h"

#include <functional>
#include <unordered_map>

#include "math/rmath.h"
#include "math/standard_laws.h"

namespace fisherlik {
namespace {

using One = Jet<double, 1>;

// Hand-written, because a jet would let a NaN in a constant's derivative spoil the others.
struct Two {
  double value;
  double a = 0;
  double b = 0;
  double aa = 0;
  double ab = 0;
  double bb = 0;
};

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
#pragma omp simd
      for (std::size_t i = first_row; i < last_row; ++i) value[i] = Function()(a(i), b(i));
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

One known(double value, double first, double second) {
  return chain(One::variable(0, 0), value, first, second);
}

One magnitude(const One& x) { return x.value < 0 ? -x : x; }
One exponential(const One& x) { return exp(x); }
One exponential_less_one(const One& x) { return expm1(x); }
One logarithm(const One& x) { return log(x); }
One logarithm_of_one_plus(const One& x) { return log1p(x); }
One root(const One& x) {
  return known(sqrt(x.value), 0.5 / sqrt(x.value), -0.25 / (x.value * sqrt(x.value)));
}
One sine(const One& x) { return known(std::sin(x.value), std::cos(x.value), -std::sin(x.value)); }
One cosine(const One& x) {
  return known(std::cos(x.value), -std::sin(x.value), -std::cos(x.value));
}
One hyperbolic_sine(const One& x) {
  return known(std::sinh(x.value), std::cosh(x.value), std::sinh(x.value));
}
One hyperbolic_cosine(const One& x) {
  return known(std::cosh(x.value), std::sinh(x.value), std::cosh(x.value));
}
One squared(const One& x) { return known(x.value * x.value, 2 * x.value, 2); }
One shrink(const One& x) { return std::isfinite(x.value) ? exp(-x) : One(kNaN); }
One slope_unknown(const One&) { return known(0, kNaN, 0); }
One frozen(const One& x) { return One(x.value); }
One nan_unless_positive(const One& x) { return One(x.value > 0 && x.value < kInfinity ? 0 : kNaN); }
// About the log of the size of a number, if it has one.
One binade(const One& x) {
  return One(std::isnormal(x.value) ? kLogTwo * exponent(abs(x.value)) : 0);
}
One round_down(const One& x) { return One(std::floor(x.value)); }
One round_even(const One& x) { return One(std::nearbyint(x.value)); }
One sign(const One& x) { return One(x.value > 0 ? 1 : x.value < 0 ? -1 : x.value); }

// 0 for a number, 1 for NaN, and 2 for R's NA, which is a NaN whose low word is 1954.
One missing(const One& x) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x.value, sizeof bits);
  return One(!std::isnan(x.value) ? 0 : static_cast<std::uint32_t>(bits) == 1954 ? 2 : 1);
}

// sin(pi (x + quarters / 2)), which is exactly 0 where that sum is whole.
double wave(double x, int quarters) {
  const double turn = std::remainder(std::remainder(x, 2) + 0.5 * quarters, 2);
  return std::sin(kPi * (abs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}

template <int kQuarters>
One half_turns(const One& x) {
  const double value = wave(x.value, kQuarters);
  return known(value, kPi * wave(x.value, kQuarters + 1), -kPi * kPi * value);
}

One hyperbolic_tangent(const One& x) {
  const double slope = std::pow(std::cosh(x.value), -2);
  return known(std::tanh(x.value), slope, -2 * std::tanh(x.value) * slope);
}

// A function whose slope is (one + sign x^2)^-power.
One inverse_trigonometric(double value, double x, double one, double sign, double power) {
  const double base = one + sign * x * x;
  const double slope = std::pow(base, -power);
  return known(value, slope, -2 * power * sign * x * slope / base);
}

One arc_sine(const One& x) {
  return inverse_trigonometric(std::asin(x.value), x.value, 1, -1, 0.5);
}
One arc_cosine(const One& x) { return with_value(-arc_sine(x), std::acos(x.value)); }
One arc_tangent(const One& x) {
  return inverse_trigonometric(std::atan(x.value), x.value, 1, 1, 1);
}
One area_sine(const One& x) {
  return inverse_trigonometric(std::asinh(x.value), x.value, 1, 1, 0.5);
}
One area_cosine(const One& x) {
  return inverse_trigonometric(std::acosh(x.value), x.value, -1, 1, 0.5);
}
One area_tangent(const One& x) {
  return inverse_trigonometric(std::atanh(x.value), x.value, 1, -1, 1);
}

One logistic_density(const One& x) { return StandardLogistic::log_density(x.value > 0 ? -x : x); }

One log_gamma(const One& x) {
  if (x.value > 0)
    return x.value == kInfinity ? x : (x - 0.5) * log(x) - x + kLogRootTwoPi + stirling_error(x);
  if (x.value == std::floor(x.value)) return One(kInfinity);
  const One mirror = 1.0 - x;
  return log(kPi) - log(magnitude(half_turns<0>(x))) -
         ((mirror - 0.5) * log(mirror) - mirror + kLogRootTwoPi + stirling_error(mirror));
}

// R's qnorm() neither warns nor keeps any state.
One normal_score(const One& p) {
  const double z = normal_quantile(p.value, Tail::lower);
  const double slope = exp(-StandardNormal::log_density(z));
  return known(z, slope, z * slope * slope);
}

One normal_score_of_log(const One& log_p) {
  const double z = normal_quantile_of_log(log_p.value, Tail::lower);
  const double slope = exp(log_p.value - StandardNormal::log_density(z));
  return known(z, slope, slope * (1 + z * slope));
}

One polygammas(double x, double order) {
  return known(polygamma(x, order), polygamma(x, order + 1), polygamma(x, order + 2));
}

// I(x) exp(-x), or K(x) exp(x). The derivatives of each are sums of the neighbouring orders.
template <int kSign>
One scaled_bessel(double x, double order) {
  const auto at = [&](int step) {
    return (kSign > 0 ? scaled_bessel_i : scaled_bessel_k)(x, order + step);
  };
  const double value = at(0);
  const double beside = (at(-1) + at(1)) / 2;
  return known(value, kSign * (beside - value), (at(-2) + at(2)) / 4 - 2 * beside + 1.5 * value);
}

Two angle(double y, double x, double) {
  const double inverse = 1 / (x * x + y * y);
  const double a = x * inverse;
  const double b = -y * inverse;
  return {std::atan2(y, x), a, b, 2 * a * b, b * b - a * a, -2 * a * b};
}

Two choose(double a, double b, double first) {
  return std::isnan(first) ? Two{first} : first != 0 ? Two{a, 1, 0} : Two{b, 0, 1};
}
Two least(double a, double b, double) { return choose(a, b, a <= b || std::isnan(a) ? 1 : 0); }
Two greatest(double a, double b, double) { return choose(a, b, a >= b || std::isnan(a) ? 1 : 0); }

Two divide(double a, double b, double) {
  const double inverse = 1 / b;
  const double ratio = a / b;
  return {ratio, inverse, -ratio * inverse, 0, -inverse * inverse, 2 * ratio * inverse * inverse};
}

// R's %%, which has the sign of the divisor.
Two modulo(double a, double b, double) {
  const double rest = std::fmod(a, b);
  const double value = rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  return {value, 1, std::nearbyint((value - a) / b)};
}

Two quotient(double a, double b, double) {
  if (std::isinf(b) && std::isfinite(a)) return {a * b < 0 ? -1.0 : 0.0};
  return {std::isfinite(a / b) ? -modulo(a, b, 0).b : a / b};
}

// A count times a log, where a count of 0 gives 0 whatever the log is.
Two weigh(double count, double log_value, double) {
  return {count == 0 ? 0 : count * log_value, log_value, count, 0, 1};
}

Two power_of_constant(double a, double b, double) {
  // C, unlike R, gives a negative base some powers that are not whole.
  if (a < 0 && std::remainder(b, 1) != 0) return {kNaN + b};
  const double value = std::pow(a, b);
  if (std::isnormal(value)) return {value, b * value / a, 0, b * (b - 1) * (value / a) / a};
  return {value, b == 0 ? 0 : b * std::pow(a, b - 1), 0,
          b == 0 || b == 1 ? 0 : b * (b - 1) * std::pow(a, b - 2)};
}

Two power(double a, double b, double) {
  Two result = power_of_constant(a, b, 0);
  if (a == 0 && b > 0) return result;
  const double log_base = log(a);
  result.b = result.value * log_base;
  result.bb = result.b * log_base;
  result.ab = result.value / a * (1 + b * log_base);
  return result;
}

// a exp(b), where a may be 0 or tiny, and exp(b) beyond any double.
Two times_exp(double a, double b, double) {
  constexpr double safe = 300;  // the square of its exponential is a double
  const double e = exp(smaller(safe, b));
  const double value = b > safe && a != 0 ? a * exp(b / 2) * exp(b / 2) : a * e;
  const double slope = b > safe && a != 0 ? exp(b) : e;
  return {value, slope, value, 0, slope, value};
}

// About the log of the size of a exp(b). Any finite value would do, so it saves taking a log.
Two rough_log(double a, double b, double) {
  return {a == 0 ? -1e300 : std::clamp(b + kLogTwo * exponent(abs(a)), -1e300, 1e300)};
}

// A truth is 0 or 1, or NaN for R's NA.
template <class Test>
Two comparison(double a, double b, double) {
  return {std::isunordered(a, b) ? kNaN : Test()(a, b) ? 1.0 : 0.0};
}
Two both(double a, double b, double) {
  return {a == 0 || b == 0 ? 0 : std::isunordered(a, b) ? kNaN : 1};
}
Two either(double a, double b, double) {
  return {abs(a) > 0 || abs(b) > 0 ? 1 : std::isunordered(a, b) ? kNaN : 0};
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

// The core's numerical tests, with no R. The cases that cases.R writes come on standard input.
#include <iostream>

#include "data/sample_evidence.h"
#include "family/row_batch.h"
#include "fit/fit_family.h"
#include "infer/intervals.h"

using namespace fisherlik;

namespace {

bool use_avx2 = false;
int passed = 0;
int failed = 0;

// Differences are judged against `scale`.
void expect_near(const std::string& what, double actual, long double expected, double tolerance,
                 long double scale) {
  if (actual == expected || std::abs(actual - expected) <= tolerance * std::abs(scale)) {
    ++passed;
    return;
  }
  ++failed;
  std::cout.precision(17);
  std::cout << "FAIL " << what << (use_avx2 ? " with AVX2: " : ": ") << actual << ", not "
            << static_cast<double>(expected) << '\n';
}

void test_special_functions(const Kernels& kernels) {
  using Precise = long double (*)(long double);
  const std::array<Precise, 4> functions{
      [](long double x) { return std::exp(x); }, [](long double x) { return std::expm1(x); },
      [](long double x) { return std::log(x); }, [](long double x) { return std::log1p(x); }};
  for (int which = 0; which < 4; ++which) {
    Values x(400);
    for (int k = 0; k < 400; ++k) {
      const double size = std::pow(10, which < 2 ? 2.8 - k / 20.0 : 300 - 1.503 * k);
      x[k] = k % 3 == 0 && (which < 2 || (which == 3 && size < 1)) ? -size : size;
    }
    Values found(2 * x.size());
    kernels.special_values(which, x.data(), x.size(), found.data());
    for (std::size_t k = 0; k < x.size(); ++k) {
      const long double expected = functions[which](x[k]);
      expect_near("function " + std::to_string(which), found[k], expected, 4 * kEpsilon, expected);
    }
  }
}

void test_algebra(const StripAlgebra& algebra) {
  constexpr std::size_t count = 7;
  Values values((count + 1) * kStripRows);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = 1e6 + std::sin(k);
  const StripColumns columns{values.data(), count};
  const double* weights = columns[count];
  const Values coefficients{1.1, -1.1, 0.3, -0.3, 2.5, -1.25, -1.25};
  Values combined(kStripRows);
  algebra.combine_exactly(columns, coefficients.data(), combined.data());
  for (std::size_t i = 0; i < kStripRows; ++i) {
    long double sum = 0;
    for (std::size_t j = 0; j < count; ++j) sum += coefficients[j] * (columns[j][i] - 1e6L);
    expect_near("a sum that cancels", combined[i], sum, 4 * kEpsilon, 1 + std::abs(sum));
  }
  Values products(count * count);
  algebra.add_products(columns, weights, columns, false, products.data(), count);
  for (std::size_t k = 0; k < products.size(); ++k) {
    long double sum = 0;
    for (std::size_t i = 0; i < kStripRows; ++i)
      sum += 1.0L * columns[k % count][i] * weights[i] * columns[k / count][i];
    expect_near("a cross-product", products[k], sum, 1e-14, sum);
  }
}

struct Example {
  std::string family;
  double trials = 1;
  int columns = 1;
  Values x, estimate, std_error, log_likelihood, limits;
};

std::istream& operator>>(std::istream& in, Example& one) {
  in >> one.family >> one.trials >> one.columns;
  for (Values* values : {&one.x, &one.estimate, &one.std_error, &one.log_likelihood, &one.limits}) {
    std::size_t size = 0;
    in >> size;
    values->resize(size);
    std::string text;
    for (double& value : *values) value = (in >> text) ? std::stod(text) : kNaN;
  }
  return in;
}

// A regression's kernel must give what the family's own law gives, one row at a time.
void test_strip(const Family& family, const Example& one, const Frame& frame) {
  if (!family.has_regression || one.columns > 1) return;
  const Values row =
      values_of(family.rows_have_links
                    ? family.to_links(variables_at(family.law_of(one.estimate, frame)), frame)
                    : variables_at(family.law_of(one.estimate, frame)));
  StripRows rows = strip_of(one.x.data(), 101, row, one.trials);
  rows.one_law = false;
  std::array<StripTerms, 2> terms;
  for (StripTerms& each : terms) each.resize(part_count(family.size()));
  family.batch().terms(Piece::density, rows, frame, terms[0]);
  RowBatch(family).terms(Piece::density, rows, frame, terms[1]);
  for (int part = 0; part < terms[0].count(); ++part) {
    for (std::size_t i = 0; i < rows.size; ++i)
      expect_near(one.family + "'s strip", terms[0][part][i], terms[1][part][i], 1e-10,
                  1 + abs(terms[1][part][i]));
  }
}

void test_fit(const Family& family, const Example& one) {
  Observations data{family.name.c_str(),       family.support, one.trials, Column(one.x.data()), {},
                    one.x.size() / one.columns};
  data.censoring = one.columns > 1 ? Censoring::right : Censoring::none;
  data.ends = family.ends;
  data.has_atom = family.has_atom;
  const Known known{one.trials};
  const FamilyFit found = fit_observations(family, known, data, {});
  const std::string name = one.family + (one.columns > 1 ? ", censored: " : ": ");
  expect_near(name + "log-likelihood", found.fit.log_likelihood, one.log_likelihood[0], 1e-11,
              one.log_likelihood[0]);
  for (int j = 0; j < family.size(); ++j) {
    const double error = found.fit.std_error[j];
    expect_near(name + "estimate", found.fit.estimate[j], one.estimate[j], 1e-8,
                abs(one.estimate[j]) + one.std_error[j]);
    expect_near(name + "error", std::isnan(error) ? 0 : error, one.std_error[j], 1e-7, error);
  }
  const FamilyModel model(
      family, known,
      std::make_shared<SampleEvidence>(family, known, sample_for(family, data), found.frame), data);
  Inversion inversion(model, found.fit.point, TestKind::ratio);
  const auto limits =
      parameter_limits(inversion, 0, found.fit.estimate[0], normal_quantile(0.975, Tail::lower));
  for (const int side : {0, 1})
    expect_near(name + "limit", limits[side], one.limits[side], 1e-7,
                abs(one.limits[side]) + one.std_error[0]);
  test_strip(family, one, found.frame);
}

}  // namespace

bool fisherlik::avx2_wanted() { return use_avx2; }

int main() {
  std::vector<Example> cases;
  for (Example one; std::cin >> one;) cases.push_back(one);
  for (const bool avx2 : {false, true}) {
    if (avx2 && avx2_kernels(0) == nullptr) break;
    use_avx2 = avx2;
    std::cout << cases.size() << " fits with the " << (avx2 ? "AVX2" : "baseline") << " kernels\n";
    test_special_functions(compiled_families().front()->kernels());
    test_algebra(compiled_families().front()->kernels().algebra);
    for (const Example& one : cases) {
      for (const auto& family : compiled_families()) {
        if (family->name == one.family) test_fit(*family, one);
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0 || cases.empty() ? 1 : 0;
}

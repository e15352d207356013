// A family at given parameter values. The specification fixes all of them.
#include "bridge.h"
#include "math/threads.h"

using namespace fisherlik;

namespace {

// The distribution in a frame whose zero is at `origin`, a value in the support.
struct Member {
  const Family& family;
  Known known;
  Frame frame;
  std::unique_ptr<Distribution> law;

  Member(SEXP specification, double origin)
      : family(family_of(specification)), known(known_of(specification)) {
    frame = family.frame_for(known.fixed, origin, known.trials);
    law = family.distribution(family.law_of(known.fixed, frame), frame);
  }
};

}  // namespace

// [[Rcpp::export(rng = false)]]
void core_check_values(SEXP specification) {
  refusing_in_r([&] { check_known(family_of(specification), known_of(specification)); });
}

// [[Rcpp::export(rng = false)]]
SEXP core_density(SEXP specification, double origin, SEXP x) {
  return refusing_in_r([&] {
    const Member member(specification, origin);
    const Bulk bulk = member.law->bulk();
    return to_r(Vector(vector_from(x).unaryExpr([&](double value) {
      const double y = standardise(member.frame, value);
      if (!std::isfinite(y) || y < bulk.lowest || y > bulk.highest) return 0.0;
      return exp(member.law->log_density(y).value + log_jacobian(member.frame, value));
    })));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_bulk(SEXP specification, double origin) {
  return refusing_in_r([&] {
    const Member member(specification, origin);
    const Bulk bulk = member.law->bulk();
    const std::array ends{
        restore(member.frame, larger(bulk.lowest, bulk.centre - 4 * bulk.width)),
        restore(member.frame, smaller(bulk.highest, bulk.centre + 4 * bulk.width))};
    return to_r(ends.data(), ends.size());
  });
}

// [[Rcpp::export]]
SEXP core_draw(SEXP specification, double count) {
  return refusing_in_r([&] {
    const Family& family = family_of(specification);
    const Known known = known_of(specification);
    Rcpp::NumericVector draws(static_cast<R_xlen_t>(count));
    for (R_xlen_t i = 0; i < draws.size(); ++i) {
      if (i % 65536 == 65535) check_interrupt();
      draws[i] = family.draw(known.fixed, known.trials);
    }
    return draws;
  });
}

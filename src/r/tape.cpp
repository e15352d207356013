// The beginning and the end of a recording, and its first check.
#include "exports.h"
#include "r/bridge_user.h"

using namespace fisherlik;

// The last `latent` inputs are latent variables.
SEXP core_tape(SEXP inputs, int latent, bool audited) {
  return refusing_in_r([&]() -> SEXP {
    return Rcpp::XPtr<Recording>(new Recording(vector_from(inputs), latent, audited));
  });
}

// Whether the result is a density, and not a log. R's own terms may be out by the `slack`.
bool core_tape_finish(SEXP handle, SEXP result, double slack) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Span span = recording.span_of(result);
    recording.finish(span, slack);
    return recording.tape->graph().node_of(span.first).density;
  });
}

// Frees the tape now, because R's collector does not know its size.
void core_tape_release(SEXP handle) { Rcpp::XPtr<Recording>(handle).release(); }

// The terms on a finished tape at these inputs, and whether it had to be `rescaled`. NULL if a
// guard flips there.
SEXP core_tape_terms(SEXP handle, SEXP inputs) {
  return refusing_in_r([&]() -> SEXP {
    Tape& tape = *recording_of(handle).tape;
    if (!tape.replay(vector_from(inputs))) return R_NilValue;
    Rcpp::NumericVector terms(tape.terms().data(), tape.terms().data() + tape.terms().size());
    if (tape.is_rescaled()) terms.attr("rescaled") = true;
    return terms;
  });
}

// Why a tape that was just replayed at these inputs cannot stand for R's `plain` terms, or NULL.
SEXP core_tape_fault(SEXP handle, SEXP likelihood, SEXP inputs, SEXP plain) {
  return refusing_in_r([&]() -> SEXP {
    const auto fault = function_of(likelihood, Tracing::on)
                           .fault_of(*recording_of(handle).tape, vector_from(inputs),
                                     vector_from(plain), kOnTheWay);
    return fault ? Rcpp::wrap(*fault) : R_NilValue;
  });
}

// Recording: reading a traced value, and moving its elements about.
#include "exports.h"
#include "r/traced_values.h"

using namespace fisherlik;

namespace {

bool has_attribute(SEXP x, SEXP name) { return Rf_getAttrib(x, name) != R_NilValue; }

// Empty unless they are plain numbers from 1 to `most`.
Slots places_from(SEXP index, R_xlen_t most) {
  if ((TYPEOF(index) != INTSXP && TYPEOF(index) != REALSXP) || Rf_isObject(index) != 0) return {};
  Slots places(XLENGTH(index));
  for (R_xlen_t k = 0; k < XLENGTH(index); ++k) {
    const double place = TYPEOF(index) == INTSXP ? INTEGER_ELT(index, k) : REAL_ELT(index, k);
    if (!(place >= 1 && place <= static_cast<double>(most))) return {};
    places[k] = static_cast<Slot>(place);
  }
  return places;
}

SEXP plain_if_constant(Recording& recording, SEXP traced) {
  const Graph& graph = recording.graph();
  SEXP store = store_of(traced);
  const int* first = INTEGER(store);
  const int* last = first + XLENGTH(store);
  if (std::any_of(first, last,
                  [&](Slot slot) { return graph.node_of(slot).kind != Node::Kind::constant; }))
    return traced;
  const Rcpp::Shield<SEXP> kept(traced);
  const Rcpp::Shield<SEXP> numbers(Rf_allocVector(REALSXP, XLENGTH(store)));
  std::transform(first, last, REAL(numbers), [&](Slot slot) { return graph.values()[slot]; });
  SHALLOW_DUPLICATE_ATTRIB(numbers, store);
  return numbers;
}

}  // namespace

// Plain numbers if none of them depends on an input, as a column of data in a traced matrix does
// not.
SEXP core_traced(SEXP handle, SEXP slots) {
  return refusing_in_r([&] {
    const Rcpp::Shield<SEXP> whole(Rf_coerceVector(slots, INTSXP));
    Recording& recording = recording_of(handle);
    return plain_if_constant(recording, recording.traced(whole));
  });
}

// Plain numbers as constants, with their attributes.
SEXP core_constants(SEXP handle, SEXP x) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Rcpp::Shield<SEXP> value(recording.traced(recording.slots_of(x)));
    SHALLOW_DUPLICATE_ATTRIB(store_of(value), x);
    return SEXP(value);
  });
}

SEXP core_outline(SEXP handle, SEXP x) {
  return refusing_in_r([&] {
    recording_of(handle).check_own(x);
    return outline_of(x);
  });
}

SEXP core_length(SEXP x) { return Rf_ScalarInteger(static_cast<int>(length_of(x))); }

SEXP core_attribute(SEXP x, SEXP name) { return Rf_getAttrib(store_of(x), name); }

SEXP core_places(SEXP x) { return is_traced(x) ? places_in(x) : R_NilValue; }

// Its slots, for R to index at once.
SEXP core_peek(SEXP handle, SEXP x) {
  return refusing_in_r([&] {
    recording_of(handle).check_own(x);
    return length_of(x) == XLENGTH(store_of(x)) ? store_of(x) : outline_of(x);
  });
}

// x[index]. NULL unless that is one number, and x has no names.
SEXP core_pick(SEXP handle, SEXP x, SEXP index) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    recording.check_own(x);
    SEXP store = store_of(x);
    const bool plain =
        Rf_xlength(index) == 1 && Rf_isObject(store) == 0 && !has_attribute(store, R_NamesSymbol);
    const Slots places = plain ? places_from(index, length_of(x)) : Slots();
    return places.empty() ? R_NilValue
                          : plain_if_constant(
                                recording, recording.traced(Span{INTEGER(store)[places[0] - 1]}));
  });
}

// x with a value at these places. NULL unless that is plainly what R would do.
SEXP core_put(SEXP handle, SEXP x, SEXP index, SEXP value, bool is_users) {
  return refusing_in_r([&] {
    SEXP store = store_of(x);
    const bool may_grow =
        !has_attribute(store, R_NamesSymbol) && !has_attribute(store, R_DimSymbol);
    if (Rf_isObject(store) != 0 || (is_users && Rf_xlength(index) != 1) ||
        (Rf_isObject(value) != 0 && !is_traced(value)))
      return R_NilValue;
    const Slots places = places_from(index, length_of(x) + (may_grow ? 1 : 0));
    if (places.empty() || length_of(value) == 0 || places.size() % length_of(value) != 0)
      return R_NilValue;
    Recording& recording = recording_of(handle);
    return recording.assigned(x, places, recording.slots_of(value));
  });
}

// A traced value's numbers. With `outcomes`, or with TRUE for the numbers themselves, the
// rest of the record depends on them.
SEXP core_trace_values(SEXP handle, SEXP x, SEXP outcomes) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Slots slots = recording.slots_of(x);
    const double* values = recording.graph().values_so_far();
    const Rcpp::Shield<SEXP> numbers(Rf_allocVector(REALSXP, static_cast<R_xlen_t>(slots.size())));
    for (std::size_t k = 0; k < slots.size(); ++k) {
      const double value = REAL(numbers)[k] =
          TYPEOF(outcomes) == REALSXP ? REAL(outcomes)[k] : values[slots[k]];
      if (outcomes != R_NilValue) recording.graph().guard(slots[k], value);
    }
    SHALLOW_DUPLICATE_ATTRIB(numbers, is_traced(x) ? store_of(x) : x);
    return SEXP(numbers);
  });
}

// Whether some element is "nan" or "exponential", that is, built of exponentials. Or whether all
// are an "exp", or a "tail" whose complement is known.
bool core_trace_is(SEXP handle, SEXP x, const std::string& what) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    recording.check_own(x);
    Graph& graph = recording.graph();
    const int* first = INTEGER(store_of(x));
    const int* last = first + length_of(x);
    if (what == "nan")
      return std::any_of(first, last, [values = graph.values_so_far()](Slot slot) {
        return std::isnan(values[slot]);
      });
    if (what == "exponential")
      return std::any_of(first, last, [&](Slot slot) { return graph.node_of(slot).exponential; });
    return std::all_of(first, last, [&, any = what == "exp"](Slot slot) {
      const Node& node = graph.node_of(slot);
      if (node.operation != operations().exp) return false;
      const Operation* inner = graph.node_of(node.arguments[0].first).operation;
      return any || (inner != nullptr && inner->complement != nullptr);
    });
  });
}

// 0 if no value is traced. Otherwise their common length, if each has that or 1 and has no shape,
// or -1.
int core_trace_mix(SEXP values) {
  bool traced = false;
  bool plain = true;
  R_xlen_t size = 1;
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    const R_xlen_t length = TYPEOF(x) != EXTPTRSXP || is_traced(x) ? length_of(x) : 0;
    traced = traced || is_traced(x);
    x = is_traced(x) ? store_of(x) : x;
    plain = plain && (length == 1 || length == size || (size == 1 && length > 0)) &&
            Rf_isNumeric(x) != 0 && Rf_isObject(x) == 0 && !has_attribute(x, R_NamesSymbol) &&
            !has_attribute(x, R_DimSymbol) && !has_attribute(x, R_TspSymbol);
    size = std::max(size, length);
  }
  return !traced ? 0 : plain ? static_cast<int>(size) : -1;
}

#include "r/traced_values.h"

#include <numeric>

namespace fisherlik {
namespace {

// A traced value is an external pointer, whose address says only which recording it is of. What it
// protects is its slots. So that a loop can fill a vector in linear time, an assignment makes a
// private store, marked by a tag, and the next one changes that in place. The value that it was
// taken from then keeps only its successor and what to undo (Baker's persistent arrays).
enum Tag : R_xlen_t { kLength, kPlaces, kTagFields };
enum Superseded : R_xlen_t { kSuccessor, kUndo, kSupersededFields };

bool is_superseded(SEXP x) { return TYPEOF(R_ExternalPtrProtected(x)) == VECSXP; }
bool is_private(SEXP x) { return R_ExternalPtrTag(x) != R_NilValue; }

// Only a store with no attributes has more than its value's length.
SEXP copy_of(SEXP store, R_xlen_t length) {
  return length == XLENGTH(store) ? Rf_shallow_duplicate(store) : Rf_xlengthgets(store, length);
}

void restore(SEXP x) {
  std::vector<SEXP> undos;
  SEXP newest = x;
  for (; is_superseded(newest); newest = VECTOR_ELT(R_ExternalPtrProtected(newest), kSuccessor))
    undos.push_back(VECTOR_ELT(R_ExternalPtrProtected(newest), kUndo));
  const R_xlen_t length = length_of(x);
  SEXP slots = copy_of(R_ExternalPtrProtected(newest), length);
  for (auto undo = undos.rbegin(); undo != undos.rend(); ++undo) {
    const int* pairs = INTEGER(*undo);
    for (R_xlen_t k = XLENGTH(*undo) - 2; k >= 0; k -= 2) {
      if (pairs[k] < length) INTEGER(slots)[pairs[k]] = pairs[k + 1];
    }
  }
  R_SetExternalPtrProtected(x, slots);
  R_SetExternalPtrTag(x, R_NilValue);
}

SEXP traced_class() {
  static SEXP name = [] {
    SEXP kept = Rf_mkString("fisherlik_traced");
    R_PreserveObject(kept);
    MARK_NOT_MUTABLE(kept);
    return kept;
  }();
  return name;
}

}  // namespace

bool is_traced(SEXP x) {
  return TYPEOF(x) == EXTPTRSXP && (Rf_getAttrib(x, R_ClassSymbol) == traced_class() ||
                                    Rf_inherits(x, "fisherlik_traced") != 0);
}

R_xlen_t length_of(SEXP x) {
  if (TYPEOF(x) != EXTPTRSXP) return Rf_xlength(x);
  return is_private(x) ? Rf_asInteger(VECTOR_ELT(R_ExternalPtrTag(x), kLength))
                       : XLENGTH(R_ExternalPtrProtected(x));
}

SEXP store_of(SEXP x) {
  if (TYPEOF(x) != EXTPTRSXP) return x;
  if (is_superseded(x)) restore(x);
  return R_ExternalPtrProtected(x);
}

SEXP outline_of(SEXP x) {
  SEXP store = store_of(x);
  if (length_of(x) != XLENGTH(store)) R_SetExternalPtrProtected(x, copy_of(store, length_of(x)));
  R_SetExternalPtrTag(x, R_NilValue);
  return R_ExternalPtrProtected(x);
}

SEXP places_in(SEXP x) {
  SEXP store = store_of(x);
  SEXP known = is_private(x) ? VECTOR_ELT(R_ExternalPtrTag(x), kPlaces) : R_NilValue;
  if (Rf_xlength(known) == length_of(x) && known != R_NilValue) return known;
  const Rcpp::Shield<SEXP> places(copy_of(store, length_of(x)));
  std::iota(INTEGER(places), INTEGER(places) + XLENGTH(places), 1);
  if (is_private(x)) SET_VECTOR_ELT(R_ExternalPtrTag(x), kPlaces, places);
  return places;
}

Recording& recording_of(SEXP handle) {
  void* address = TYPEOF(handle) == EXTPTRSXP ? R_ExternalPtrAddr(handle) : nullptr;
  if (address == nullptr) throw bad_input("it keeps values between calls");
  return *static_cast<Recording*>(address);
}

Recording::Recording(const Vector& inputs, Slot latent, bool is_audited)
    : audited(is_audited), graph_(std::in_place, inputs, latent) {
  static std::uintptr_t count = 0;
  serial_ = ++count;
}

Graph& Recording::graph() {
  if (!graph_) throw bad_input("it keeps values between calls");
  return *graph_;
}

void Recording::finish(Span result, double slack) {
  graph().finish(result);
  tape = std::make_shared<Tape>(*std::exchange(graph_, std::nullopt), slack);
}

SEXP Recording::wrapped(SEXP slots) const {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is never followed.
  void* address = reinterpret_cast<void*>(serial_);
  const Rcpp::Shield<SEXP> value(R_MakeExternalPtr(address, R_NilValue, slots));
  Rf_setAttrib(value, R_ClassSymbol, traced_class());
  return value;
}

SEXP Recording::traced(SEXP slots) {
  const int* first = INTEGER(slots);
  const int* last = first + XLENGTH(slots);
  const Slot end = graph().slots();
  if (std::all_of(first, last, [end](int slot) { return slot >= 0 && slot < end; }))
    return wrapped(slots);
  const Slot missing = graph().constant(NA_REAL).first;
  const Rcpp::Shield<SEXP> filled(Rf_shallow_duplicate(slots));
  std::transform(first, last, INTEGER(filled), [=](int slot) {
    if (slot != NA_INTEGER && (slot < 0 || slot >= end))
      throw bad_input("it uses a value from outside the call");
    return slot == NA_INTEGER ? missing : slot;
  });
  return wrapped(filled);
}

SEXP Recording::traced(Span span) const {
  const Rcpp::Shield<SEXP> slots(Rf_allocVector(INTSXP, span.size));
  std::iota(INTEGER(slots), INTEGER(slots) + span.size, span.first);
  return wrapped(slots);
}

SEXP Recording::traced(const Slots& slots) const {
  const Rcpp::Shield<SEXP> own(Rf_allocVector(INTSXP, static_cast<R_xlen_t>(slots.size())));
  std::copy(slots.begin(), slots.end(), INTEGER(own));
  return wrapped(own);
}

void Recording::check_own(SEXP x) const {
  if (!is_traced(x)) throw bad_input("it copies the class of a parameter");
  if (reinterpret_cast<std::uintptr_t>(R_ExternalPtrAddr(x)) != serial_)
    throw bad_input("it keeps values between calls");
}

Span Recording::span_of(SEXP x) {
  const R_xlen_t length = length_of(x);
  if (length == 0) throw bad_input("it gives no numbers");
  graph().check_room(static_cast<double>(length) * sizeof(double));
  if (is_traced(x)) {
    check_own(x);
    return graph().gather(INTEGER(store_of(x)), static_cast<Slot>(length));
  }
  if (TYPEOF(x) != REALSXP && TYPEOF(x) != INTSXP && TYPEOF(x) != LGLSXP)
    throw bad_input(std::string("it mixes the parameters with a value of type ") +
                    Rf_type2char(TYPEOF(x)));
  if (length == 1) return graph().constant(Rf_asReal(x));
  const Rcpp::Shield<SEXP> numbers(Rf_coerceVector(x, REALSXP));
  return graph().constants(REAL(numbers), static_cast<Slot>(length));
}

Slots Recording::slots_of(SEXP x) {
  const R_xlen_t length = length_of(x);
  if (length == 0) return {};
  if (is_traced(x)) {
    check_own(x);
    return {INTEGER(store_of(x)), INTEGER(store_of(x)) + length};
  }
  Slots slots(length);
  std::iota(slots.begin(), slots.end(), span_of(x).first);
  return slots;
}

SEXP Recording::assigned(SEXP x, const Slots& places, const Slots& value) {
  check_own(x);
  SEXP old = store_of(x);
  const R_xlen_t length =
      std::max<R_xlen_t>(length_of(x), *std::max_element(places.begin(), places.end()));
  const bool in_place = is_private(x) && length <= XLENGTH(old);
  const Rcpp::Shield<SEXP> store(
      in_place ? old : copy_of(old, length > length_of(x) ? 2 * length : length));
  const Rcpp::Shield<SEXP> result(wrapped(store));
  R_SetExternalPtrTag(result, Rf_allocVector(VECSXP, kTagFields));
  SET_VECTOR_ELT(R_ExternalPtrTag(result), kLength, Rf_ScalarInteger(static_cast<int>(length)));
  const Rcpp::Shield<SEXP> undo(
      Rf_allocVector(INTSXP, in_place ? 2 * static_cast<R_xlen_t>(places.size()) : 0));
  if (in_place) {
    SET_VECTOR_ELT(R_ExternalPtrTag(result), kPlaces, VECTOR_ELT(R_ExternalPtrTag(x), kPlaces));
    R_SetExternalPtrProtected(x, Rf_allocVector(VECSXP, kSupersededFields));
    SET_VECTOR_ELT(R_ExternalPtrProtected(x), kSuccessor, result);
    SET_VECTOR_ELT(R_ExternalPtrProtected(x), kUndo, undo);
  }
  for (std::size_t k = 0; k < places.size(); ++k) {
    const int was = std::exchange(INTEGER(store)[places[k] - 1], value[k % value.size()]);
    if (!in_place) continue;
    INTEGER(undo)[2 * k] = places[k] - 1;
    INTEGER(undo)[2 * k + 1] = was;
  }
  return result;
}

}  // namespace fisherlik

// Recording: a loop's statement on single numbers, in one call and with no R object for each step.
#include "exports.h"
#include "r/traced_values.h"

using namespace fisherlik;

namespace {

// A plain number, unless it has a slot.
struct Single {
  double number = 0;
  Slot slot = -1;
};

// Plain numbers, or a traced value's slots.
struct Numbers {
  SEXP value;
  SEXP store;
  int type;
  R_xlen_t length;
};

std::optional<Numbers> numbers_in(SEXP x) {
  const int type = TYPEOF(x);
  if (type != REALSXP && type != INTSXP && !is_traced(x)) return std::nullopt;
  SEXP store = type == EXTPTRSXP ? store_of(x) : x;
  if (Rf_isObject(store) != 0) return std::nullopt;
  return Numbers{x, store, type, type == EXTPTRSXP ? length_of(x) : XLENGTH(x)};
}

// The commonest need no search by name.
const Operation* operation_called(std::string_view name) {
  const Operations& known = operations();
  return name == "+"   ? known.plus
         : name == "*" ? known.times
         : name == "-" ? known.minus
         : name == "^" ? known.power
                       : find_operation(name);
}

// R may jump out while it looks a name up, so nothing here needs destroying.
class Statement {
 public:
  Statement(Recording& recording, SEXP frame) : recording_(recording), frame_(frame) {}

  // False, with nothing changed, unless the value is traced and R would give just one number.
  bool assign(SEXP target, SEXP code) {
    const std::optional<Single> value = single(code);
    if (!value || value->slot < 0) return false;
    if (TYPEOF(target) == SYMSXP) {
      if (!named_) define(target, recording_.traced(Span{value->slot}));
      return !named_;
    }
    SEXP holder = Rf_eval(CADR(target), frame_);
    const std::optional<Numbers> old = numbers_in(holder);
    const R_xlen_t place = old && old->type == EXTPTRSXP ? place_in(*old, CDDR(target)) : -1;
    if (place >= 0)
      define(CADR(target),
             recording_.assigned(holder, {static_cast<Slot>(place + 1)}, {value->slot}));
    return place >= 0;
  }

 private:
  void define(SEXP name, SEXP value) const {
    Rf_defineVar(name, Rcpp::Shield<SEXP>(value), frame_);
  }

  static R_xlen_t place_of_name(SEXP x, SEXP name) {
    SEXP names = Rf_getAttrib(x, R_NamesSymbol);
    for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
      if (STRING_ELT(names, k) == name) return k;
    }
    return -1;
  }

  // -1 unless the indices pick one element that is there.
  R_xlen_t place_in(const Numbers& x, SEXP indices) {
    if (TYPEOF(CAR(indices)) == STRSXP)
      return CDR(indices) == R_NilValue ? place_of_name(x.store, STRING_ELT(CAR(indices), 0)) : -1;
    SEXP dim = CDR(indices) == R_NilValue ? R_NilValue : Rf_getAttrib(x.store, R_DimSymbol);
    if (CDR(indices) != R_NilValue && Rf_xlength(indices) != Rf_xlength(dim)) return -1;
    R_xlen_t place = 0;
    for (R_xlen_t k = 0, stride = 1; indices != R_NilValue; indices = CDR(indices), ++k) {
      const R_xlen_t size = dim == R_NilValue ? x.length : INTEGER(dim)[k];
      const std::optional<Single> index = single(CAR(indices));
      if (!index || index->slot >= 0 ||
          !(index->number >= 1 && index->number <= static_cast<double>(size)))
        return -1;
      place += (static_cast<R_xlen_t>(index->number) - 1) * stride;
      stride *= size;
    }
    return place;
  }

  std::optional<Single> element(const Numbers& x, R_xlen_t place) {
    if (place < 0) return std::nullopt;
    named_ = named_ || Rf_getAttrib(x.store, R_NamesSymbol) != R_NilValue;
    if (x.type == REALSXP) return Single{REAL_ELT(x.store, place)};
    if (x.type == INTSXP) {
      const int whole = INTEGER_ELT(x.store, place);
      return whole == NA_INTEGER ? std::nullopt : std::optional(Single{static_cast<double>(whole)});
    }
    recording_.check_own(x.value);
    const Slot slot = INTEGER(x.store)[place];
    const Graph& graph = recording_.graph();
    return graph.node_of(slot).kind == Node::Kind::constant ? Single{graph.values()[slot]}
                                                            : Single{0, slot};
  }

  // A name, a number, or an entry of a plain list.
  SEXP object(SEXP code) const {
    if (TYPEOF(code) != LANGSXP) return Rf_eval(code, frame_);
    SEXP list = object(CADR(code));
    const R_xlen_t place =
        TYPEOF(list) == VECSXP ? place_of_name(list, PRINTNAME(CADDR(code))) : -1;
    return place < 0 ? R_NilValue : VECTOR_ELT(list, place);
  }

  std::optional<Single> applied(std::string_view name, const Single& a,
                                const std::optional<Single>& b) {
    if (a.slot < 0 && (!b || b->slot < 0)) {
      const double x = a.number;
      const double y = b ? b->number : kNaN;
      const double value = name == "+"             ? x + y
                           : name == "-"           ? x - y
                           : name == "*"           ? x * y
                           : name == "/"           ? x / y
                           : name == "^" && y == 2 ? x * x
                                                   : kNaN;
      if (std::isfinite(value)) return Single{value};
    }
    Graph& graph = recording_.graph();
    const auto span = [&](const Single& x) {
      return x.slot >= 0 ? Span{x.slot} : graph.constant(x.number);
    };
    const std::array spans{span(a), b ? span(*b) : Span{}};
    const Slot slot =
        graph.apply(operation_called(name), spans.data(), b ? 2 : 1, {}, nullptr).first;
    return graph.node_of(slot).inputs == 0 ? Single{graph.values_so_far()[slot]} : Single{0, slot};
  }

  std::optional<Single> single(SEXP code) {
    if (TYPEOF(code) != LANGSXP || CAR(code) == R_DollarSymbol) {
      const std::optional<Numbers> x = numbers_in(object(code));
      const bool one = x && x->length == 1 && Rf_getAttrib(x->store, R_DimSymbol) == R_NilValue;
      return one ? element(*x, 0) : std::nullopt;
    }
    if (CAR(code) == R_BracketSymbol || CAR(code) == R_Bracket2Symbol) {
      const std::optional<Numbers> x = numbers_in(object(CADR(code)));
      const R_xlen_t place = x ? place_in(*x, CDDR(code)) : -1;
      // An index may have forced a promise that replaced the store.
      return place < 0 ? std::nullopt
                       : element({x->value, store_of(x->value), x->type, x->length}, place);
    }
    const std::string_view name = CHAR(PRINTNAME(CAR(code)));
    const std::optional<Single> a = single(CADR(code));
    if (!a || name == "(") return a;
    if (CDDR(code) == R_NilValue)
      return name == "+"   ? a
             : name == "-" ? applied("*", Single{-1}, a)
                           : applied(name, *a, std::nullopt);
    const std::optional<Single> b = single(CADDR(code));
    return b ? applied(name, *a, b) : b;
  }

  Recording& recording_;
  SEXP frame_;
  bool named_ = false;
};

}  // namespace

// For an assignment that is_on_singles() has passed. False if R must run it.
bool core_trace_statement(SEXP handle, SEXP assignment, SEXP frame) {
  try {
    Recording& recording = recording_of(handle);
    return !recording.audited &&
           Statement(recording, frame).assign(CADR(assignment), CADDR(assignment));
  } catch (const Refusal&) {
    return false;
  }
}

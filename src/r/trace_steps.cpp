// Recording: R adds each operation to a graph as the user's function performs it.
#include "exports.h"
#include "r/bridge_user.h"
#include "tape/matrices.h"

using namespace fisherlik;

namespace {

const Operation* operation_named(SEXP name) {
  const Operation* operation = find_operation(CHAR(STRING_ELT(name, 0)));
  if (operation == nullptr)
    throw bad_input(std::string("it has no record of ") + CHAR(STRING_ELT(name, 0)) + "()");
  return operation;
}

SEXP shape_of(SEXP x) { return is_traced(x) ? store_of(x) : x; }

bool is_plain_operand(SEXP x) {
  return Rf_isNumeric(shape_of(x)) != 0 && Rf_isObject(shape_of(x)) == 0 && length_of(x) > 0 &&
         Rf_getAttrib(shape_of(x), R_TspSymbol) == R_NilValue;
}

// As R's arithmetic does. `shapes` are the operands that are as long as the result.
void copy_attributes(const std::array<SEXP, 2>& shapes, bool all, SEXP result) {
  const auto first_with = [&](SEXP name) {
    SEXP found = Rf_getAttrib(shapes[0], name);
    return found != R_NilValue ? found : Rf_getAttrib(shapes[1], name);
  };
  for (SEXP shape : {shapes[1], shapes[0]}) {
    if (all && shape != R_NilValue) Rf_copyMostAttrib(shape, result);
  }
  SEXP dim = first_with(R_DimSymbol);
  if (dim != R_NilValue) Rf_setAttrib(result, R_DimSymbol, dim);
  SEXP labels = dim != R_NilValue ? R_DimNamesSymbol : R_NamesSymbol;
  if (first_with(labels) != R_NilValue) Rf_setAttrib(result, labels, first_with(labels));
}

SlotMatrix matrix_of(Recording& recording, SEXP x, int rows) {
  const Slots slots = recording.slots_of(x);
  if (rows < 1 || slots.empty() || slots.size() % rows != 0)
    throw bad_input("non-conformable arguments");
  return Eigen::Map<const SlotMatrix>(slots.data(), rows, static_cast<Index>(slots.size()) / rows);
}

SEXP traced_matrix(Recording& recording, const SlotMatrix& x) {
  Rcpp::IntegerMatrix slots(static_cast<int>(x.rows()), static_cast<int>(x.cols()), x.data());
  return recording.traced(slots);
}

}  // namespace

// An operation on operands of one length or of length 1. The result has no attributes.
SEXP core_operate(SEXP handle, SEXP name, SEXP operands, SEXP datum, SEXP family) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    std::array<Span, 3> spans;
    const auto arity = static_cast<int>(XLENGTH(operands));
    for (int a = 0; a <= arity; ++a) {
      SEXP operand = a < arity ? VECTOR_ELT(operands, a) : datum;
      if (length_of(operand) == 0 && (a < arity || datum != R_NilValue))
        return Rf_allocVector(REALSXP, 0);
      if (a < arity) spans.at(a) = recording.span_of(operand);
    }
    const RowFunction function = family == R_NilValue ? RowFunction() : row_function_of(family);
    return recording.traced(recording.graph().apply(
        operation_named(name), spans.data(), arity,
        datum == R_NilValue ? Span{} : recording.span_of(datum), function ? &function : nullptr));
  });
}

// One of R's operators, or with no `right` a function of one number. NULL unless an operand is
// traced, and R's rules for the result's shape are plain.
SEXP core_arithmetic(SEXP handle, SEXP name, SEXP left, SEXP right, bool is_unary) {
  return refusing_in_r([&] {
    if (is_unary) right = left;
    if (!is_traced(left) && !is_traced(right)) return R_NilValue;
    Recording& recording = recording_of(handle);
    const Operation* operation = find_operation(CHAR(STRING_ELT(name, 0)));
    if (recording.audited || operation == nullptr || !is_plain_operand(left) ||
        !is_plain_operand(right))
      return R_NilValue;
    const R_xlen_t size = std::max(length_of(left), length_of(right));
    std::array shapes{shape_of(left), shape_of(right)};
    const std::array dims{Rf_getAttrib(shapes[0], R_DimSymbol),
                          Rf_getAttrib(shapes[1], R_DimSymbol)};
    for (int a = 0; a < 2; ++a) {
      const R_xlen_t length = length_of(a == 0 ? left : right);
      if (length == size) continue;
      if (length != 1 || dims[a] != R_NilValue) return R_NilValue;
      shapes[a] = R_NilValue;
    }
    if (dims[0] != R_NilValue && dims[1] != R_NilValue &&
        R_compute_identical(dims[0], dims[1], 0) == 0)
      return R_NilValue;
    const std::array spans{recording.span_of(left), is_unary ? Span{} : recording.span_of(right)};
    const Rcpp::Shield<SEXP> result(recording.traced(
        recording.graph().apply(operation, spans.data(), is_unary ? 1 : 2, {}, nullptr)));
    copy_attributes(shapes, is_unary || !operation->has(Operation::kStepwise), store_of(result));
    return SEXP(result);
  });
}

// The exponential of a log density.
SEXP core_trace_density(SEXP handle, SEXP x) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Span density = recording.graph().apply(operations().exp, {recording.span_of(x)});
    recording.graph().mark_density(density.first);
    return recording.traced(density);
  });
}

// The "sum", "max" or "prod" of each run of x, where the runs have these `sizes`.
SEXP core_trace_runs(SEXP handle, const std::string& what, SEXP x,
                     const Rcpp::IntegerVector& sizes) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    Graph& graph = recording.graph();
    if (what == "sum" && sizes.size() == 1 && length_of(x) > 0)
      return recording.traced(graph.over_span(Node::Kind::total, recording.span_of(x)));
    Lists lists{recording.slots_of(x), {0}};
    for (const int size : sizes) lists.starts.push_back(lists.starts.back() + size);
    if (lists.starts.back() != length_of(x) || sizes.size() == 0)
      throw bad_input("its groups do not match its values");
    if (what == "prod")
      return recording.traced(record_fold(graph, operations().long_times, std::move(lists), 1));
    return recording.traced(graph.over_lists(
        what == "sum" ? Node::Kind::sums : Node::Kind::greatest, std::move(lists)));
  });
}

// x accumulated by an operation.
SEXP core_trace_scan(SEXP handle, SEXP name, SEXP x) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Operation* operation = operation_named(name);
    if (operation == operations().plus)
      return recording.traced(
          recording.graph().over_span(Node::Kind::running, recording.span_of(x)));
    return recording.traced(record_scan(recording.graph(), operation, recording.slots_of(x)));
  });
}

SEXP core_trace_recursion(SEXP handle, SEXP x, SEXP weights, SEXP past) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    if (length_of(past) != length_of(weights))
      throw bad_input("length of 'init' must equal length of 'filter'");
    return recording.traced(record_recursion(recording.graph(), recording.slots_of(x),
                                             recording.slots_of(weights),
                                             recording.slots_of(past)));
  });
}

// The product of matrices, of which the first has this many rows.
SEXP core_trace_product(SEXP handle, SEXP left, SEXP right, int rows) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const Span a = recording.span_of(left);
    const Span b = recording.span_of(right);
    if (rows < 1 || a.size % rows != 0 || b.size % (a.size / rows) != 0)
      throw bad_input("non-conformable arguments");
    const Span product = recording.graph().product(a, b, rows);
    const Rcpp::Shield<SEXP> result(recording.traced(product));
    Rf_setAttrib(store_of(result), R_DimSymbol, Rcpp::IntegerVector{rows, product.size / rows});
    return SEXP(result);
  });
}

SEXP core_trace_lower_solve(SEXP handle, SEXP lower, SEXP right, int rows, bool unit) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    return traced_matrix(recording,
                         record_lower_solve(recording.graph(), matrix_of(recording, lower, rows),
                                            matrix_of(recording, right, rows), unit));
  });
}

SEXP core_trace_cholesky(SEXP handle, SEXP square, int rows) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    return traced_matrix(recording,
                         record_cholesky(recording.graph(), matrix_of(recording, square, rows)));
  });
}

// The `factors` L and U in one matrix, and the `order` of the rows that they give.
SEXP core_trace_elimination(SEXP handle, SEXP square, int rows) {
  return refusing_in_r([&]() -> SEXP {
    Recording& recording = recording_of(handle);
    SlotMatrix factors = matrix_of(recording, square, rows);
    std::vector<int> order = record_elimination(recording.graph(), factors);
    for (int& row : order) ++row;
    Record record(2);
    record.add("factors", traced_matrix(recording, factors));
    return record.add("order", Rcpp::wrap(order)).list();
  });
}

// What an R function makes of x's numbers, now and at each replay.
SEXP core_trace_hosted(SEXP handle, SEXP x, SEXP values_of, int size) {
  return refusing_in_r([&] {
    Recording& recording = recording_of(handle);
    const auto values = [call = Rcpp::Function(values_of)](const Vector& at) {
      return vector_from(call(to_r(at)));
    };
    Lists lists{recording.slots_of(x),
                {0, static_cast<Slot>(length_of(x))},
                std::make_shared<HostedFunction>(HostedFunction{size, values})};
    return recording.traced(recording.graph().over_lists(Node::Kind::hosted, std::move(lists)));
  });
}

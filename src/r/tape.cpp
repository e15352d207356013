// Recording: R adds each operation to a tape as the user's function performs it.
#include "exports.h"
#include "family/member.h"
#include "r/bridge_user.h"

using namespace fisherlik;

namespace {

Node& node_at(Tape& tape, double slot) {
  return *tape.source_of(static_cast<std::size_t>(slot)).node;
}

std::vector<double> copy_of(SEXP values) {
  return Rf_isNull(values) ? std::vector<double>() : Rcpp::as<std::vector<double>>(values);
}

Node::Kind kind_of(const std::string& name) {
  if (name == "constant") return Node::Kind::constant;
  if (name == "gather") return Node::Kind::gather;
  if (name == "sum") return Node::Kind::sum;
  if (name == "cumsum") return Node::Kind::cumsum;
  return name == "product" ? Node::Kind::product : Node::Kind::elementwise;
}

}  // namespace

SEXP core_tape(SEXP parameters) {
  return TapeHandle(new std::shared_ptr<Tape>(std::make_shared<Tape>(vector_from(parameters))));
}

// A node is named by its first slot. A gather's `arguments` are the slots of its rows.
double core_tape_add(SEXP handle, const std::string& name, double size,
                     const Rcpp::NumericVector& arguments, SEXP data, SEXP family) {
  return refusing_in_r([&] {
    Tape& tape = **TapeHandle(handle);
    Node node{kind_of(name), static_cast<std::size_t>(size)};
    (node.kind == Node::Kind::constant ? node.value : node.data) = copy_of(data);
    for (const double slot : arguments) {
      if (node.kind == Node::Kind::gather) {
        node.sources.push_back(tape.source_of(static_cast<std::size_t>(slot)));
      } else {
        node.arguments.push_back(&node_at(tape, slot));
      }
    }
    if (!Rf_isNull(family)) node.function = row_function_of(family);
    if (node.kind == Node::Kind::elementwise) {
      node.operation = find_operation(name);
      if (node.operation == nullptr) throw bad_input("it calls " + name + "()");
    }
    return static_cast<double>(tape.add(std::move(node)));
  });
}

// The node's values. With `guard`, the rest of the record then depends on them.
SEXP core_tape_values(SEXP handle, double slot, bool guard) {
  return refusing_in_r([&] {
    Tape& tape = **TapeHandle(handle);
    Node& node = node_at(tape, slot);
    if (guard) tape.guard(node);
    return Rcpp::wrap(Tape::value_of(node));
  });
}

bool core_tape_has_nan(SEXP handle, double slot) {
  return refusing_in_r([&] {
    const std::vector<double>& values = Tape::value_of(node_at(**TapeHandle(handle), slot));
    return std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
  });
}

void core_tape_finish(SEXP handle, double slot) {
  Tape& tape = **TapeHandle(handle);
  tape.finish(node_at(tape, slot));
}

// Frees the tape now, because R's collector does not know its size.
void core_tape_release(SEXP handle) { TapeHandle(handle).release(); }

// The terms on a finished tape, at these parameters. NULL if a guard flips there.
SEXP core_tape_terms(SEXP handle, SEXP parameters) {
  return refusing_in_r([&]() -> SEXP {
    Tape& tape = **TapeHandle(handle);
    const Vector values = vector_from(parameters);
    if (!tape.replay(values, Vector::Ones(values.size()))) return R_NilValue;
    return Rcpp::wrap(tape.terms());
  });
}

// Why a tape that was just replayed at `start` cannot stand for R's `plain` terms there, or NULL.
SEXP core_tape_fault(SEXP handle, SEXP likelihood, SEXP plain) {
  return refusing_in_r([&]() -> SEXP {
    const auto fault = disagreement(**TapeHandle(handle), vector_from(plain), kOnTheWay, [&] {
      return audit_in_r(likelihood, vector_from(field(likelihood, "start")));
    });
    return fault ? Rcpp::wrap(*fault) : R_NilValue;
  });
}

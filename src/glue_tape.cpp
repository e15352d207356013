// Recording: R adds each operation to a tape as the user's function performs it.
#include "bridge_user.h"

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

// [[Rcpp::export(rng = false)]]
SEXP core_tape(SEXP parameters) {
  return TapeHandle(new std::shared_ptr<Tape>(std::make_shared<Tape>(vector_from(parameters))));
}

// A node is named by its first slot. A gather's `arguments` are the slots of its rows.
// [[Rcpp::export(rng = false)]]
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
    if (!Rf_isNull(family)) {
      node.family = &family_of(family);
      node.trials = known_of(family).trials;
    }
    if (node.kind == Node::Kind::elementwise) {
      node.operation = find_operation(name);
      if (node.operation == nullptr) throw bad_input("it calls " + name + "()");
    }
    return static_cast<double>(tape.add(std::move(node)));
  });
}

// The node's values, on which the rest of the record then depends.
// [[Rcpp::export(rng = false)]]
SEXP core_tape_guard(SEXP handle, double slot) {
  return refusing_in_r([&] {
    Tape& tape = **TapeHandle(handle);
    Node& node = node_at(tape, slot);
    tape.guard(node);
    return to_r(node.value.data(), node.size);
  });
}

// [[Rcpp::export(rng = false)]]
void core_tape_finish(SEXP handle, double slot) {
  Tape& tape = **TapeHandle(handle);
  tape.finish(node_at(tape, slot));
}

// Frees the tape now, because R's collector does not know its size.
// [[Rcpp::export(rng = false)]]
void core_tape_release(SEXP handle) { TapeHandle(handle).release(); }

// The terms on a finished tape, at these parameters. NULL if a guard flips there.
// [[Rcpp::export(rng = false)]]
SEXP core_tape_terms(SEXP handle, SEXP parameters) {
  return refusing_in_r([&]() -> SEXP {
    Tape& tape = **TapeHandle(handle);
    const Vector values = vector_from(parameters);
    if (!tape.replay(values, Vector::Ones(values.size()))) return R_NilValue;
    return to_r(tape.terms().data(), tape.terms().size());
  });
}

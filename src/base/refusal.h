// The ways a call ends without an answer. Each becomes a classed error in R.
#pragma once

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace fisherlik {

class Refusal : public std::runtime_error {
 public:
  Refusal(const char* kind, const std::string& message)
      : std::runtime_error(message), kind_(kind) {}
  const char* kind() const { return kind_; }

 private:
  const char* kind_;
};

inline Refusal bad_input(const std::string& message) { return {"bad_input", message}; }

inline Refusal no_maximum(const std::string& cause) {
  return {"no_mle", "no maximum exists, because " + cause};
}

inline Refusal no_single_maximum(const std::string& cause) {
  return {"no_mle", "no single maximum exists, because " + cause};
}

inline Refusal no_convergence(const std::string& message) { return {"no_convergence", message}; }

inline Refusal no_expected_information() {
  return bad_input(
      "this needs the expected information, which depends on how censoring and entry came about.\n"
      "Use the observed information, `method` \"profile\", or a `prior` other than Jeffreys's.");
}

inline Refusal needs_rows() {
  return bad_input(
      "this needs each observation, and the fit holds only sums of them.\nFit the data themselves, "
      "in memory.");
}

inline std::string quoted(const std::string& name) { return "`" + name + "`"; }

inline void append(std::string& list, const char* joint, const std::string& item) {
  list += (list.empty() ? "" : joint) + item;
}

// A number as R would show it in a message.
inline std::string shown(double x, int digits = 15) {
  if (std::isnan(x)) return "NA";
  if (std::isinf(x)) return x > 0 ? "Inf" : "-Inf";
  char text[32];
  const int length = std::snprintf(text, sizeof text, "%.*g", digits, x);
  return {text, static_cast<std::size_t>(length)};
}

}  // namespace fisherlik

// A number that carries its exact first and second derivatives in N variables.
#pragma once

#include "math/scalar.h"

namespace fisherlik {

// The position of (i, j), j <= i, in a lower triangle stored by rows.
constexpr int pair_index(int i, int j) { return i * (i + 1) / 2 + j; }

template <class V, int N>
struct Jet {
  using Value = V;
  static constexpr int kPairs = pair_index(N, 0);

  V value;
  V gradient[N];
  V hessian[kPairs];

  Jet() : value(), gradient(), hessian() {}
  explicit Jet(const V& constant) : value(constant), gradient(), hessian() {}

  static Jet variable(const V& at, int index) {
    Jet jet(at);
    jet.gradient[index] = 1.0;
    return jet;
  }

  double curvature(int i, int j) const {
    return hessian[pair_index(std::max(i, j), std::min(i, j))];
  }
};

// Naming the plain type this way lets a double convert to it where it stands beside a Jet.
template <class T>
using Plain = typename T::Value;

template <class V, int N>
inline V value_of(const Jet<V, N>& x) {
  return x.value;
}

// Applies `operation` to matching components of two jets.
template <class V, int N, class Operation>
inline Jet<V, N> componentwise(const Jet<V, N>& a, const Jet<V, N>& b, Operation operation) {
  Jet<V, N> result(operation(a.value, b.value));
#pragma GCC unroll 16
  for (int i = 0; i < N; ++i) result.gradient[i] = operation(a.gradient[i], b.gradient[i]);
#pragma GCC unroll 16
  for (int i = 0; i < Jet<V, N>::kPairs; ++i) {
    result.hessian[i] = operation(a.hessian[i], b.hessian[i]);
  }
  return result;
}

// f(x), given f and its first two derivatives at the value of x.
template <class V, int N>
inline Jet<V, N> chain(const Jet<V, N>& x, const Plain<Jet<V, N>>& f, const Plain<Jet<V, N>>& first,
                       const Plain<Jet<V, N>>& second) {
  Jet<V, N> result(f);
#pragma GCC unroll 4
  for (int i = 0; i < N; ++i) {
    result.gradient[i] = first * x.gradient[i];
    const V bend = second * x.gradient[i];
#pragma GCC unroll 4
    for (int j = 0; j <= i; ++j) {
      result.hessian[pair_index(i, j)] = first * x.hessian[pair_index(i, j)] + bend * x.gradient[j];
    }
  }
  return result;
}

// f(x) for a function of one argument, which then carries one variable and not all N.
template <class V, int N, class Function>
inline Jet<V, N> through(const Jet<V, N>& x, Function function) {
  const Jet<V, 1> f = function(Jet<V, 1>::variable(x.value, 0));
  return chain(x, f.value, f.gradient[0], f.hessian[0]);
}

// The derivatives of x, on a value that was computed more accurately some other way.
template <class V, int N>
inline Jet<V, N> with_value(Jet<V, N> x, const Plain<Jet<V, N>>& value) {
  x.value = value;
  return x;
}

template <class V, int N>
inline Jet<V, N> operator+(const Jet<V, N>& a, const Jet<V, N>& b) {
  return componentwise(a, b, [](const V& x, const V& y) { return x + y; });
}

template <class V, int N>
inline Jet<V, N> operator-(const Jet<V, N>& a, const Jet<V, N>& b) {
  return componentwise(a, b, [](const V& x, const V& y) { return x - y; });
}

template <class V, int N>
inline Jet<V, N> operator-(const Jet<V, N>& a) {
  return componentwise(a, a, [](const V& x, const V&) { return -x; });
}

template <class V, int N>
inline Jet<V, N> operator*(const Jet<V, N>& a, const Plain<Jet<V, N>>& factor) {
  return componentwise(a, a, [&](const V& x, const V&) { return x * factor; });
}

template <class V, int N>
inline Jet<V, N> operator*(const Jet<V, N>& a, const Jet<V, N>& b) {
  Jet<V, N> result =
      componentwise(a, b, [&](const V& x, const V& y) { return x * b.value + y * a.value; });
  result.value = a.value * b.value;
#pragma GCC unroll 4
  for (int i = 0; i < N; ++i) {
#pragma GCC unroll 4
    for (int j = 0; j <= i; ++j) {
      result.hessian[pair_index(i, j)] +=
          a.gradient[i] * b.gradient[j] + a.gradient[j] * b.gradient[i];
    }
  }
  return result;
}

template <class V, int N>
inline Jet<V, N> operator/(const Plain<Jet<V, N>>& a, const Jet<V, N>& b) {
  const V inverse = 1.0 / b.value;
  const V ratio = a * inverse;
  return chain(b, ratio, -ratio * inverse, 2.0 * ratio * inverse * inverse);
}

template <class V, int N>
inline Jet<V, N> operator/(const Jet<V, N>& a, const Jet<V, N>& b) {
  return a * (1.0 / b);
}

template <class V, int N>
inline Jet<V, N> operator+(const Jet<V, N>& a, const Plain<Jet<V, N>>& b) {
  return with_value(a, a.value + b);
}

template <class V, int N>
inline Jet<V, N> operator+(const Plain<Jet<V, N>>& a, const Jet<V, N>& b) {
  return b + a;
}

template <class V, int N>
inline Jet<V, N> operator-(const Jet<V, N>& a, const Plain<Jet<V, N>>& b) {
  return with_value(a, a.value - b);
}

template <class V, int N>
inline Jet<V, N> operator-(const Plain<Jet<V, N>>& a, const Jet<V, N>& b) {
  return -b + a;
}

template <class V, int N>
inline Jet<V, N> operator*(const Plain<Jet<V, N>>& a, const Jet<V, N>& b) {
  return b * a;
}

template <class V, int N>
inline Jet<V, N>& operator+=(Jet<V, N>& a, const Jet<V, N>& b) {
  return a = a + b;
}

template <class Condition, class V, int N>
inline Jet<V, N> select(const Condition& mask, const Jet<V, N>& yes, const Jet<V, N>& no) {
  return componentwise(yes, no, [&](const V& x, const V& y) { return select(mask, x, y); });
}

// `mask ? yes() : no()` for each lane. A side that no lane takes is not computed.
template <class Condition, class Yes, class No>
inline auto branch(const Condition& mask, Yes yes, No no) {
  const bool some = any(mask);
  const bool every = all(mask);
  using Result = decltype(yes());
  Result first = some ? yes() : Result();
  if (every) return first;
  const Result second = no();
  return some ? select(mask, first, second) : second;
}

// f(x, y), given f and its derivatives at their values.
template <class V, int N>
inline Jet<V, N> chain(const Jet<V, N>& x, const Jet<V, N>& y, const Jet<V, 2>& f) {
  return chain(x, f.value, f.gradient[0], f.hessian[0]) +
         chain(y, 0.0, f.gradient[1], f.hessian[2]) +
         with_value(x, 0.0) * with_value(y, 0.0) * f.hessian[1];
}

template <class V, int N>
inline Jet<V, N> exp(const Jet<V, N>& x) {
  const V e = exp(x.value);
  return chain(x, e, e, e);
}

template <class V, int N>
inline Jet<V, N> expm1(const Jet<V, N>& x) {
  const V e = exp(x.value);
  return chain(x, expm1(x.value), e, e);
}

// Dividing first keeps the second derivative finite when x is tiny.
template <class V, int N>
inline Jet<V, N> log(const Jet<V, N>& x) {
  return chain(x * (1.0 / x.value), log(x.value), 1.0, -1.0);
}

template <class V, int N>
inline Jet<V, N> log1p(const Jet<V, N>& x) {
  return chain(x * (1.0 / (1.0 + x.value)), log1p(x.value), 1.0, -1.0);
}

}  // namespace fisherlik

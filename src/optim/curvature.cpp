#include "optim/curvature.h"

namespace fisherlik {
namespace {

// An evaluation's noise is that of its value. Its derivatives can have this many times as much.
constexpr double kNoiseInSlopes = 1e4;

double reach_of(const Evaluation& at, Index j) { return larger(abs(at.point[j]), 1); }

}  // namespace

bool has_no_effect(const Evaluation& at, Index j) {
  return (abs(at.gradient[j]) + abs(at.hessian(j, j)) * reach_of(at, j)) * reach_of(at, j) <
         kNoiseInSlopes * at.noise;
}

Curvature::Curvature(const Evaluation& at, const Box& box) : scale(at.point.size()) {
  Matrix information = -at.hessian;
  for (Index j = 0; j < scale.size(); ++j) {
    const bool idle = has_no_effect(at, j);
    const bool pressed = abs(at.gradient[j]) * reach_of(at, j) > kNoiseInSlopes * at.noise;
    if (idle || (box.touches(at.point, j) && pressed)) {
      information.row(j).setZero();
      information.col(j).setZero();
      information(j, j) = idle ? 0 : 1;
    }
    scale[j] = information(j, j) == 0 ? reach_of(at, j) : 1 / sqrt(abs(information(j, j)));
  }
  spectrum = fisherlik::spectrum(scale.asDiagonal() * information * scale.asDiagonal());
}

}  // namespace fisherlik

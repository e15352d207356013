#include "built/row_formula.h"

#include <algorithm>

namespace fisherlik {
namespace {

// A first look at the curvature sets each row's step, to this share of its own standard error.
constexpr double kProbeStep = 1e-4;
constexpr double kStepShare = 0.04;

class CalledFormula final : public RowFormula {
 public:
  explicit CalledFormula(HostFunction function) : function_(std::move(function)) {}

  void evaluate(const FormulaRows& rows, double* out, std::size_t stride) const override {
    const int count = rows.variables;
    const std::size_t n = rows.size;
    Values steps(count * n, kProbeStep);
    std::vector<Move> moves{{}};
    for (int j = 0; j < count; ++j) moves.insert(moves.end(), {{j, j, 1}, {j, j, -1}});
    const Values near = values_at(rows, moves, steps);
    std::copy_n(near.begin(), n, out);
    if (count == 0) return;
    moves.clear();
    for (int j = 0; j < count; ++j) {
      for (std::size_t i = 0; i < n; ++i) {
        const double up = near[(2 * j + 1) * n + i] - near[i];
        const double down = near[(2 * j + 2) * n + i] - near[i];
        const double sharpness =
            (sqrt(abs(up + down)) + abs(up - down) / (8 + 2 * abs(near[i]))) / kProbeStep;
        steps[j * n + i] = sharpness >= 0 ? kStepShare / larger(sharpness, 1) : kProbeStep / 30;
      }
      for (int k = 0; k <= j; ++k) {
        for (const double multiple : {1, -1, 2, -2, 3, -3}) moves.push_back({j, k, multiple});
      }
    }
    const Values far = values_at(rows, moves, steps);
    for (std::size_t i = 0; i < n; ++i) {
      // The rules of order six.
      const auto along = [&](int j, int k, const std::array<double, 3>& weights, double mirror) {
        const double* values = far.data() + 6 * n * pair_index(j, k) + i;
        double sum = 0;
        for (std::size_t m = 0; m < 3; ++m)
          sum += weights[m] *
                 ((values[2 * m * n] - near[i]) + mirror * (values[(2 * m + 1) * n] - near[i]));
        return sum;
      };
      const auto bend = [&](int j, int k) { return along(j, k, {1.5, -0.15, 1.0 / 90}, 1); };
      for (int j = 0; j < count; ++j) {
        out[slope_part(j) * stride + i] =
            along(j, j, {0.75, -0.15, 1.0 / 60}, -1) / steps[j * n + i];
        for (int k = 0; k <= j; ++k) {
          out[curvature_part(j, k) * stride + i] =
              (k == j ? bend(j, j) : (bend(j, k) - bend(j, j) - bend(k, k)) / 2) /
              (steps[j * n + i] * steps[k * n + i]);
        }
      }
    }
  }

 private:
  // This many steps along one variable, or along two at once.
  struct Move {
    int one = -1;
    int other = -1;
    double multiple = 0;
  };

  Values values_at(const FormulaRows& rows, const std::vector<Move>& moves,
                   const Values& steps) const {
    const auto parameters = static_cast<int>(rows.links.size());
    const std::size_t length = moves.size() * rows.size;
    Values matrix;
    matrix.reserve(length * (parameters + 1));
    for (int column = -1; column < parameters; ++column) {
      const int j = column < 0 ? parameters : column;
      for (const Move& move : moves) {
        for (std::size_t i = 0; i < rows.size; ++i) {
          const double step =
              move.one == j || move.other == j ? move.multiple * steps[j * rows.size + i] : 0;
          matrix.push_back(column < 0 ? rows.x[i] * exp(step)
                                      : rows.links[j].to_user(rows.coordinate(j, i) + step));
        }
      }
    }
    return function_(matrix, length);
  }

  HostFunction function_;
};

}  // namespace

std::unique_ptr<RowFormula> called_formula(HostFunction function) {
  return std::make_unique<CalledFormula>(std::move(function));
}

}  // namespace fisherlik

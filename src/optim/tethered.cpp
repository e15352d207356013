#include "optim/tethered.h"

#include "optim/trust_region.h"

namespace fisherlik {
namespace {

// A search along a ridge gets this many more rounds of steps, and ends when one gains this little.
constexpr int kMostRidgeRounds = 10;
constexpr double kSpentOnRidge = 1e-4;
// A search that stopped this many standard errors short has its height, or this many amid noise.
constexpr double kSettled = 1e-4;
constexpr double kSettledInNoise = 0.01;

}  // namespace

Rest settle(const Objective& objective, const std::vector<Spring>& springs, const Evaluation& start,
            const Effort& effort, double ceiling) {
  const Tethered tethered(objective, springs, start);
  Solution rest = maximise(tethered, start.point, effort);
  for (int round = 0;
       round < kMostRidgeRounds && rest.stop == Stop::out_of_steps && rest.at.value < ceiling;
       ++round) {
    const double height = rest.at.value;
    Solution further = maximise(tethered, rest.at.point, effort);
    if (!further.at.finite()) break;
    rest = std::move(further);
    if (rest.stop != Stop::converged && rest.at.value - height < kSpentOnRidge)
      rest.stop = Stop::flat;
  }
  Evaluation exact = objective.at(rest.at.point);
  bool settled =
      rest.stop == Stop::converged || rest.stop == Stop::flat || rest.stop == Stop::on_wall;
  if (!settled && rest.stop != Stop::infeasible) {
    // In a huge sample, rounding can stop the solver when it is as near as the value needs.
    const double decrement = LocalModel(rest.at, objective.box()).decrement;
    settled = decrement < kSettled ||
              (decrement < kSettledInNoise && decrement * decrement < rest.at.noise);
  }
  settled = settled && exact.finite();
  return {std::move(exact), settled, rest.stop == Stop::flat};
}

}  // namespace fisherlik

#include "infer/bayes/posterior.h"

namespace fisherlik {
namespace {

using Shape = Link::Shape;

// How far out the table goes. Tails beyond are extrapolated.
constexpr double kFarLog = 300;
constexpr double kFarLocation = 1e60;
// Nearer to 1 than this logit, a probability has too few digits left to hand to a prior.
constexpr double kFarLogit = 24;

}  // namespace

double log_slope(const Link& link, double coordinate) {
  const double unit = log(abs(link.factor));
  if (link.shape == Shape::identity) return unit;
  return unit +
         (link.shape == Shape::log ? coordinate : -softplus(coordinate) - softplus(-coordinate));
}

Territory territory_of(const Link& link, double centre, double width) {
  const bool linear = link.shape == Shape::identity;
  Territory territory{
      link.lowest, link.highest, {std::isinf(link.lowest), std::isinf(link.highest)},
      linear,      {centre},     width};
  const double reach = linear ? smaller(kFarLocation, 1e306 / link.factor) : kFarLog;
  const double representable = linear ? kInfinity : 707;
  const double log_unit = log(abs(link.factor));
  if (territory.open[0])
    territory.lower = larger(smaller(centre, 0) - reach, -representable - log_unit);
  if (territory.open[1])
    territory.upper = smaller(larger(centre, 0) + reach, representable - log_unit);
  // Priors are often centred on round numbers, which may be far from the data.
  for (const double round : {0.0, 1.0}) {
    const double place = link.from_user(round);
    if (place > territory.lower && place < territory.upper) territory.landmarks.push_back(place);
  }
  for (int power = -4; power <= 5; ++power) {
    for (int digits = 10; digits < 100; ++digits) {
      for (const int sign : {-1, 1})
        territory.probes.push_back(link.from_user(sign * digits * std::pow(10, power)));
    }
  }
  return territory;
}

Refusal improper_in(const std::string& name) {
  return bad_input("the posterior is improper: with this `prior`, the data do not confine " +
                   quoted(name) + ".\nGive a function that returns the log of a proper density.");
}

Refusal prior_is_zero() {
  return bad_input(
      "`prior` was zero at every value tried.\nGive a log density that allows values that could "
      "have produced the data.");
}

Posterior posterior_of_one(const Model& model, const Vector& maximum, const Prior& prior) {
  const bool jeffreys = prior.kind == Prior::Kind::jeffreys;
  // A parameter that can be infinite is integrated over its log.
  const bool inverted = model.link(0).shape == Shape::reciprocal;
  const Link link = inverted ? Link{Shape::log} : model.link(0);
  const Evaluation top = model.at(maximum);
  const auto point = [&](double at) {
    return model.point_at(Vector::Constant(1, inverted ? exp(-at) : at));
  };
  bool matters = true;
  const auto from_prior = [&](double at) {
    return prior.log_density(Vector::Constant(1, link.to_user(at)), matters) + log_slope(link, at);
  };
  const auto log_prior = [&](double at) {
    if (jeffreys) {
      const double information = model.expected_information(point(at))(0, 0);
      return information > 0 ? log(information) / 2 - (inverted ? at : 0) : -kInfinity;
    }
    if (link.shape != Shape::logit || at <= kFarLogit) return from_prior(at);
    // Its last stretch is continued as a power of the distance from 1, between exact values.
    const double near = logit(1 - 0x1p-30);
    const double far = logit(1 - 0x1p-34);
    const double height = from_prior(far);
    return std::isfinite(height) ? height + (at - far) * (height - from_prior(near)) / (far - near)
                                 : height;
  };
  const auto log_joint = [&](double at) {
    const double drop = model.drop_to(top, point(at));
    // Jeffreys's prior is dear, and too gentle to matter this far down.
    return drop > (jeffreys ? -2000 : -kInfinity) ? drop + log_prior(at) : -kInfinity;
  };

  double centre = model.link_coordinate(0, maximum).value;
  double width = 1 / (abs(top.gradient[0]) + sqrt(abs(top.hessian(0, 0))));
  if (inverted) {
    centre = -log(larger(centre, width));
    width *= exp(centre);
  }
  const Territory territory = territory_of(link, centre, smaller(width, 1));
  const DensityTable table = tabulate_density(log_joint, territory);
  Posterior posterior{{{link, table}}};
  if (table.log_mass == -kInfinity) throw prior_is_zero();
  if (std::isnan(table.log_mass)) {
    throw bad_input(
        "the posterior is improper, or too sharp to integrate, at a pole of `prior`.\nUse a prior "
        "that is bounded inside the parameter's range.");
  }
  if (!std::isfinite(table.log_mass)) throw improper_in(model.name(0));

  // Jeffreys's prior for a location, a scale or a mean is improper.
  if (jeffreys && std::isinf(link.to_user(link.highest)) && !inverted) return posterior;

  // The prior's own mass is over the whole range, which data do not limit.
  matters = false;
  Link whole = link;
  if (link.limited_by_data) whole = {link.shape, link.offset, link.factor};
  Territory everywhere = territory_of(whole, territory.landmarks.front(), 1);
  everywhere.probes.push_back(table.quantile(0.5));
  const double log_prior_mass = tabulate_density(log_prior, everywhere).log_mass;
  if (std::isfinite(log_prior_mass)) {
    posterior.log_evidence = top.value + model.constant() + table.log_mass - log_prior_mass;
  }
  return posterior;
}

}  // namespace fisherlik

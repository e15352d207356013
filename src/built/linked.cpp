#include "built/linked.h"

#include <algorithm>

#include "base/refusal.h"
#include "built/sigmoids.h"

namespace fisherlik {
namespace {

using Single = Jet<double, 1>;

// A link as a power of the value, with 0 for its log.
std::optional<double> power_of(const std::string& link) {
  if (link == "identity") return 1;
  if (link == "sqrt") return 0.5;
  if (link == "log") return 0;
  if (link == "inverse") return -1;
  return link == "1/mu^2" ? std::optional(-2.0) : std::nullopt;
}

// Its main coordinate is the level of the predictor.
class Linked final : public Wrapper {
 public:
  Linked(const Family& base, std::string link)
      : Wrapper(base),
        link_(std::move(link)),
        usual_(base.link_name(base.main)),
        sigmoid_(sigmoid_for(link_)),
        power_(power_of(link_).value_or(kNaN)) {
    if (!(sigmoid_            ? usual_ == "logit"
          : usual_ == "logit" ? power_ == 0 || power_ == 1
                              : !std::isnan(power_))) {
      throw bad_input("`link` cannot be \"" + link_ + "\" for " + quoted(coordinate_name(main)) +
                      " of the " + name + " family.\nUse one of: " +
                      (usual_ == "logit" ? "logit, probit, cloglog, cauchit, log, identity."
                                         : "identity, log, sqrt, inverse."));
    }
    starts_from_line = false;
    mean_is_main = base.mean_is_main;
    has_walls = axis() == Axis::count && !sigmoid_ && (usual_ == "logit" || power_ > 0);
    if (!sigmoid_) escapes = {base.escapes[0] && usual_ == "logit" && power_ == 0, false};
    const bool stays_concave = link_ == "probit" || link_ == "cloglog" || has_walls;
    if (peaks != Peaks::several && !(peaks == Peaks::concave && stays_concave && sigmoid_))
      peaks = stays_concave ? Peaks::one : Peaks::several;
    places_ = like_main;
    places_.push_back(main);
  }

  std::string link_name(int place) const override {
    return is_linked(place) ? link_ : Wrapper::link_name(place);
  }

  Units units_of(int place, const Frame& frame) const override {
    const Units usual = Wrapper::units_of(place, frame);
    if (!is_linked(place)) return usual;
    if (usual_ == "logit") return {};
    if (usual_ == "log") return {0, exp(usual.origin * power_)};
    const double size = std::hypot(usual.origin, usual.unit);
    const double origin = power_ == 0 ? log(size) : std::pow(size, power_);
    return {origin, (power_ == 0 ? 1 : origin) * usual.unit / size};
  }

  Terms to_law(const Terms& links, const Frame& frame) const override {
    Terms law = Wrapper::to_law(links, frame);
    for (const int place : places_) law[place] = Term(level_of(place, law[place].value, frame));
    return law;
  }

  Terms to_links(const Terms& law, const Frame& frame) const override {
    return base_.links_of(base_row(law, frame), frame);
  }
  Term usual_main(const Terms& row, const Frame& frame) const override {
    return base_.usual_main(base_row(row, frame), frame);
  }
  Term linked_mean(const Terms& row, const Frame& frame) const override {
    return base_.linked_mean(base_row(row, frame), frame);
  }

  void terms(Piece piece, const StripRows& rows, const Frame& frame,
             StripTerms& terms) const override {
    StripRows own = rows;
    std::vector<std::array<Single, kStripRows>> maps(places_.size());
    for (std::size_t a = 0; a < places_.size(); ++a) {
      const Map map = map_of(places_[a], frame);
      for (std::size_t i = 0; i < rows.size; ++i) {
        maps[a][i] = coordinate_at(rows.coordinates[places_[a]][i], map);
        own.coordinates[places_[a]][i] = maps[a][i].value;
      }
    }
    pad(own);
    base_batch_.terms(piece, own, frame, terms);
    for (std::size_t a = 0; a < places_.size(); ++a) {
      const int j = places_[a];
      for (std::size_t i = 0; i < rows.size; ++i) {
        const Single& map = maps[a][i];
        for (int k = 0; k < size(); ++k) terms[curvature_part(j, k)][i] *= map.gradient[0];
        double& slope = terms[slope_part(j)][i];
        double& curvature = terms[curvature_part(j, j)][i];
        curvature = curvature * map.gradient[0] + slope * map.hessian[0];
        slope *= map.gradient[0];
        if (std::isnan(map.value)) terms[0][i] = kNaN;
        if (!has_walls || frame.softness == 0 || piece != Piece::density) continue;
        const Single barrier = barrier_at(rows.coordinates[j][i]) * frame.softness;
        terms[0][i] += barrier.value;
        slope += barrier.gradient[0];
        curvature += barrier.hessian[0];
      }
    }
  }

  double plain_tail(double x, const Values& values, double trials, Tail tail) const override {
    return base_.plain_tail(x, values, trials, tail);
  }
  double draw(const Values& values, double trials) const override {
    return base_.draw(values, trials);
  }
  Values start(const Pilot& data, const Known& known) const override {
    return start_of(base_, data, known);
  }
  std::vector<Values> more_starts(const Pilot& data, const Known& known) const override {
    return base_.more_starts(data, known);
  }
  std::vector<Component> components_of(const Values& law, const Frame& frame) const override {
    return base_.components_of(base_values(law, frame), frame);
  }
  Values in_order(const Values& law, const Values& judge, const Frame& frame) const override {
    return base_.in_order(law, base_values(judge, frame), frame);
  }

 private:
  struct Map {
    Units own;
    Units usual;
    bool of_probability;
    bool of_log;
  };

  class Law : public Distribution {
   public:
    Law(const Family& base, Terms row, const Frame& frame)
        : part_(base, values_of(row), frame, frame), row_(std::move(row)) {}

    bool discrete() const override { return part_.distribution().discrete(); }
    Bulk bulk() const override { return part_.bulk(); }
    std::vector<Bulk> modes() const override { return part_.modes(); }
    Term log_density(double y) const override { return compose(part_.log_density(y), row_); }
    std::optional<Term> log_mass_of_parts(const Interval& range, double width) const override {
      return compose(part_.log_mass(range, width), row_);
    }
    Terms log_shares(const Interval& range) const override { return part_.log_shares(range); }

   private:
    Part part_;
    Terms row_;
  };

  bool is_linked(int place) const { return std::count(places_.begin(), places_.end(), place) > 0; }
  Map map_of(int place, const Frame& frame) const {
    return {units_of(place, frame), Wrapper::units_of(place, frame), usual_ == "logit",
            usual_ == "log"};
  }

  Single coordinate_at(double level, const Map& map) const {
    const Single eta = Single::variable(level, 0) * map.own.unit + map.own.origin;
    Single usual;
    if (sigmoid_) {
      usual = sigmoid_->log_odds(eta);
    } else if (power_ == -1 && !map.of_log) {
      usual = 1.0 / eta;
    } else {
      usual = power_ == 0 ? eta : log(eta) * (1 / power_);
      if (!map.of_log) usual = map.of_probability ? usual - log_complement(usual) : exp(usual);
    }
    return (usual - map.usual.origin) * (1 / map.usual.unit);
  }

  double level_of(int place, double coordinate, const Frame& frame) const {
    const Map map = map_of(place, frame);
    const double usual = map.usual.origin + map.usual.unit * coordinate;
    if (sigmoid_) return sigmoid_->place_of(usual);
    if (power_ == -1 && !map.of_log) return (1 / usual - map.own.origin) / map.own.unit;
    const double log_value = map.of_log           ? usual
                             : map.of_probability ? log_sigmoid(usual)
                                                  : log(larger(usual, map.usual.unit * kEpsilon));
    return ((power_ == 0 ? log_value : exp(log_value * power_)) - map.own.origin) / map.own.unit;
  }

  // An interior-point method's, but bounded above, so that it draws no row away for ever.
  Single barrier_at(double level) const {
    const Single eta = Single::variable(level, 0);
    const Single distance = power_ == 0 ? -eta : usual_ == "logit" ? eta * (1.0 - eta) : eta;
    return log(distance) - log1p(distance);
  }

  Terms base_row(Terms row, const Frame& frame) const {
    for (const int place : places_) {
      const Single map = coordinate_at(row[place].value, map_of(place, frame));
      row[place] = chain(row[place], map.value, map.gradient[0], map.hessian[0]);
    }
    return row;
  }
  Values base_values(const Values& row, const Frame& frame) const {
    return values_of(base_row(variables_at(row), frame));
  }

  StripRows base_rows(const StripRows& rows, const Frame& frame) const override {
    StripRows own = rows;
    for (const int place : places_) {
      for (std::size_t i = 0; i < rows.size; ++i)
        own.coordinates[place][i] =
            coordinate_at(rows.coordinates[place][i], map_of(place, frame)).value;
    }
    return own;
  }

  std::unique_ptr<Distribution> member(const Values& law, const Frame& frame) const override {
    return std::make_unique<Law>(base_, base_row(variables_at(law), frame), frame);
  }

  std::string link_;
  std::string usual_;
  std::optional<Sigmoid> sigmoid_;
  double power_;
  std::vector<int> places_;
};

}  // namespace

std::unique_ptr<Family> with_link(const Family& base, const std::string& link) {
  return std::make_unique<Linked>(base, link);
}

}  // namespace fisherlik

#include "built/mixture.h"

#include <algorithm>
#include <numeric>

#include "base/refusal.h"

namespace fisherlik {
namespace {

// Where the others have less than this share of the density, a component has its rows to itself.
constexpr double kIsolated = 0.01;

class MixtureLaw : public Distribution {
 public:
  MixtureLaw(std::vector<Part> parts, Terms log_weights)
      : parts_(std::move(parts)), log_weights_(std::move(log_weights)) {}

  bool discrete() const override { return parts_.front().distribution().discrete(); }
  std::vector<Bulk> modes() const override {
    std::vector<Bulk> modes;
    for (const Part& part : parts_) modes.push_back(part.bulk());
    return modes;
  }
  // The heaviest component's centre, and the narrowest one's width.
  Bulk bulk() const override {
    Bulk all{0, kInfinity, kInfinity, -kInfinity};
    double heaviest = -kInfinity;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
      const Bulk own = parts_[k].bulk();
      all = {log_weights_[k].value > heaviest ? own.centre : all.centre,
             smaller(own.width, all.width), smaller(own.lowest, all.lowest),
             larger(own.highest, all.highest)};
      heaviest = larger(heaviest, log_weights_[k].value);
    }
    return all;
  }

  Term log_density(double y) const override { return log_sum_of(shares_of({y, y}, kNaN)); }
  std::optional<Term> log_mass_of_parts(const Interval& range, double width) const override {
    return log_sum_of(shares_of(range, width));
  }
  Terms log_shares(const Interval& range) const override {
    return shares_of(range, range.lower < range.upper ? range.upper - range.lower : kNaN);
  }

 private:
  Terms shares_of(const Interval& range, double width) const {
    const bool at_point = range.lower == range.upper && std::isnan(width);
    Terms shares = log_weights_;
    for (std::size_t k = 0; k < parts_.size(); ++k)
      shares[k] += at_point ? parts_[k].log_density(range.lower) : parts_[k].log_mass(range, width);
    return shares;
  }

  std::vector<Part> parts_;
  Terms log_weights_;
};

void check_component(const Family& family) {
  const char* fault = nullptr;
  if (family.has_atom || family.share_of != ShareOf::nothing) fault = "gives a share to one value";
  if (family.components > 1) fault = "is a mixture itself";
  if (family.support == Support::binary) fault = "is the same family when it is mixed";
  if (family.find(Role::cusp) >= 0) fault = "has a kink, which puts a peak at every value";
  if (!family.has_regression || family.threshold() >= 0)
    fault = "has a support that moves with its parameters";
  if (fault != nullptr)
    throw bad_input("the " + family.name + " family cannot be a component, because it " + fault +
                    ".\nMix other families, and wrap the mixture if need be.");
}

Support support_of_both(const Family& one, Support other) {
  const auto unbounded = [](Support support) {
    return support == Support::real || support == Support::nonnegative ||
           support == Support::positive;
  };
  if (one.support == other) return other;
  if (!unbounded(one.support) || !unbounded(other))
    throw bad_input("the " + one.name +
                    " family is for another kind of value than the component before it.\nMix "
                    "counts with counts, shares with shares, or measurements with measurements.");
  return one.support == Support::real || other == Support::real ? Support::real : Support::positive;
}

std::string numbered(const std::string& name, std::size_t number) {
  return name + (name.back() >= '0' && name.back() <= '9' ? "_" : "") + std::to_string(number);
}

}  // namespace

Mixture::Mixture(const std::vector<const Family*>& families) {
  const Family& first = *families.front();
  components = static_cast<int>(families.size());
  support = first.support;
  ends = first.ends;
  main = first.main;
  main_sign = first.main_sign;
  main_moves = false;
  has_tails = true;
  escapes = {false, false};
  const bool alike = std::count(families.begin(), families.end(), &first) == components;
  for (const Family* family : families) {
    check_component(*family);
    support = support_of_both(*family, support);
    ends = {smaller(ends.lower, family->ends.lower), larger(ends.upper, family->ends.upper)};
    if (!slots_.empty()) like_main.push_back(size() + family->main);
    slots_.push_back({family, &family->batch(), size()});
    for (const Parameter& one : family->parameters) {
      parameters.push_back(
          {kept(numbered(one.name, slots_.size())), one.role,
           one.coordinate != nullptr ? kept(numbered(one.coordinate, slots_.size())) : nullptr});
    }
    has_tails = has_tails && family->has_tails;
    has_draws = has_draws && family->has_draws;
    calls_host = calls_host || family->calls_host;
    if (alike && slots_.size() > 1) continue;
    append(name, ", ", family->name);
    append(title, " and ", family->title);
  }
  starts_from_line = alike && first.starts_from_line && axis() != Axis::count;
  name = "mixture_of(" + name + (alike ? ", k = " + std::to_string(components) : "") + ")";
  title = (alike ? std::to_string(components) + "-component " : "") + title + " mixture";
  first_weight_ = size();
  for (int k = 1; k < components; ++k)
    parameters.push_back({kept(numbered("weight", k)), Role::probability});
}

Frame Mixture::Slot::frame_in(const Frame& outer) const {
  if (family->axis() == outer.axis) return outer;
  const double size = larger(abs(outer.origin), outer.axis == Axis::linear ? outer.unit : 0);
  return family->axis() == Axis::log ? family->frame_at(size, 1, 1)
                                     : family->frame_at(0, power_of_two_near(size), 1);
}

bool Mixture::Slot::allows(double x) const {
  if (x < family->ends.lower || x > family->ends.upper) return false;
  return family->support == Support::real || x > 0 ||
         (x == 0 && family->support != Support::positive);
}

StripRows Mixture::Slot::rows_in(const StripRows& rows, const Frame& outer) const {
  StripRows own = of(rows);
  for (std::size_t i = 0; i < rows.size; ++i) {
    if (!allows(rows.x[i]))
      own.x[i] = std::clamp(restore(frame_in(outer), 1), family->ends.lower, family->ends.upper);
  }
  pad(own);
  return own;
}

const Mixture::Slot* Mixture::slot_at(int place) const {
  for (const Slot& slot : slots_) {
    if (place < slot.first + slot.family->size()) return &slot;
  }
  return nullptr;
}

Link Mixture::link(int parameter, const Frame& frame) const {
  const Slot* slot = slot_at(parameter);
  return slot != nullptr ? slot->family->link(parameter - slot->first, slot->frame_in(frame))
                         : Family::link(parameter, frame);
}

Units Mixture::units_of(int place, const Frame& frame) const {
  const Slot* slot = slot_at(place);
  return slot != nullptr ? slot->family->units_of(place - slot->first, slot->frame_in(frame))
                         : Units{};
}

std::string Mixture::link_name(int place) const {
  const Slot* slot = slot_at(place);
  return slot != nullptr   ? slot->family->link_name(place - slot->first)
         : components == 2 ? "logit"
                           : "log(x / last)";
}

Terms Mixture::to_law(const Terms& links, const Frame& frame) const {
  Terms law;
  for (const Slot& slot : slots_) {
    for (Term& term : slot.family->row_of(slot.of(links), slot.frame_in(frame)))
      law.push_back(std::move(term));
  }
  Terms log_weights = slice(links, first_weight_, components - 1);
  for (Term& term : log_weights) term = log_sigmoid(term);
  const Term log_last = log_complement(log_sum_of(log_weights));
  for (const Term& term : log_weights) law.push_back(term - log_last);
  return law;
}

Terms Mixture::to_links(const Terms& law, const Frame& frame) const {
  Terms links;
  for (const Slot& slot : slots_) {
    for (Term& term : slot.family->links_of(slot.of(law), slot.frame_in(frame)))
      links.push_back(std::move(term));
  }
  for (int k = 0; k + 1 < components; ++k) {
    Terms others = slice(law, first_weight_, components - 1);
    others[k] = Term();
    links.push_back(law[first_weight_ + k] - log_sum_of(others));
  }
  return links;
}

Terms Mixture::log_weights_at(const Terms& law) const {
  Terms log_weights = slice(law, first_weight_, components - 1);
  log_weights.emplace_back();
  const Term whole = log_sum_of(log_weights);
  for (Term& term : log_weights) term = term - whole;
  return log_weights;
}

std::vector<Part> Mixture::parts_at(const Values& law, const Frame& frame) const {
  std::vector<Part> parts;
  parts.reserve(slots_.size());
  for (const Slot& slot : slots_)
    parts.emplace_back(*slot.family, slot.of(law), slot.frame_in(frame), frame, slot.first);
  return parts;
}

std::unique_ptr<Distribution> Mixture::member(const Values& law, const Frame& frame) const {
  return std::make_unique<MixtureLaw>(parts_at(law, frame), log_weights_at(variables_at(law)));
}

void Mixture::terms(Piece piece, const StripRows& rows, const Frame& frame,
                    StripTerms& terms) const {
  std::vector<StripTerms> each;
  for (const Slot& slot : slots_) {
    const Frame own = slot.frame_in(frame);
    StripTerms& part = each.emplace_back(part_count(slot.family->size()));
    slot.batch->terms(piece, slot.rows_in(rows, frame), own, part);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const double x = rows.x[i];
      const bool allowed = slot.allows(x);
      if (allowed && piece == Piece::density && own.axis != frame.axis)
        part[0][i] += log_jacobian(own, x) - log_jacobian(frame, x);
      if (allowed && part[0][i] > -kInfinity) continue;
      for (int k = 1; k < part.count(); ++k) part[k][i] = 0;
      part[0][i] =
          !allowed && piece == Piece::survival && x < slot.family->ends.upper ? 0 : -kInfinity;
    }
  }
  join(each, rows, terms);
}

// The score is the components' own, weighed by the chance that the row is theirs.
void Mixture::join(const std::vector<StripTerms>& each, const StripRows& rows,
                   StripTerms& terms) const {
  StripArrays weights(components);
  StripArrays chances(components);
  double log_whole = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const auto odds = [&](int k) {
      return k + 1 < components ? rows.coordinates[first_weight_ + k][i] : 0;
    };
    const auto normalise = [&](StripArrays& shares, auto log_of) {
      double top = -kInfinity;
      for (int k = 0; k < components; ++k) top = larger(log_of(k), top);
      double sum = 0;
      for (int k = 0; k < components; ++k)
        sum += shares[k][i] = log_of(k) == top ? 1 : exp(log_of(k) - top);
      for (int k = 0; k < components; ++k) shares[k][i] /= sum;
      return top + log(sum);
    };
    if (i == 0 || !rows.one_law) log_whole = normalise(weights, odds);
    for (int k = 0; rows.one_law && k < components; ++k) weights[k][i] = weights[k][0];
    terms[0][i] = normalise(chances, [&](int k) { return odds(k) + each[k][0][i]; }) - log_whole;
  }
  const auto fill = [&](int part, auto value) {
    double* out = terms[part];
#pragma omp simd
    for (std::size_t i = 0; i < kStripRows; ++i) out[i] = value(i);
  };
  for (int a = 0; a < size(); ++a) {
    const Slot* slot = slot_at(a);
    const int k = slot != nullptr ? static_cast<int>(slot - slots_.data()) : a - first_weight_;
    const double* chance = chances[k];
    const double* weight = weights[k];
    const double* own = slot != nullptr ? each[k][slope_part(a - slot->first)] : nullptr;
    const double* slope = terms[slope_part(a)];
    if (slot != nullptr) {
      fill(slope_part(a), [=](std::size_t i) { return chance[i] > 0 ? chance[i] * own[i] : 0; });
    } else {
      fill(slope_part(a), [=](std::size_t i) { return chance[i] - weight[i]; });
    }
    for (int b = 0; b <= a; ++b) {
      const Slot* other = slot_at(b);
      const int l = other != nullptr ? static_cast<int>(other - slots_.data()) : b - first_weight_;
      const double same = k == l ? 1 : 0;
      const double* across = terms[slope_part(b)];
      if (other == nullptr) {
        fill(curvature_part(a, b), [&, their = chances[l], prior = weights[l]](std::size_t i) {
          return chance[i] * (same - their[i]) - weight[i] * (same - prior[i]);
        });
      } else if (slot == nullptr) {
        fill(curvature_part(a, b), [=](std::size_t i) { return across[i] * (same - chance[i]); });
      } else if (k != l) {
        fill(curvature_part(a, b), [=](std::size_t i) { return -slope[i] * across[i]; });
      } else {
        const double* curvature = each[k][curvature_part(a - slot->first, b - slot->first)];
        fill(curvature_part(a, b), [=](std::size_t i) {
          return chance[i] > 0 ? chance[i] * curvature[i] + (1 - chance[i]) * own[i] * across[i]
                               : 0;
        });
      }
    }
  }
}

Term Mixture::linked_mean(const Terms& row, const Frame& frame) const {
  const Terms log_weights = log_weights_at(row);
  Term mean;
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    const Slot& slot = slots_[k];
    const Frame own = slot.frame_in(frame);
    // A family's own mean has derivatives in no more variables than it has.
    const Term part = slot.family->mean_of(variables_at(values_of(slot.of(row))), own);
    if (!std::isfinite(part.value)) return Term(part.value);
    mean += exp(log_weights[k]) * compose(part, slot.of(row));
  }
  return mean_link(frame).from_user_term(mean);
}

double Mixture::draw(const Values& values, double trials) const {
  double rest = draw_uniform();
  int k = 0;
  while (k + 1 < components && (rest -= values[first_weight_ + k]) > 0) ++k;
  return slots_[k].family->draw(slots_[k].of(values), trials);
}

void Mixture::confirm(const StripRows& rows, const Frame& frame, bool whole) const {
  for (const Slot& slot : slots_)
    slot.family->confirm(slot.rows_in(rows, frame), slot.frame_in(frame), whole);
}

std::vector<Component> Mixture::components_of(const Values& law, const Frame& frame) const {
  const Terms log_weights = log_weights_at(Terms(law.begin(), law.end()));
  const MixtureLaw whole(parts_at(law, frame), log_weights);
  std::vector<Component> all;
  for (const Bulk& bulk : whole.modes()) {
    const std::size_t k = all.size();
    const double centre = whole.discrete() ? std::round(bulk.centre) : bulk.centre;
    const Terms shares = whole.log_shares({centre, centre});
    const int own_spread = slots_[k].family->spread;
    all.push_back({exp(log_weights[k].value), bulk,
                   own_spread < 0 ? -1 : slots_[k].first + own_spread,
                   shares[k].value - log_sum_of(shares).value > -kIsolated});
  }
  return all;
}

Values Mixture::in_order(const Values& law, const Values& judge, const Frame& frame) const {
  std::vector<std::array<double, 3>> keys;
  for (const Part& part : parts_at(judge, frame))
    keys.push_back({part.median(), part.bulk().centre, part.bulk().width});
  std::vector<int> order(components);
  std::iota(order.begin(), order.end(), 0);
  for (int k = 0; k < components; ++k) {
    for (int l = k + 1; l < components; ++l) {
      if (slots_[k].family == slots_[l].family && keys[order[l]] < keys[order[k]])
        std::swap(order[k], order[l]);
    }
  }
  const auto odds = [&](int k) {
    return order[k] + 1 < components ? law[first_weight_ + order[k]] : 0;
  };
  Values sorted;
  for (const int k : order) {
    for (const double value : slots_[k].of(law)) sorted.push_back(value);
  }
  for (int k = 0; k + 1 < components; ++k) sorted.push_back(odds(k) - odds(components - 1));
  return sorted;
}

}  // namespace fisherlik

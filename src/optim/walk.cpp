#include "optim/walk.h"

namespace fisherlik {
namespace {

// Stiff enough to follow a profile that is not concave, soft enough for a curved target.
constexpr double kStiffness = 30;
// Each failure halves the step, so after this many it is a billionth of what it was.
constexpr int kMostFailures = 30;
// Steps grow threefold, so this many reach any double. Halving a gap needs half as many.
constexpr int kMostSteps = 200;
// A profile that gains less than this share of what it lacks, as its distance doubles, would need
// more doublings than a double has.
constexpr double kLevel = 1e-4;
// One that gains less than this is taken to be level if rounding then stops the walk. Profiles that
// level off do so geometrically, so all their further gains add up to about one more.
constexpr double kLevelling = 0.05;
// Each escape toward a higher corner doubles the anchor, so this many is 64 times as far.
constexpr int kMostEscapes = 5;
// A target that a pull this many times the usual one moves by less than this share has ended.
constexpr double kHardPull = 1e6;
constexpr double kImmovable = 1e-11;
// A gap of this share of the distance is closed. After the last step, one of this share will do.
constexpr double kClosedGap = 1e-8;
constexpr double kNarrowGap = 1e-5;
// As shares of the goal: a miss that the secant can finish, the product of two that it leaves, and
// a miss that only rounding can repeat this often.
constexpr double kSmallMiss = 1e-5;
constexpr double kSecantError = 1e-11;
constexpr double kNearMiss = 1e-4;
constexpr int kMostNearMisses = 8;

class Walk {
 public:
  Walk(const Visit& visit, Station first, const Course& course)
      : visit_(visit),
        course_(course),
        width_(course.width),
        inside_(std::move(first)),
        latest_(inside_),
        before_(inside_) {}

  double finish() {
    const std::optional<double> unbounded = go_out();
    return unbounded ? *unbounded : close_in();
  }

 private:
  double stiffness() const { return kStiffness / (width_ * width_); }
  double anchor_of(const Station& station) const {
    return station.distance + station.tension / stiffness();
  }

  // The maximum may stand in for infinity, and a limit then has more digits than its distance.
  double size_of(double distance) const {
    return smaller(distance, abs(course_.origin + distance) + 1);
  }

  double secant_anchor() const {
    const double from = anchor_of(latest_);
    return from + (course_.goal - latest_.statistic) * (from - anchor_of(before_)) /
                      (latest_.statistic - before_.statistic);
  }

  // Walks outward until it has passed the goal. Gives a distance only if that settles the matter.
  std::optional<double> go_out() {
    double anchor =
        inside_.distance + (course_.goal - inside_.statistic + course_.goal / kStiffness) * width_;
    bool levelling = false;
    int escapes = 0;
    for (int i = 0; i < kMostSteps && failures_ < kMostFailures; ++i) {
      std::optional<Station> next = visit_(inside_.at, anchor, stiffness());
      if (!next) {
        if (levelling || escaped_) return kInfinity;
        ++failures_;
        anchor = (anchor + anchor_of(inside_)) / 2;
        continue;
      }
      if (!next->on_path) {
        cleared_ = larger(cleared_, next->distance);
        escaped_ = escaped_ || next->escaped;
        if (levelling || ++escapes > kMostEscapes || cleared_ >= course_.far) return kInfinity;
        anchor *= 2;
        continue;
      }
      if (next->statistic < course_.goal) {
        const double advance = next->distance - inside_.distance;
        // The target is at the end of its range: pulling harder no longer moves it.
        const double hard_pull =
            kHardPull * course_.goal / larger(next->distance, 1e-3 * course_.width);
        if (advance <= kImmovable * next->distance && next->tension > hard_pull)
          return next->distance;
        if (next->distance >= course_.far) return kInfinity;
        if (advance > inside_.distance / 8) {
          // What the statistic would gain, at this rate, if the distance doubled.
          const double prospect =
              abs(next->statistic - inside_.statistic) * next->distance / advance;
          const double lacking = course_.goal - next->statistic;
          if (prospect < kLevel * smaller(next->statistic, lacking)) return kInfinity;
          // The spring's tension is the profile's slope just here, where the last step may be long.
          const double local = abs(next->tension) * next->distance / next->statistic;
          levelling = smaller(prospect, local) < kLevelling * lacking;
        }
      }
      record(std::move(*next));
      if (const std::optional<double> answer = conclusion()) return answer;
      if (outside_) return std::nullopt;
      const double near = anchor_of(inside_);
      anchor = secant_anchor() > near ? smaller(secant_anchor(), 3 * near) : 3 * near;
    }
    return kNaN;
  }

  // Takes secant steps while they do well, and otherwise halves the gap with a stiffer spring.
  double close_in() {
    for (int i = 0; i < kMostSteps / 2 && failures_ < kMostFailures; ++i) {
      const double near = larger(inside_.distance, cleared_ < outside_->distance ? cleared_ : 0);
      const double gap = outside_->distance - near;
      double anchor = secant_anchor();
      const bool halve = slow_steps_ > 1 || near > inside_.distance ||
                         !(anchor > anchor_of(inside_) && anchor < anchor_of(*outside_));
      if (halve) {
        if (gap < kClosedGap * size_of(outside_->distance) + course_.resolution)
          return near + gap / 2;
        width_ = smaller(width_, gap);
        anchor = near + gap / 2 + inside_.tension / stiffness();
      }
      const bool from_outside = (near > inside_.distance) != (failures_ % 2 == 1);
      const Station& from = course_.from_inside ? inside_
                            : !halve            ? latest_
                            : from_outside      ? *outside_
                                                : inside_;
      std::optional<Station> next = visit_(from.at, anchor, stiffness());
      escaped_ = escaped_ || (next && next->escaped);
      if (next && !next->on_path && next->distance > near + gap / 100) {
        cleared_ = smaller(next->distance, near + gap * 0.9);
      } else if (!next || !next->on_path ||
                 (halve && abs(next->distance - near - gap / 2) > 0.49 * gap)) {
        ++failures_;
        slow_steps_ = 2;
        if (halve && next) width_ /= 3;
      } else {
        record(std::move(*next));
        if (const std::optional<double> answer = conclusion()) return *answer;
      }
    }
    const double near = larger(inside_.distance, cleared_);
    if (abs(outside_->distance - near) < kNarrowGap * size_of(near)) return outside_->distance;
    // With a higher corner in reach, the stations beyond it need not be on the profile at all.
    return escaped_ ? kInfinity : kNaN;
  }

  void record(Station next) {
    const double miss = abs(next.statistic - course_.goal);
    near_misses_ = miss < kNearMiss * course_.goal ? near_misses_ + 1 : 0;
    slow_steps_ = miss > abs(latest_.statistic - course_.goal) / 2 ? slow_steps_ + 1 : 0;
    // The spring keeps pace with the profile's own scale, which may change by orders of magnitude.
    if (!outside_ && next.distance > 0) {
      const double local =
          next.tension > 0 ? larger(next.statistic, course_.goal) / next.tension : kInfinity;
      width_ = std::clamp(smaller(local, next.distance), width_ / 10, width_ * 4);
    }
    before_ = std::move(latest_);
    latest_ = std::move(next);
    if (latest_.statistic < course_.goal) {
      inside_ = latest_;
    } else {
      outside_ = latest_;
    }
  }

  std::optional<double> conclusion() const {
    const double goal = course_.goal;
    const double miss = goal - latest_.statistic;
    // Only rounding in the statistic can keep the walk this near its goal for so long.
    if (miss == 0 || near_misses_ > kMostNearMisses) return latest_.distance;
    const double slope =
        (latest_.distance - before_.distance) / (latest_.statistic - before_.statistic);
    if (!(slope > 0 && slope < kInfinity)) return std::nullopt;
    // The secant's error is about the product of the last two misses.
    const bool accurate = abs(miss) < kSmallMiss * goal &&
                          abs(miss * (goal - before_.statistic)) < kSecantError * goal * goal;
    const bool unresolvable = abs(miss) < 0.1 * goal && abs(miss * slope) < course_.resolution;
    if (accurate || unresolvable) return latest_.distance + miss * slope;
    return std::nullopt;
  }

  const Visit& visit_;
  Course course_;
  double width_;
  Station inside_;
  std::optional<Station> outside_;
  Station latest_;
  Station before_;
  double cleared_ = 0;  // the furthest distance found, off the path, to be short of the goal
  bool escaped_ = false;
  int failures_ = 0;
  int slow_steps_ = 0;
  int near_misses_ = 0;
};

}  // namespace

double walk_to_goal(const Visit& visit, const Station& first, const Course& course) {
  return Walk(visit, first, course).finish();
}

}  // namespace fisherlik

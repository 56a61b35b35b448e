// Mayer's integrals by hit and miss. Twice B2 is the volume in which a second body overlaps a
// first. Three times B3 is that volume squared, times the chance that two such bodies overlap each
// other.

#include <stdexcept>

#include "programs.hpp"
#include "segments.hpp"

namespace reference {
namespace {

struct Pose {
  Vec centre;
  Vec axis;
};

/// Equal spheres on a line, or one capsule.
struct LinearBody {
  int parts;
  double bond;
  double cylinder;

  double span() const { return (parts - 1) * bond + cylinder + 1; }

  double volume() const {
    const double lens = bond < 1 ? pi / 12 * (2 + bond) * (1 - bond) * (1 - bond) : 0;
    return parts * capsule_volume(cylinder) - (parts - 1) * lens;
  }

  bool overlap(const Pose& a, const Pose& b) const {
    const auto part = [this](const Pose& pose, int k) {
      return pose.centre + pose.axis * (bond * (k - (parts - 1) / 2.0));
    };
    for (int i = 0; i < parts; ++i) {
      for (int j = 0; j < parts; ++j) {
        Vec apart = part(a, i) - part(b, j);
        if (cylinder > 0) apart = between_segments(apart, a.axis, b.axis, cylinder / 2);
        if (square(apart) < 1) return true;
      }
    }
    return false;
  }
};

}  // namespace

Estimates virial(const Options& options, Dice& dice) {
  const LinearBody body{static_cast<int>(options.at("parts")), options.at("bond"),
                        options.at("length")};
  if (body.parts < 1 || (body.parts > 1 && body.cylinder > 0)) {
    throw std::invalid_argument("give several parts or a length, not both");
  }
  const int samples = static_cast<int>(options.at("samples") / block_count);
  const auto block = [&] {
    double tries = 0;
    const auto overlapping_the_first = [&] {
      for (;;) {
        ++tries;
        const Pose pose{dice.in_ball() * body.span(), dice.direction()};
        if (body.overlap(pose, {{}, {0, 0, 1}})) return pose;
      }
    };
    double triangles = 0;
    Pose last = overlapping_the_first();
    for (int k = 0; k < samples; ++k) {
      const Pose next = overlapping_the_first();
      triangles += body.overlap(last, next) ? 1 : 0;
      last = next;
    }
    return Sums{tries / (samples + 1), triangles / samples};
  };
  return jackknife(block, [&](const Sums& mean) {
    const double excluded = 4 * pi / 3 * std::pow(body.span(), 3) / mean[0] / body.volume();
    return Values{{"second", excluded / 2}, {"third", excluded * excluded * mean[1] / 3}};
  });
}

}  // namespace reference

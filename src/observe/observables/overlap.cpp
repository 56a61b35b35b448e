// The deepest overlap. Each impact reports its own, but a contact that the engine missed would
// leave no impact, so now and then the positions are searched as well.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/boundary.hpp"
#include "observe/observable.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/stored_series.hpp"
#include "overlap/deepest.hpp"
#include "spatial/end_hash.hpp"
#include "spatial/point_hash.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

// A search costs as much as ten samples.
constexpr std::int64_t samples_between_searches = 64;

/// The parts of all bodies in one list: species by species, and a body's side by side.
class EndList {
 public:
  struct End {
    std::size_t body;
    double reach;
    Ends::Rod rod;
    bool fixed;
  };

  EndList(const Physics& physics, const BodySource& gas) : physics_(physics) {
    for (const Species& species : physics.species) {
      first_body_.push_back(first_body_.back() + species.count);
      first_end_.push_back(first_end_.back() + species.count * species.shape->parts.size());
      if (species.shape->swept) halves_.resize(first_end_.back());
    }
    centres.resize(first_end_.back());
    gas.visit([&](std::span<const Body> bodies) {
      for (const Body& body : bodies) {
        const Species& species = physics.species[body.species];
        std::size_t index = first_end_[body.species] +
                            (body.id - first_body_[body.species]) * species.shape->parts.size();
        Ends::for_each_of(species, body, [&](Vec3 centre, double, const Ends::Rod& rod) {
          if (index < halves_.size()) halves_[index] = rod.half;
          centres[index++] = centre;
        });
      }
    });
  }

  End operator[](std::size_t index) const {
    const std::size_t s = std::ranges::upper_bound(first_end_, index) - first_end_.begin() - 1;
    const std::vector<Shape::Part>& parts = physics_.species[s].shape->parts;
    const std::size_t place = index - first_end_[s];
    const Shape::Part& part = parts[place % parts.size()];
    const std::size_t body = place / parts.size();
    const double scale = physics_.species[s].scale(body);
    return {first_body_[s] + body,
            (part.half_length + part.radius) * scale,
            {index < halves_.size() ? halves_[index] : Vec3{}, part.radius * scale},
            physics_.species[s].fixed};
  }

  std::vector<Vec3> centres;

 private:
  const Physics& physics_;
  std::vector<Vec3> halves_;  ///< up to the last capsule
  std::vector<std::size_t> first_body_{0};
  std::vector<std::size_t> first_end_{0};
};

double overlap_of_positions(const Physics& physics, const Stop& when) {
  when.release_memory();
  if (has_bulky_bodies(physics)) {
    std::vector<BodyPose> poses(when.gas.body_count());
    when.gas.visit([&](std::span<const Body> bodies) {
      for (const Body& body : bodies) poses[body.id] = BodyPose::of(body);
    });
    return deepest_bulky_overlap(physics, poses, when.time).length / physics.diameter();
  }
  const EndList ends(physics, when.gas);
  const std::size_t size = ends.centres.size();
  if (size == 0) return 0;
  const PointHash hash(physics.box, ends.centres, physics.diameter(), when.time);
  const std::vector<Boundary> walls = boundaries(physics, when.time);
  SharedTally deepest(0, 0);
  for_each_share(size, share_count(size), [&](std::size_t begin, std::size_t stop) {
    double depth = 0;
    for (const std::uint32_t index : hash.by_place().subspan(begin, stop - begin)) {
      const Vec3 centre = ends.centres[index];
      const EndList::End end = ends[index];
      // The larger end of a pair finds the smaller.
      hash.for_each_near(centre, 2 * end.reach, [&](std::uint32_t near, Vec3 separation) {
        if (near == index) return;
        const EndList::End other = ends[near];
        if (other.body != end.body && !(end.fixed && other.fixed)) {
          depth = std::max(depth, Ends::overlap(end.rod, other.rod, separation));
        }
      });
      if (end.fixed) continue;
      for (const Boundary& wall : walls) {
        if (wall.curved) {
          for (const Vec3 cap : {centre + end.rod.half, centre - end.rod.half})
            depth = std::max(depth, end.rod.radius - wall.distance(cap));
          continue;
        }
        const double extent = end.rod.radius + std::abs(dot(end.rod.half, wall.normal));
        depth = std::max(depth, extent - wall.distance(centre));
      }
    }
    double& peak = deepest.local().peak;
    peak = std::max(peak, depth);
  });
  return deepest.gather().peak / physics.diameter();
}

class Overlap final : public Observable {
 public:
  explicit Overlap(const RunContext& context) : physics_(context.physics) {}

  void accept(std::span<const Impact> impacts) override {
    double& peak = tally_.local().peak;
    double depth = peak;
    for (const Impact& impact : impacts) depth = std::max(depth, impact.overlap);
    peak = depth;
  }

  bool attends(const Stop& when) const override { return when.is_sample; }

  void stop(Stop& when, NamedArrays& rows) override {
    double& peak = tally_.gather().peak;
    if ((when.index + 1) % samples_between_searches == 0) {
      peak = std::max(peak, overlap_of_positions(physics_, when));
    } else if (when.last) {
      at_end_ = overlap_of_positions(physics_, when);
    }
    rows.put("series/deepest_overlap", std::vector{peak}, {},
             "The deepest overlap so far, in diameters: at any impact, or at every 64th sample");
    sampled_ = peak;
  }

  void totals(NamedArrays& arrays) const override {
    arrays.put_value("checks/deepest_overlap", std::max(sampled_, at_end_),
                     "The deepest overlap in diameters, that of the final positions included");
  }

  void serialize(Archive& archive) override {
    tally_.serialize(archive, "overlap");
    archive.value("sampled_overlap", sampled_);
  }

 private:
  const Physics& physics_;
  SharedTally tally_{0, 0};
  double sampled_ = 0;
  double at_end_ = 0;  ///< not kept: a longer run does not search at this time
};

}  // namespace

ObservableKind observe_overlap() {
  return {.make = construct<Overlap>,
          .outputs = {{.pattern = "series/deepest_overlap", .join = Join::peak},
                      {"checks/deepest_overlap", Combine::none}}};
}

double deepest_overlap(const ArraySource& stored) {
  double deepest = 0;
  for (const char* path : {"series/deepest_overlap", "checks/deepest_overlap"}) {
    if (!stored.contains(path)) continue;
    for (const double depth : numbers_of(stored.read(path))) deepest = std::max(deepest, depth);
  }
  return deepest;
}

void warn_of_overlap(double deepest, Estimates& estimates) {
  if (deepest <= 1e-9) return;
  const Warning warning{
      .kind = "overlap",
      .text =
          fmt::format("bodies overlapped by {:.2g} diameters, past the bound of 1e-9", deepest)};
  for (auto& [path, estimate] : estimates) estimate.warnings.push_back(warning);
}

}  // namespace rotorgas

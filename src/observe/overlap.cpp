// The deepest overlap. Each impact reports its own, but a contact that the engine missed would
// leave no impact, so now and then the positions are searched as well.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/tally.hpp"
#include "spatial/point_hash.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

// A search costs as much as ten samples.
constexpr std::int64_t samples_between_searches = 64;

/// The ends of all bodies in one list: species by species, and a body's ends side by side.
class EndList {
 public:
  struct End {
    std::size_t body;
    double radius;
  };

  EndList(const Physics& physics, const BodySource& gas) : physics_(physics) {
    for (const Species& species : physics.species) {
      first_body_.push_back(first_body_.back() + species.count);
      first_end_.push_back(first_end_.back() + species.count * species.ends());
    }
    centres.resize(first_end_.back());
    gas.visit([&](std::span<const Body> bodies) {
      for (const Body& body : bodies) {
        const Species& species = physics.species[body.species];
        const std::size_t first =
            first_end_[body.species] + (body.id - first_body_[body.species]) * species.ends();
        for (int end = 0; end < species.ends(); ++end) {
          centres[first + end] = end_position(species, body, end);
        }
      }
    });
  }

  End operator[](std::size_t index) const {
    const std::size_t s = std::ranges::upper_bound(first_end_, index) - first_end_.begin() - 1;
    const Species& species = physics_.species[s];
    const std::size_t place = index - first_end_[s];
    if (species.ends() == 1) return {first_body_[s] + place, species.end_radius[0]};
    return {first_body_[s] + place / 2, species.end_radius[place % 2]};
  }

  std::vector<Vec3> centres;

 private:
  const Physics& physics_;
  std::vector<std::size_t> first_body_{0};
  std::vector<std::size_t> first_end_{0};
};

double overlap_of_positions(const Physics& physics, const Moment& moment) {
  moment.make_room();
  const EndList ends(physics, moment.gas);
  const std::size_t size = ends.centres.size();
  if (size == 0) return 0;
  const PointHash hash(physics.box, ends.centres, physics.diameter());
  SharedTally deepest(0, 0);
  for_each_share(size, share_count(size), [&](std::size_t begin, std::size_t stop) {
    double depth = 0;
    for (const std::uint32_t index : hash.by_place().subspan(begin, stop - begin)) {
      const Vec3 centre = ends.centres[index];
      const EndList::End end = ends[index];
      // The larger end of a pair finds the smaller.
      hash.for_each_near(centre, 2 * end.radius, [&](std::uint32_t near, Vec3 separation) {
        if (near == index) return;
        const EndList::End other = ends[near];
        if (other.body != end.body) {
          depth = std::max(depth, end.radius + other.radius - norm(separation));
        }
      });
      for (std::size_t k = 0; k < 3; ++k) {
        if (physics.box.periodic[k]) continue;
        depth = std::max(depth, end.radius - std::min(centre[k], physics.box.size[k] - centre[k]));
      }
    }
    double& peak = deepest.local().peak;
    peak = std::max(peak, depth);
  });
  return deepest.gather().peak / physics.diameter();
}

class Overlap final : public Observable {
 public:
  explicit Overlap(const Setting& setting) : physics_(setting.physics) {}

  void accept(std::span<const Impact> impacts) override {
    double& peak = tally_.local().peak;
    double depth = peak;
    for (const Impact& impact : impacts) depth = std::max(depth, impact.overlap);
    peak = depth;
  }

  void sample(Moment& moment, NamedArrays& rows) override {
    double& peak = tally_.gather().peak;
    if ((moment.index + 1) % samples_between_searches == 0) {
      peak = std::max(peak, overlap_of_positions(physics_, moment));
    } else if (moment.last) {
      at_end_ = overlap_of_positions(physics_, moment);
    }
    rows.put("series/deepest_overlap", std::vector{peak}, {},
             "The deepest overlap so far, in diameters: at any impact, or at every 64th sample");
    sampled_ = peak;
  }

  void totals(NamedArrays& arrays) const override {
    arrays.put_value("checks/deepest_overlap", std::max(sampled_, at_end_),
                     "The deepest overlap in diameters, that of the final positions included");
  }

  void keep(Archive& archive) override {
    tally_.keep(archive, "overlap");
    archive.value("sampled_overlap", sampled_);
  }

 private:
  const Physics& physics_;
  SharedTally tally_{0, 0};
  double sampled_ = 0;
  double at_end_ = 0;  ///< not kept: a longer run does not search at this time
};

}  // namespace

ObservableKind observe_overlap() { return {always<Overlap>}; }

double deepest_overlap(const ArraySource& stored) {
  double deepest = 0;
  for (const char* path : {"series/deepest_overlap", "checks/deepest_overlap"}) {
    if (!stored.contains(path)) continue;
    for (const double depth : numbers_of(stored.read(path))) deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace rotorgas

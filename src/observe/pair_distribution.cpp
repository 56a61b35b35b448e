// g(r) of centres of mass and of ends: the pairs at each distance, over those of an ideal gas in
// the same box. A body's own two ends are not a pair.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "observe/block_sums.hpp"
#include "observe/observable.hpp"
#include "observe/tally.hpp"
#include "spatial/point_hash.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

class PairDistribution final : public Observable {
 public:
  explicit PairDistribution(const Setting& setting)
      : physics_(setting.physics),
        width_(physics_.diameter() / 50),
        species_(physics_.species.size() <= most_species ? physics_.species.size() : 1) {
    // Past the longest body by three typical diameters, but not half way round the box.
    double longest = 0;
    double diameters = 0;
    for (const Species& species : physics_.species) {
      if (species.count > 0) longest = std::max(longest, 2 * species.reach());
      diameters += static_cast<double>(species.count) * 2 * std::ranges::max(species.end_radius);
    }
    const auto bodies = static_cast<double>(std::max<std::size_t>(1, physics_.body_count()));
    const Vec3 size = physics_.box.size;
    const double range =
        std::min({longest + 3 * diameters / bodies, size.x / 2, size.y / 2, size.z / 2});
    while (range > most_bins * width_) width_ *= 2;
    bins_ = std::max<std::size_t>(1, static_cast<std::size_t>(range / width_ + 1e-9));
  }

  void sample(Moment& moment, NamedArrays& /*rows*/) override {
    if (!moment.averaged) return;
    const std::span<const Body> bodies = moment.bodies();
    std::vector<Vec3> centres;
    std::vector<Vec3> ends;
    std::vector<std::uint32_t> owners;
    for (const Body& body : bodies) {
      const Species& species = physics_.species[body.species];
      centres.push_back(body.position);
      for (int end = 0; end < species.ends(); ++end) {
        ends.push_back(end_position(species, body, end));
        owners.push_back(body.id);
      }
    }

    SharedTally tally(0, column(first_pair_curve + species_ * species_, 0));
    for_each_pair(centres, tally, [&](auto& counts, std::size_t a, std::size_t b, std::size_t bin) {
      ++counts[column(centre_curve, bin)];
      if (species_ > 1) ++counts[column(pair_curve(bodies[a].species, bodies[b].species), bin)];
      if (ends.size() == centres.size()) ++counts[column(end_curve, bin)];
    });
    if (ends.size() != centres.size()) {
      for_each_pair(ends, tally, [&](auto& counts, std::size_t a, std::size_t b, std::size_t bin) {
        if (owners[a] != owners[b]) ++counts[column(end_curve, bin)];
      });
    }
    auto& counts = tally.gather().counts;
    counts[0] = 1;
    sums_.add(std::vector<double>(counts.begin(), counts.end()));
  }

  void totals(NamedArrays& arrays) const override {
    if (sums_.samples() == 0) return;
    std::vector<double> edges;
    for (std::size_t bin = 0; bin <= bins_; ++bin) edges.push_back(edge(bin));
    arrays.put("pair_distribution/edges", edges, {}, "The edges of the bins of distance");

    const auto bodies = static_cast<double>(physics_.body_count());
    double ends = 0;
    double own_pairs = 0;
    for (const Species& species : physics_.species) {
      ends += static_cast<double>(species.count * species.ends());
      own_pairs += static_cast<double>(species.count * (species.ends() - 1));
    }
    put_curve(arrays, "pair_distribution/centres", curve(centre_curve, bodies * (bodies - 1) / 2),
              "g(r) of the centres of mass");
    put_curve(arrays, "pair_distribution/ends", curve(end_curve, ends * (ends - 1) / 2 - own_pairs),
              "g(r) of the spheres and ends of different bodies");
    if (species_ == 1) return;

    std::vector<Estimate> partials;
    for (std::size_t a = 0; a < species_; ++a) {
      for (std::size_t b = 0; b < species_; ++b) {
        const auto count = static_cast<double>(physics_.species[a].count);
        const double partners =
            a == b ? (count - 1) / 2 : static_cast<double>(physics_.species[b].count);
        std::ranges::copy(curve(pair_curve(a, b), count * partners), std::back_inserter(partials));
      }
    }
    put_curve(arrays, "pair_distribution/centres_by_species", partials,
              "g(r) of the centres of each two species, in order of name",
              {species_, species_, bins_});
  }

  void keep(Archive& archive) override { sums_.keep(archive, "pair_distribution"); }

 private:
  static constexpr double most_bins = 1000;
  static constexpr std::size_t most_species = 8;  ///< that get curves for each pair
  static constexpr std::size_t centre_curve = 0;
  static constexpr std::size_t end_curve = 1;
  static constexpr std::size_t first_pair_curve = 2;

  /// Column 0 counts the samples.
  std::size_t column(std::size_t curve, std::size_t bin) const { return 1 + curve * bins_ + bin; }
  std::size_t pair_curve(std::size_t a, std::size_t b) const {
    return first_pair_curve + std::min(a, b) * species_ + std::max(a, b);
  }
  double edge(std::size_t bin) const { return static_cast<double>(bin) * width_; }

  template <class Count>
  void for_each_pair(const std::vector<Vec3>& points, SharedTally& tally, Count count) const {
    const PointHash hash(physics_.box, points, edge(bins_) / 2);
    const std::size_t size = points.size();
    // A point here is far more work than share_count() expects of an item.
    for_each_share(size, share_count(16 * size), [&](std::size_t begin, std::size_t end) {
      auto& counts = tally.local().counts;
      for (const std::size_t a : hash.by_place().subspan(begin, end - begin)) {
        hash.for_each_near(points[a], edge(bins_), [&](std::size_t b, Vec3 separation) {
          if (b <= a) return;
          const auto bin = static_cast<std::size_t>(norm(separation) / width_);
          if (bin < bins_) count(counts, a, b, bin);
        });
      }
    });
  }

  /// The chance that two uniform points are closer than r. Across a gap L between walls, a step d
  /// stays inside with the chance 1 - |d|/L; this is that product, integrated over the ball.
  double ideal_share(double r) const {
    Vec3 inverse;
    double ball = 4 * std::numbers::pi / 3;
    for (std::size_t k = 0; k < 3; ++k) {
      const double size = physics_.box.size[k];
      const double room = physics_.box.periodic[k] ? size : std::max(size - physics_.diameter(), r);
      inverse[k] = physics_.box.periodic[k] ? 0 : r / room;
      ball *= r / room;
    }
    const auto [x, y, z] = inverse;
    return ball * (1 - 0.375 * (x + y + z) + 0.4 / std::numbers::pi * (x * y + x * z + y * z) -
                   0.125 / std::numbers::pi * x * y * z);
  }

  std::vector<Estimate> curve(std::size_t which, double pairs) const {
    std::vector<Estimate> points;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      const double inner = bin == 0 ? 0 : ideal_share(edge(bin));
      const double ideal = pairs * (ideal_share(edge(bin + 1)) - inner);
      points.push_back(scaled(sums_.ratio(column(which, bin), 0), ideal > 0 ? 1 / ideal : 0));
    }
    return points;
  }

  const Physics& physics_;
  double width_;
  std::size_t species_;
  std::size_t bins_ = 0;
  BlockSums sums_;
};

}  // namespace

ObservableKind observe_pair_distribution() {
  return {on_request<PairDistribution, &ObserveConfig::pair_distribution>};
}

}  // namespace rotorgas

// g(r) of centres of mass and of ends: the pairs at each distance, over those of an ideal gas in
// the same box. A body's own ends are not a pair. Under a pressure, that box is the mean one.
// Among held bodies no formula gives that ideal gas, so one is drawn and counted at each look.

#include <algorithm>
#include <cmath>

#include "observe/free_bodies.hpp"
#include "observe/ideal_gas.hpp"
#include "observe/ideal_pairs.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "spatial/point_hash.hpp"
#include "spatial/shares.hpp"
#include "theory/size_classes.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t centre_curve = 0;
constexpr std::size_t end_curve = 1;
constexpr std::size_t first_pair_curve = 2;

/// The species that get curves for each pair, or 1 if they are too many.
std::size_t paired_species(const Physics& physics, const ObserveConfig& observe) {
  const bool by_pair = flag_key("pair_rates", true).value(observe) != 0;
  return by_pair && physics.species.size() <= 8 ? physics.species.size() : 1;
}

std::size_t pair_curve(std::size_t species, std::size_t a, std::size_t b) {
  const auto [low, high] = std::minmax(a, b);
  return first_pair_curve + low * (2 * species - low - 1) / 2 + high;
}

/// For each bin the table has a count for each curve, and then the weight of the looks.
std::size_t weight_column(std::size_t species) {
  return species == 1 ? first_pair_curve : pair_curve(species, species - 1, species - 1) + 1;
}

/// The pairs within a few diameters, as a share of all, and the count of all.
std::pair<double, double> near_pairs(const Physics& physics) {
  const auto bodies = static_cast<double>(physics.body_count());
  double ends = 0;
  double range = 0;
  for (const Species& kind : physics.species) {
    const auto count = static_cast<double>(kind.count);
    ends += count * kind.ends();
    const double radius = kind.has_frame() ? kind.largest_radius() : kind.site(0).radius;
    range += count / bodies * (2 * kind.reach() + 6 * radius) * mean_scale(kind);
  }
  const double within = physics.box.flat() ? 3.1 * range * range : 4.2 * range * range * range;
  return {std::min(within / physics.box.volume(), 0.5),
          bodies * bodies + (ends > bodies ? ends * ends : 0)};
}

const TableKind ideal_pair_table{
    .name = "ideal_pairs",
    .description = "The same as pair_distribution, of an ideal gas among the held bodies",
    .counts = true};

class PairDistribution final : public Observable {
 public:
  explicit PairDistribution(const RunContext& context)
      : physics_(context.physics),
        species_(paired_species(physics_, context.observe)),
        sums_(context.blocks.table(pair_table, weight_column(species_) + 1)) {
    if (physics_.has_held_bodies())
      ideal_sums_ = &context.blocks.table(ideal_pair_table, weight_column(species_) + 1);
    // Half way round the box, or half way across one that is closed.
    Physics settled = free_part_of(physics_);
    const Box& box = settled.box = context.settled_box;
    const double widest = std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z});
    double limit = box.closed() ? widest / 2 : HUGE_VAL;
    for (std::size_t k = 0; k < box.dimensions; ++k) {
      if (box.periodic[k]) limit = std::min(limit, box.size[k] / 2);
    }
    choose_bins(limit);
    // A hundred pairs for each body cost about as much as the run from one look to the next.
    const auto [near, pairs] = near_pairs(settled);
    while (near * pairs > 100 * static_cast<double>(stride_ * settled.body_count())) stride_ *= 2;
  }

  bool attends(const Stop& when) const override { return when.weight.thinned(stride_) > 0; }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    time_ = when.time;
    const double weight = when.weight.thinned(stride_);
    count_pairs(when.bodies(), weight, sums_);
    if (ideal_sums_ == nullptr) return;
    count_pairs(ideal_gas_among(physics_, when.gas.bodies(), time_, when.weight.number), weight,
                *ideal_sums_);
  }

  void serialize(Archive& archive) override {
    // A run keeps the bins that it began with.
    archive.value("pair_distribution_limit", limit_);
    choose_bins(limit_);
  }

 private:
  static constexpr double most_bins = 1000;

  void count_pairs(std::span<const Body> bodies, double weight, BlockSums& sums) const {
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

    SharedTally tally(0, column(0, bins_));
    for_each_pair(centres, tally, [&](auto& counts, std::size_t a, std::size_t b, std::size_t bin) {
      ++counts[column(centre_curve, bin)];
      if (species_ > 1)
        ++counts[column(pair_curve(species_, bodies[a].species, bodies[b].species), bin)];
      if (ends.size() == centres.size()) ++counts[column(end_curve, bin)];
    });
    if (ends.size() != centres.size()) {
      for_each_pair(ends, tally, [&](auto& counts, std::size_t a, std::size_t b, std::size_t bin) {
        if (owners[a] != owners[b]) ++counts[column(end_curve, bin)];
      });
    }
    auto& counts = tally.gather().counts;
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      counts[column(weight_column(species_), bin)] = 1;
      if (sums.keys().size() == bin) sums.add_key(edge(bin + 1));
    }
    sums.add(std::vector<double>(counts.begin(), counts.end()), weight);
  }

  /// They reach past the longest body by three typical diameters, but not past `limit`.
  void choose_bins(double limit) {
    limit_ = limit;
    width_ = physics_.diameter() / 50;
    double longest = 0;
    double diameters = 0;
    for (const Species& species : physics_.species) {
      if (species.held()) continue;
      if (species.count > 0)
        longest = std::max(longest, 2 * species.reach() * species.greatest_scale());
      diameters +=
          static_cast<double>(species.count) * 2 * species.largest_radius() * mean_scale(species);
    }
    const auto bodies = static_cast<double>(free_count(physics_));
    const double range = std::min(longest + 3 * diameters / bodies, limit);
    while (range > most_bins * width_) width_ *= 2;
    bins_ = std::max<std::size_t>(1, static_cast<std::size_t>(range / width_ + 1e-9));
  }

  std::size_t column(std::size_t curve, std::size_t bin) const {
    return bin * (weight_column(species_) + 1) + curve;
  }
  double edge(std::size_t bin) const { return static_cast<double>(bin) * width_; }

  template <class Count>
  void for_each_pair(const std::vector<Vec3>& points, SharedTally& tally, Count count) const {
    const PointHash hash(physics_.box, points, edge(bins_) / 2, time_);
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

  const Physics& physics_;
  std::size_t species_;
  BlockSums& sums_;
  BlockSums* ideal_sums_ = nullptr;
  std::uint64_t stride_ = 1;
  double limit_ = 0;
  double width_ = 0;
  std::size_t bins_ = 0;
  double time_ = 0;  ///< of the look in hand
};

std::unique_ptr<Observable> make_pair_distribution(const RunContext& context) {
  if (free_count(context.physics) == 0) return nullptr;
  return context.physics.box.compression ? nullptr : construct<PairDistribution>(context);
}

std::string pair_distribution_note(const Config& config, const Estimates& /*estimates*/) {
  return config.physics.box.compression
             ? "g(r) is not averaged over a compression; a stage after it gives g(r)."
             : "";
}

void put_pair_distribution(Averages& averages) {
  const Physics physics = free_part_of(averages.physics);
  const std::size_t species = paired_species(physics, averages.config.observe);
  const auto found = averages.columns(pair_table, weight_column(species) + 1);
  if (!found || found->keys.empty()) return;
  const TableColumns& columns = *found;
  std::vector<double> edges{0};
  edges.insert(edges.end(), columns.keys.begin(), columns.keys.end());
  averages.arrays.put("pair_distribution/edges", edges, {}, "The edges of the bins of distance");
  const auto drawn = averages.columns(ideal_pair_table, columns.width);
  if (drawn && drawn->keys != columns.keys) throw InputError("the stored sums of g(r) are damaged");
  // `shares` are those of an ideal gas's pairs that are nearer than each edge.
  const auto curve = [&](std::size_t which, double pairs, const std::vector<double>& shares) {
    std::vector<Formula> points;
    for (std::size_t bin = 0; bin + 1 < edges.size(); ++bin) {
      if (drawn) {
        points.emplace_back(
            [own = columns(which, bin), ideal = (*drawn)(which, bin)](const Sums& sums) {
              return sums(own) == 0 ? 0 : sums(ideal) != 0 ? sums(own) / sums(ideal) : NAN;
            });
        continue;
      }
      const double ideal = pairs * (shares[bin + 1] - shares[bin]);
      points.push_back(ratio_or_zero(columns(which, bin), columns(weight_column(species), bin),
                                     ideal > 0 ? 1 / ideal : 0));
    }
    return points;
  };

  const Box& box = physics.box;
  const auto bodies = static_cast<double>(physics.body_count());
  double ends = 0;
  double own_pairs = 0;
  std::vector<IdealPoints> all_centres;
  std::vector<IdealPoints> all_ends;
  for (const Species& kind : physics.species) {
    const auto count = static_cast<double>(kind.count);
    ends += count * kind.ends();
    own_pairs += count * kind.ends() * (kind.ends() - 1) / 2;
    all_centres.push_back(kind.held() ? IdealPoints{0, box.size} : ideal_points(box, kind));
    if (kind.held()) continue;
    for (int end = 0; end < kind.ends(); ++end) all_ends.push_back(ideal_points(box, kind, end));
  }
  averages.put_curve(
      "pair_distribution/centres",
      curve(centre_curve, bodies * (bodies - 1) / 2, ideal_shares(box, all_centres, edges)),
      "g(r) of the centres of mass");
  averages.put_curve(
      "pair_distribution/ends",
      curve(end_curve, ends * (ends - 1) / 2 - own_pairs, ideal_shares(box, all_ends, edges)),
      "g(r) of the spheres and ends of different bodies");
  if (species == 1) return;

  std::vector<Formula> partials;
  std::vector<double> shares(edges.size());
  for (std::size_t a = 0; a < species; ++a) {
    for (std::size_t b = 0; b < species; ++b) {
      const double count = all_centres[a].count;
      const double partners = a == b ? (count - 1) / 2 : all_centres[b].count;
      for (std::size_t k = 0; k < edges.size(); ++k) {
        shares[k] = ideal_share(box, all_centres[a], all_centres[b], edges[k]);
      }
      std::ranges::copy(curve(pair_curve(species, a, b), count * partners, shares),
                        std::back_inserter(partials));
    }
  }
  averages.put_curve("pair_distribution/centres_by_species", std::move(partials),
                     "g(r) of the centres of each two species, in order of name",
                     {species, species, columns.keys.size()});
}

void plot_pair_distribution(PlotMaker& plots) {
  plots.begin("Pair distribution", "distance r", "g(r)", 100);
  const std::vector<double> distances = plots.middles("pair_distribution/edges");
  plots.add(plots.curve("centres", distances, "pair_distribution/centres", 0));
  plots.add(plots.curve("ends", distances, "pair_distribution/ends", 1));
}

// A look visits every pair of centres, and of ends, that is within a few diameters.
ObserveCost pair_distribution_cost(const Config& config) {
  if (free_count(config.physics) == 0) return {};
  const auto [near, pairs] = near_pairs(free_part_of(config.physics));
  const double each = 2.5e-8 * near * pairs / static_cast<double>(free_count(config.physics));
  return {.seconds_per_event =
              std::min(each / 3, 1e-6) * (config.physics.has_held_bodies() ? 2 : 1)};
}

}  // namespace

const TableKind pair_table{
    .name = "pair_distribution",
    .description =
        "For each bin, by its upper edge: the pairs of centres, of ends, and of the "
        "centres of each two species, times the weight of the looks; and that weight",
    .counts = true};

ObservableKind observe_pair_distribution() {
  return {.key = flag_key("pair_distribution"),
          .make = make_pair_distribution,
          .outputs = {{"pair_distribution/edges", Combine::none},
                      {"pair_distribution/centres", Combine::none},
                      {"pair_distribution/centres_by_species", Combine::none},
                      {"pair_distribution/ends", Combine::none}},
          .tables = {&pair_table, &ideal_pair_table},
          .curves = put_pair_distribution,
          .note = pair_distribution_note,
          .plot = plot_pair_distribution,
          .cost = pair_distribution_cost};
}

}  // namespace rotorgas

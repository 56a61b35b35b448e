// The global Q6: the size of the mean spherical harmonic of degree 6, over the bonds from each
// centre of mass to its twelve nearest. Its square is the mean of P6(a.b) over all pairs of bonds.
// In a plane it is psi6: the size of the mean of exp(6 i angle), over the six nearest.

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/plane.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/tally.hpp"
#include "spatial/point_hash.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t bond_degree = 6;
constexpr const char* bond_order_path = "structure/bond_order";

/// For each order m, the real and imaginary parts of (x + i y)^m times the m-th derivative of
/// P6(z).
using Harmonics = std::array<double, 2 * (bond_degree + 1)>;

void add_harmonics(Vec3 direction, Harmonics& sums) {
  const double z = direction.z;
  const double q = z * z;
  const std::array derivatives{(((231 * q - 315) * q + 105) * q - 5) / 16,
                               ((693 * q - 630) * q + 105) * z / 8,
                               ((3465 * q - 1890) * q + 105) / 8,
                               (3465 * q - 945) * z / 2,
                               (10395 * q - 945) / 2,
                               10395 * z,
                               10395.0};
  double real = 1;
  double imaginary = 0;
  for (std::size_t m = 0; m <= bond_degree; ++m) {
    sums[2 * m] += derivatives[m] * real;
    sums[2 * m + 1] += derivatives[m] * imaginary;
    const double turned = real * direction.x - imaginary * direction.y;
    imaginary = real * direction.y + imaginary * direction.x;
    real = turned;
  }
}

/// By the addition theorem, in which the order m weighs 2 (6 - m)!/(6 + m)!.
double size_of_harmonics(const std::vector<ExactSum>& sums) {
  double weight = 2;
  double square = 0;
  for (std::size_t m = 0; m <= bond_degree; ++m) {
    if (m > 0) weight /= static_cast<double>((bond_degree + m) * (bond_degree + 1 - m));
    const double real = sums[2 * m].value();
    const double imaginary = sums[2 * m + 1].value();
    square += (m == 0 ? 1 : weight) * (real * real + imaginary * imaginary);
  }
  return std::sqrt(square);
}

/// Of the order 6 alone, without its constant factor.
double size_in_plane(const std::vector<ExactSum>& sums) {
  return norm({sums[2 * bond_degree].value(), sums[2 * bond_degree + 1].value(), 0}) / 10395;
}

std::vector<double> bond_order_from_samples(const SampleGroups& groups) {
  if (!groups.series.contains(bond_order_path)) return {};
  return groups.table({groups.looks(), groups.looks(groups.series.column_at(bond_order_path))});
}

const TableKind bond_order_table{.name = "bond_order",
                                 .description = "The weight of the looks, and that times the order",
                                 .from_samples = bond_order_from_samples};

class BondOrder final : public Observable {
 public:
  explicit BondOrder(const RunContext& context)
      : box_(context.physics.box), sums_(context.blocks.table(bond_order_table, 2)) {
    const Physics& physics = context.physics;
    if (box_.closed()) neighbours_ = std::min(neighbours_, free_count(physics) - 1);
  }

  bool attends(const Stop& when) const override { return when.is_sample || weight_of(when) > 0; }

  void stop(Stop& when, NamedArrays& rows) override {
    std::vector<Vec3> centres;
    centres.reserve(when.bodies().size());
    for (const Body& body : when.bodies()) centres.push_back(body.position);
    const std::size_t size = centres.size();
    spacing_ = side_of(box_, box_.volume() / static_cast<double>(size));
    const PointHash hash(box_, centres, spacing_, when.time);
    SharedTally tally(Harmonics{}.size(), 0);
    for_each_share(size, share_count(16 * size), [&](std::size_t begin, std::size_t end) {
      auto& sums = tally.local().sums;
      std::vector<Vec3> bonds;
      double range = spacing_;
      for (const std::uint32_t index : hash.by_place().subspan(begin, end - begin)) {
        find_nearest(hash, centres[index], range, bonds);
        Harmonics harmonics{};
        for (const Vec3 bond : bonds) add_harmonics(normalized(bond), harmonics);
        for (std::size_t k = 0; k < harmonics.size(); ++k) sums[k].add(harmonics[k]);
        range = 1.1 * norm(bonds.back());
      }
    });
    const std::vector<ExactSum>& totals = tally.gather().sums;
    const double order = (box_.flat() ? size_in_plane(totals) : size_of_harmonics(totals)) /
                         static_cast<double>(size * neighbours_);
    sums_.add(std::array{1.0, order}, weight_of(when));
    if (!when.is_sample) return;
    rows.put(bond_order_path, std::vector{order}, {},
             box_.flat() ? "The global psi6 of the centres of mass, over the six nearest of each"
                         : "The global Q6 of the centres of mass, over the twelve nearest of each");
  }

 private:
  static double weight_of(const Stop& when) { return when.weight.thinned_clock(4); }

  /// The bonds from `centre`, shortest first. Ties fall the same way for any first `range`.
  void find_nearest(const PointHash& hash, Vec3 centre, double range,
                    std::vector<Vec3>& bonds) const {
    for (bonds.clear(); bonds.size() < neighbours_; range *= 1.3) {
      bonds.clear();
      hash.for_each_near(centre, range, [&](std::uint32_t /*index*/, Vec3 bond) {
        if (bond != Vec3{}) bonds.push_back(bond);
      });
      // A range that a rounding could put between two equal bonds decides nothing.
      std::erase_if(bonds, [&](Vec3 bond) { return dot(bond, bond) > 0.999 * range * range; });
      if (range > 64 * norm(box_.size)) break;  // the others share this centre
    }
    std::ranges::sort(bonds, {}, [](Vec3 b) { return std::tuple(dot(b, b), b.x, b.y, b.z); });
    bonds.resize(neighbours_, Vec3{0, 0, spacing_});
  }

  const Box& box_;  ///< at the stop in hand
  BlockSums& sums_;
  std::size_t neighbours_ = box_.flat() ? 6 : 12;
  double spacing_ = 0;
};

std::unique_ptr<Observable> make_bond_order(const RunContext& context) {
  return free_count(context.physics) < 2 ? nullptr : construct<BondOrder>(context);
}

void average_bond_order(Averages& averages) {
  const auto columns = averages.columns(bond_order_table, 2);
  if (!columns) return;
  averages.put("bond_order", {.formula = ratio_of((*columns)(1), (*columns)(0)),
                              .course = Course::decisive,
                              .looked_at = true});
}

void plot_bond_order(PlotMaker& plots) {
  const bool flat = plots.physics.box.flat();
  const Plot& plot = plots.begin("Bond order", "time", flat ? "ψ₆" : "Q₆", 104);
  plots.add(plots.curve("centres", plots.times(), bond_order_path, 0));
  if (plot.curves.empty() || std::ranges::max(plot.curves[0].y) < 0.2) return;
  if (flat) return plots.add_level("perfect hexagonal", 1);
  const bool hcp = plots.config.initial.lattice == Lattice::hcp;
  plots.add_level(hcp ? "perfect hcp" : "perfect fcc", hcp ? 0.48476 : 0.57452);
}

std::string bond_order_note(const Config& config, const Estimates& /*estimates*/) {
  return config.physics.box.flat() ? "In a plane, Q6 stands for psi6, over the six nearest bodies."
                                   : "";
}

ObserveCost bond_order_cost(const Config& config) {
  return {.seconds_per_sample = 2e-6 * static_cast<double>(config.physics.body_count()),
          .seconds_per_event = 3e-7};
}

}  // namespace

ObservableKind observe_bond_order() {
  return {.key = flag_key("structure"),
          .make = make_bond_order,
          .outputs = {{bond_order_path}},
          .tables = {&bond_order_table},
          .averages = average_bond_order,
          .quantities = {{.pattern = "bond_order",
                          .rank = 78,
                          .headline = true,
                          .heading = "Q6",
                          .label = "bond order Q6"}},
          .note = bond_order_note,
          .plot = plot_bond_order,
          .cost = bond_order_cost};
}

}  // namespace rotorgas

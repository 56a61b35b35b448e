// Density, flow, temperatures and alignment of each species in slabs across each walled axis, and
// across a shear flow. A body belongs to the slab that holds its centre of mass.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arrays/stored_name.hpp"
#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

constexpr ObserveKey profile_bins_key{
    .name = "profile_bins", .is_flag = false, .least = 1, .most = 10000, .turns_on = "profiles"};

/// The slabs across one axis.
struct Slabs {
  std::size_t axis;
  std::size_t count;
  std::size_t first_column;
  double low;  ///< they reach as far as the walls ever go
  double length;

  std::size_t column(std::size_t species, std::size_t slab) const {
    return first_column + (species * count + slab) * SlabColumn::count;
  }
};

std::vector<Slabs> slabs_of(const Physics& physics, const ObserveConfig& observe) {
  std::vector<Slabs> all;
  for (std::size_t k = 0; k < 3; ++k) {
    if (physics.box.periodic[k] && (k != 1 || physics.box.shear_rate == 0)) continue;
    const double tenths = 10 * physics.box.size[k] / physics.diameter();
    auto count = static_cast<std::size_t>(profile_bins_key.value(observe));
    if (count == 0) count = static_cast<std::size_t>(std::clamp(tenths + 0.5, 16.0, 500.0));
    const auto [low, high] = wall_limits(physics, k);
    const std::size_t first = all.empty() ? 1 : all.back().column(physics.species.size(), 0);
    all.push_back({k, count, first, low, high - low});
  }
  return all;
}

class Profiles final : public Observable {
 public:
  explicit Profiles(const RunContext& context)
      : context_(context),
        all_(slabs_of(context.physics, context.observe)),
        sums_(context.blocks.table(profiles_table, all_.back().column(context.kinds.size(), 0))) {}

  bool attends(const Stop& when) const override { return when.weight.thinned_clock(1) > 0; }

  // A sheared gas has no frame of its own but that of its centre of mass.
  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const Box& box = context_.physics.box;
    const auto flow = imposed_flow(context_.physics);
    const double weight = when.weight.clock;
    const std::span<double> sums = sums_.at(when.time);
    sums[0] += weight;
    for (const Body& body : when.bodies()) {
      const double moving = context_.twice_thermal_energy(body);
      const double spinning = context_.twice_thermal_spin_energy(body);
      const Vec3 velocity = body.velocity + (flow ? flow(body.position) - context_.drift : Vec3{});
      for (const Slabs& slabs : all_) {
        const auto count = static_cast<double>(slabs.count);
        const double place = (body.position[slabs.axis] - slabs.low) / slabs.length * count;
        const auto slab = static_cast<std::size_t>(std::clamp(place, 0.0, count - 1));
        const double cosine = body.axis[slabs.axis];
        const double alignment = box.flat() ? 2 * cosine * cosine - 1 : 1.5 * cosine * cosine - 0.5;
        const std::array<double, SlabColumn::count> values{
            1, moving, spinning, alignment, velocity.x, velocity.y, velocity.z};
        double* slot = &sums[slabs.column(body.species, slab)];
        for (const double value : values) *slot++ += weight * value;
      }
    }
  }

 private:
  const RunContext& context_;
  std::vector<Slabs> all_;
  BlockSums& sums_;
};

std::unique_ptr<Observable> make_profiles(const RunContext& context) {
  if (context.physics.box.compression) return nullptr;
  return slabs_of(context.physics, context.observe).empty() ? nullptr
                                                            : construct<Profiles>(context);
}

void put_profile(Averages& averages, const TableColumns& columns, const Slabs& slabs,
                 std::size_t s) {
  const Physics& physics = averages.physics;
  const Box& box = physics.box;
  const Species& species = physics.species[s];
  const std::string folder =
      std::string("profiles/") + "xyz"[slabs.axis] + "/" + stored_name(species.name);
  const auto curve = [&](std::size_t quantity, double factor, std::size_t width = 1) {
    std::vector<Formula> points;
    for (std::size_t k = 0; k < slabs.count * width; ++k) {
      const std::size_t bodies = columns(slabs.column(s, k / width));
      points.push_back(ratio_or_zero(bodies + quantity + k % width,
                                     quantity == SlabColumn::bodies ? columns(0) : bodies, factor));
    }
    return points;
  };
  const Freedom freedom(physics);
  const auto bodies = static_cast<double>(species.count);
  const double volume = box.volume() * (slabs.length / box.size[slabs.axis]);
  averages.put_curve(
      folder + "/density", curve(SlabColumn::bodies, static_cast<double>(slabs.count) / volume),
      box.flat() ? "Centres of mass in a unit of area" : "Centres of mass in a unit of volume");
  averages.put_curve(folder + "/translational_temperature",
                     curve(SlabColumn::translation, bodies / freedom.translational[s]),
                     "The temperature of translation; 0 in a slab that was always empty");
  averages.put_curve(folder + "/velocity", curve(SlabColumn::velocity, 1, 3),
                     "The mean velocity; 0 in a slab that was always empty", {slabs.count, 3});
  if (physics.spin_freedom(s) > 0) {
    averages.put_curve(folder + "/rotational_temperature",
                       curve(SlabColumn::rotation, bodies / freedom.rotational[s]),
                       "The temperature of rotation; 0 in a slab that was always empty");
  }
  if (!species.has_axis()) return;
  averages.put_curve(
      folder + "/alignment", curve(SlabColumn::alignment, 1),
      box.flat() ? "cos 2a of the angle a between rod and axis: 1 along it, -1 flat on the wall"
                 : "P2 of the angle between rod and axis: 1 along the axis, -1/2 flat on the wall");
}

void put_profiles(Averages& averages) {
  const Physics& physics = averages.physics;
  const std::vector<Slabs> all = slabs_of(physics, averages.config.observe);
  if (all.empty()) return;
  const auto columns =
      averages.columns(profiles_table, all.back().column(physics.species.size(), 0));
  if (!columns) return;
  for (const Slabs& slabs : all) {
    std::vector<double> edges;
    for (std::size_t slab = 0; slab <= slabs.count; ++slab) {
      edges.push_back(slabs.low +
                      slabs.length * static_cast<double>(slab) / static_cast<double>(slabs.count));
    }
    averages.arrays.put(std::string("profiles/") + "xyz"[slabs.axis] + "/edges", edges, {},
                        "The edges of the slabs");
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      if (physics.species[s].count > 0) put_profile(averages, *columns, slabs, s);
    }
  }
}

void plot_profiles_along(const std::string& axis, PlotMaker& plots) {
  constexpr int rank = 110;
  const std::string group = "profiles/" + axis;
  const std::vector<double> places = plots.middles(group + "/edges");
  // A mean over the bodies of a slab says nothing where hardly any ever were: where the density is
  // both a tiny share of the whole, and not clear of 0.
  const auto add_where_visited = [&](std::size_t s, PlotCurve curve) {
    const PlotCurve density = plots.curve({}, places, plots.folder(group, s) + "density", s);
    if (curve.y.size() != density.y.size()) return;
    const double thin = std::accumulate(density.y.begin(), density.y.end(), 0.0) / 1000;
    for (std::size_t k = 0; k < curve.y.size(); ++k) {
      const double doubt = k < density.error.size() ? 2 * density.error[k] : 0;
      if (density.y[k] <= std::fmin(doubt, thin)) curve.y[k] = NAN;
    }
    plots.add(std::move(curve));
  };
  const auto add_means = [&](std::size_t s, const char* mode, const char* name, const char* style) {
    add_where_visited(
        s, plots.curve(plots.label(s, mode), places, plots.folder(group, s) + name, s, style));
  };
  plots.begin(
      "Density along " + axis, axis,
      plots.physics.box.flat() ? "centres in a unit of area" : "centres in a unit of volume", rank);
  for (const std::size_t s : plots.species()) {
    plots.add(plots.curve(plots.label(s), places, plots.folder(group, s) + "density", s));
  }
  plots.begin("Temperature along " + axis, axis, "temperature", rank);
  for (const std::size_t s : plots.species()) {
    add_means(s, "translation", "translational_temperature", "line");
    add_means(s, "rotation", "rotational_temperature", "dashed");
  }
  plots.begin("Flow along " + axis, axis, "mean velocity", rank);
  for (const std::size_t s : plots.species()) {
    const std::vector<double> flow = plots.read(plots.folder(group, s) + "velocity");
    for (std::size_t k = 0; k < 3 && flow.size() == 3 * places.size(); ++k) {
      if (!flows_along(plots.physics, k)) continue;
      PlotCurve curve{.label = plots.label(s, std::string(1, "xyz"[k])),
                      .x = places,
                      .colour = s,
                      .style = k == 0 ? "line" : "dashed"};
      for (std::size_t at = k; at < flow.size(); at += 3) curve.y.push_back(flow[at]);
      add_where_visited(s, std::move(curve));
    }
  }
  plots.begin("Alignment along " + axis, axis,
              plots.physics.box.flat() ? "cos 2θ of the rod's angle" : "P₂ of the rod's angle",
              rank);
  for (const std::size_t s : plots.species()) add_means(s, "", "alignment", "line");
}

std::string caution_of_profiles(const Physics& physics) {
  return slabs_of(physics, {}).empty() ? "needs an axis with walls, and there is none" : "";
}

std::string profiles_note(const Config& config, const Estimates& /*estimates*/) {
  if (!config.physics.box.compression || slabs_of(config.physics, {}).empty()) return {};
  return "Profiles and contact densities are not measured while the walls close in; a stage after "
         "the compression gives them.";
}

void plot_profiles(PlotMaker& plots) {
  for (const char* axis : {"x", "y", "z"}) plot_profiles_along(axis, plots);
}

}  // namespace

const TableKind profiles_table{
    .name = "profiles",
    .description =
        "The weight of the looks; then for each axis, species and slab, that times the "
        "bodies, twice their two heats, their alignment and their velocity"};

ObservableKind observe_profiles() {
  return {.key = flag_key("profiles"),
          .options = {profile_bins_key},
          .caution = caution_of_profiles,
          .make = make_profiles,
          .outputs = {{"profiles/*/edges", Combine::none},
                      {"profiles/*/{species}/alignment", Combine::none},
                      {"profiles/*/{species}/density", Combine::none},
                      {"profiles/*/{species}/rotational_temperature", Combine::none},
                      {"profiles/*/{species}/translational_temperature", Combine::none},
                      {"profiles/*/{species}/velocity", Combine::none}},
          .tables = {&profiles_table},
          .curves = put_profiles,
          .note = profiles_note,
          .plot = plot_profiles};
}

}  // namespace rotorgas

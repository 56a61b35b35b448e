// Density, flow, temperatures and alignment of each species in slabs across each walled axis,
// across a shear flow, and across every axis among held bodies. Shells take the place of the axes
// that a curved wall bounds. A body belongs to the slab that holds its centre of mass.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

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

constexpr std::size_t radial_axis = 3;

/// The slabs across one axis, or the shells along the radius.
struct Slabs {
  std::size_t axis;
  std::size_t count;
  std::size_t first_column;
  double low;  ///< they reach as far as the walls ever go
  double length;

  std::size_t column(std::size_t species, std::size_t slab) const {
    return first_column + (species * count + slab) * SlabColumn::count;
  }
  bool radial() const { return axis == radial_axis; }
  std::string group() const { return std::string("profiles/") + "xyzr"[axis]; }
  double edge(std::size_t slab) const {
    return low + length * static_cast<double>(slab) / static_cast<double>(count);
  }

  /// One over the volume of a slab, with any fixed bodies in it.
  double per_volume(const Box& box, std::size_t slab) const {
    if (!radial()) return static_cast<double>(count) / (box.volume() * (length / box.size[axis]));
    const auto within = [&](double r) { return r * r * (box.curves(2) ? 4 * r / 3 : box.size.z); };
    return std::numbers::inv_pi / (within(edge(slab + 1)) - within(edge(slab)));
  }
};

/// The directions outwards, round z, and along a cylinder or towards a sphere's top.
Axes round_axes(Vec3 radial) {
  const Vec3 out = radial != Vec3{} ? normalized(radial) : Vec3{1, 0, 0};
  const Vec3 turned{-out.y, out.x, 0};
  const Vec3 round = norm(turned) > 0 ? normalized(turned) : Vec3{0, 1, 0};
  return {out, round, cross(out, round)};
}

std::vector<Slabs> slabs_of(const Physics& physics, const ObserveConfig& observe) {
  std::vector<Slabs> all;
  const Box& box = physics.box;
  const auto add = [&](std::size_t axis, double size, double low, double high) {
    const double tenths = 10 * size / physics.diameter();
    auto count = static_cast<std::size_t>(profile_bins_key.value(observe));
    if (count == 0) count = static_cast<std::size_t>(std::clamp(tenths + 0.5, 16.0, 500.0));
    const std::size_t first = all.empty() ? 1 : all.back().column(physics.species.size(), 0);
    all.push_back({axis, count, first, low, high - low});
  };
  if (box.round())
    add(radial_axis, box.radius(), 0, box.radius() + std::abs(physics.walls[side_face].amplitude));
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const bool varies =
        !box.periodic[k] || physics.has_held_bodies() || (k == 1 && box.shear_rate != 0);
    if (!varies || box.curves(k)) continue;
    const auto [low, high] = wall_limits(physics, k);
    add(k, box.size[k], low, high);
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
      const auto [of_flight, of_spin] = context_.swirl_factors(body);
      const double moving = context_.twice_thermal_energy(body) * of_flight;
      const double spinning = context_.twice_thermal_spin_energy(body) * of_spin;
      const Vec3 velocity = body.velocity + (flow ? flow(body.position) - context_.drift : Vec3{});
      for (const Slabs& slabs : all_) {
        const auto count = static_cast<double>(slabs.count);
        const auto [height, cosine, seen] = view_of(slabs, body, velocity);
        const double place = (height - slabs.low) / slabs.length * count;
        const auto slab = static_cast<std::size_t>(std::clamp(place, 0.0, count - 1));
        const double alignment = box.flat() ? 2 * cosine * cosine - 1 : 1.5 * cosine * cosine - 0.5;
        const std::array<double, SlabColumn::count> values{1,      moving, spinning, alignment,
                                                           seen.x, seen.y, seen.z};
        double* slot = &sums[slabs.column(body.species, slab)];
        for (const double value : values) *slot++ += weight * value;
      }
    }
  }

 private:
  /// A body's place and the part of its axis across the slabs, and its velocity in their terms.
  std::tuple<double, double, Vec3> view_of(const Slabs& slabs, const Body& body,
                                           Vec3 velocity) const {
    if (!slabs.radial()) return {body.position[slabs.axis], body.axis[slabs.axis], velocity};
    Vec3 radial = body.position - context_.physics.box.centre();
    if (!context_.physics.box.curves(2)) radial.z = 0;
    const Axes axes = round_axes(radial);
    return {norm(radial), dot(body.axis, axes.x), axes.to_body(velocity)};
  }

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
  const std::string folder = slabs.group() + "/" + stored_name(species.name);
  const auto curve = [&](std::size_t quantity, double factor, std::size_t width = 1) {
    std::vector<Formula> points;
    for (std::size_t k = 0; k < slabs.count * width; ++k) {
      const std::size_t bodies = columns(slabs.column(s, k / width));
      points.push_back(ratio_or_zero(bodies + quantity + k % width, bodies, factor));
    }
    return points;
  };
  const Freedom freedom(physics);
  const auto bodies = static_cast<double>(species.count);
  std::vector<Formula> densities;
  densities.reserve(slabs.count);
  for (std::size_t k = 0; k < slabs.count; ++k)
    densities.push_back(
        ratio_or_zero(columns(slabs.column(s, k)), columns(0), slabs.per_volume(box, k)));
  averages.put_curve(
      folder + "/density", std::move(densities),
      std::string("Centres of mass in a unit of ") + (box.flat() ? "area" : "volume") +
          (physics.has_fixed_bodies() ? " of the whole slab, fixed bodies included" : ""));
  averages.put_curve(folder + "/translational_temperature",
                     curve(SlabColumn::translation, bodies / freedom.translational[s]),
                     "The temperature of translation; 0 in a slab that was always empty");
  averages.put_curve(folder + "/velocity", curve(SlabColumn::velocity, 1, 3),
                     slabs.radial() ? "The mean velocity outwards, round z, and upwards across "
                                      "both; 0 in a shell that was always empty"
                                    : "The mean velocity; 0 in a slab that was always empty",
                     {slabs.count, 3});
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
    for (std::size_t slab = 0; slab <= slabs.count; ++slab) edges.push_back(slabs.edge(slab));
    averages.arrays.put(slabs.group() + "/edges", edges, {}, "The edges of the slabs");
    for (std::size_t s = 0; s < physics.species.size(); ++s) {
      if (physics.species[s].count > 0 && !physics.species[s].held())
        put_profile(averages, *columns, slabs, s);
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
      const bool is_round = axis == "r" && k < 2;
      const bool flows = flows_along(plots.physics, k) || (is_round && may_swirl(plots.config));
      if (!flows || (is_round && k == 0)) continue;
      PlotCurve curve{.label = plots.label(s, is_round ? "round z" : std::string(1, "xyz"[k])),
                      .x = places,
                      .colour = s,
                      .style = k == 0 || is_round ? "line" : "dashed"};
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
  for (const char* axis : {"r", "x", "y", "z"}) plot_profiles_along(axis, plots);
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

// Density, flow, temperatures and alignment of each species in slabs across each walled axis, and
// across a shear flow. A body belongs to the slab that holds its centre of mass.

#include <algorithm>
#include <cmath>

#include "model/drive.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/statistics/block_sums.hpp"

namespace rotorgas {
namespace {

constexpr ObserveKey profile_bins_key = integer_key("profile_bins", 0, 1, 10000);

class Profiles final : public Observable {
 public:
  explicit Profiles(const RunContext& context) : context_(context), box_(context.physics.box) {
    for (std::size_t k = 0; k < 3; ++k) {
      if (box_.periodic[k] && (k != 1 || box_.shear_rate == 0)) continue;
      const double tenths = 10 * box_.size[k] / context.physics.diameter();
      auto slabs = static_cast<std::size_t>(profile_bins_key.value(context.observe));
      if (slabs == 0) slabs = static_cast<std::size_t>(std::clamp(tenths + 0.5, 16.0, 500.0));
      const auto [low, high] = wall_limits(context.physics, k);
      axes_.push_back({k, slabs, columns_, low, high - low});
      columns_ += slabs * context.kinds.size() * quantities;
    }
    // The sums of velocities come last, since older checkpoints lack them.
    first_flow_ = columns_;
    columns_ += (columns_ - 1) / quantities * 3;
  }

  void sample(SampleTime& when, NamedArrays& /*rows*/) override {
    if (!when.averaged || axes_.empty()) return;
    std::vector<double> sums(columns_);
    sums[0] = 1;
    for (const Body& body : when.bodies()) {
      const double moving = context_.twice_thermal_energy(body);
      const double spinning = context_.thermal_part(body, context_.twice_spin_energy(body));
      const Vec3 velocity = body.velocity + box_.flow(body.position);
      for (const Axis& axis : axes_) {
        const auto slabs = static_cast<double>(axis.slabs);
        const double place = (body.position[axis.index] - axis.low) / axis.length * slabs;
        const auto slab = static_cast<std::size_t>(std::clamp(place, 0.0, slabs - 1));
        const double cosine = body.axis[axis.index];
        double* slot = &sums[column(axis, body.species, slab)];
        slot[0] += 1;
        slot[translation] += moving;
        slot[rotation] += spinning;
        slot[alignment] += box_.flat() ? 2 * cosine * cosine - 1 : 1.5 * cosine * cosine - 0.5;
        for (std::size_t k = 0; k < 3; ++k)
          sums[flow_column(axis, body.species, slab) + k] += velocity[k];
      }
    }
    sums_.add(sums);
  }

  void totals(NamedArrays& arrays) const override {
    if (sums_.samples() == 0) return;
    for (const Axis& axis : axes_) {
      const std::string folder = std::string("profiles/") + "xyz"[axis.index];
      std::vector<double> edges;
      for (std::size_t slab = 0; slab <= axis.slabs; ++slab) {
        edges.push_back(axis.low +
                        axis.length * static_cast<double>(slab) / static_cast<double>(axis.slabs));
      }
      arrays.put(folder + "/edges", edges, {}, "The edges of the slabs");
      for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
        if (context_.physics.species[s].count == 0) continue;
        put_species(arrays, folder + "/" + context_.kinds[s].name, axis, s);
      }
    }
  }

  void serialize(Archive& archive) override { sums_.serialize(archive, "profiles"); }

 private:
  struct Axis {
    std::size_t index;
    std::size_t slabs;
    std::size_t first_column;
    double low;  ///< the slabs reach as far as the walls ever go
    double length;
  };

  // A slab's columns are the count of its bodies, then these.
  static constexpr std::size_t translation = 1;
  static constexpr std::size_t rotation = 2;
  static constexpr std::size_t alignment = 3;
  static constexpr std::size_t quantities = 4;

  static std::size_t column(const Axis& axis, std::size_t species, std::size_t slab) {
    return axis.first_column + (species * axis.slabs + slab) * quantities;
  }

  std::size_t flow_column(const Axis& axis, std::size_t species, std::size_t slab) const {
    return first_flow_ + (column(axis, species, slab) - 1) / quantities * 3;
  }

  /// The mean of m v^2 for one axis in each slab, with v taken against the slab's own flow.
  std::vector<Estimate> flowing_temperatures(const Axis& axis, std::size_t s) const {
    std::vector<Estimate> points;
    points.reserve(axis.slabs);
    for (std::size_t slab = 0; slab < axis.slabs; ++slab) {
      points.push_back(sums_.evaluate([&](const BlockSums::Sums& sums) {
        const double count = sums(column(axis, s, slab));
        if (count < 2) return 0.0;
        const std::size_t first = flow_column(axis, s, slab);
        const Vec3 flow{sums(first), sums(first + 1), sums(first + 2)};
        const double carried = context_.kinds[s].mass * dot(flow, flow) / count;
        return (sums(column(axis, s, slab) + translation) - carried) /
               (context_.freedom.dimensions * (count - 1));
      }));
    }
    return points;
  }

  void put_species(NamedArrays& arrays, const std::string& folder, const Axis& axis,
                   std::size_t s) const {
    const auto curve = [&](std::size_t quantity, double factor) {
      std::vector<Estimate> points;
      for (std::size_t slab = 0; slab < axis.slabs; ++slab) {
        const std::size_t count = column(axis, s, slab);
        points.push_back(scaled(sums_.ratio(count + quantity, quantity == 0 ? 0 : count), factor));
      }
      return points;
    };
    const Species& species = context_.physics.species[s];
    const auto bodies = static_cast<double>(species.count);
    put_curve(
        arrays, folder + "/density",
        curve(0, static_cast<double>(axis.slabs) /
                     (box_.volume() * (axis.length / box_.size[axis.index]))),
        box_.flat() ? "Centres of mass in a unit of area" : "Centres of mass in a unit of volume");
    put_curve(arrays, folder + "/translational_temperature",
              has_free_flow(context_.physics)
                  ? flowing_temperatures(axis, s)
                  : curve(translation, bodies / context_.freedom.translational[s]),
              "The temperature of translation; 0 in a slab that was always empty");
    std::vector<Estimate> flow;
    flow.reserve(3 * axis.slabs);
    for (std::size_t k = 0; k < 3 * axis.slabs; ++k) {
      flow.push_back(sums_.ratio(flow_column(axis, s, k / 3) + k % 3, column(axis, s, k / 3)));
    }
    put_curve(arrays, folder + "/velocity", flow,
              "The mean velocity; 0 in a slab that was always empty", {axis.slabs, 3});
    if (context_.kinds[s].spin_freedom > 0) {
      put_curve(arrays, folder + "/rotational_temperature",
                curve(rotation, bodies / context_.freedom.rotational[s]),
                "The temperature of rotation; 0 in a slab that was always empty");
    }
    if (species.has_axis()) {
      put_curve(
          arrays, folder + "/alignment", curve(alignment, 1),
          box_.flat()
              ? "cos 2a of the angle a between rod and axis: 1 along it, -1 flat on the wall"
              : "P2 of the angle between rod and axis: 1 along the axis, -1/2 flat on the wall");
    }
  }

  const RunContext& context_;
  Box box_;
  std::vector<Axis> axes_;
  std::size_t columns_ = 1;  ///< column 0 counts the samples
  std::size_t first_flow_ = 0;
  BlockSums sums_;
};

void plot_profiles_along(const std::string& axis, PlotMaker& plots) {
  constexpr int rank = 110;
  const std::string group = "profiles/" + axis;
  const std::vector<double> places = plots.middles(group + "/edges");
  // A mean over the bodies of a slab has no value where there never were any.
  const auto add_means = [&](std::size_t s, const char* mode, const char* name, const char* style) {
    const std::vector<double> density = plots.read(plots.folder(group, s) + "density");
    PlotCurve curve =
        plots.curve(plots.label(s, mode), places, plots.folder(group, s) + name, s, style);
    if (curve.y.size() != density.size()) return;
    for (std::size_t k = 0; k < density.size(); ++k) {
      if (density[k] == 0) curve.y[k] = NAN;
    }
    plots.add(curve);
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
    const std::vector<double> density = plots.read(plots.folder(group, s) + "density");
    const std::vector<double> flow = plots.read(plots.folder(group, s) + "velocity");
    for (std::size_t k = 0; k < 3 && flow.size() == 3 * density.size(); ++k) {
      if (!flows_along(plots.physics, k)) continue;
      PlotCurve curve{.label = plots.label(s, std::string(1, "xyz"[k])),
                      .x = places,
                      .colour = s,
                      .style = k == 0 ? "line" : "dashed"};
      for (std::size_t slab = 0; slab < density.size(); ++slab) {
        curve.y.push_back(density[slab] > 0 ? flow[3 * slab + k] : NAN);
      }
      plots.add(curve);
    }
  }
  plots.begin("Alignment along " + axis, axis,
              plots.physics.box.flat() ? "cos 2θ of the rod's angle" : "P₂ of the rod's angle",
              rank);
  for (const std::size_t s : plots.species()) add_means(s, "", "alignment", "line");
}

void plot_profiles(PlotMaker& plots) {
  for (const char* axis : {"x", "y", "z"}) plot_profiles_along(axis, plots);
}

}  // namespace

ObservableKind observe_profiles() {
  return {.key = ObserveKey{.name = "profiles", .field = &ObserveConfig::profiles},
          .options = {profile_bins_key},
          .make = construct<Profiles>,
          .outputs = {{"profiles/*/edges", Combine::copy},
                      {"profiles/*/{species}/alignment"},
                      {"profiles/*/{species}/density"},
                      {"profiles/*/{species}/rotational_temperature"},
                      {"profiles/*/{species}/translational_temperature"},
                      {"profiles/*/{species}/velocity"}},
          .plot = plot_profiles};
}

}  // namespace rotorgas

// A gas in memory.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "config/reading.hpp"
#include "cost/resources.hpp"
#include "cost/run_size.hpp"
#include "model/boundary.hpp"
#include "python/binding.hpp"
#include "rotorgas/engine/engine.hpp"
#include "rotorgas/start/start.hpp"
#include "run/experiment.hpp"
#include "start/interruption.hpp"
#include "storage/frames.hpp"

namespace rotorgas::python {
namespace {

/// The fields of Impact, as NumPy names and types them.
py::dict impact_fields() {
  py::list names;
  py::list formats;
  py::list offsets;
  const auto add = [&](const char* name, const char* format, std::size_t offset) {
    names.append(name);
    formats.append(format);
    offsets.append(offset);
  };
  add("time", "f8", offsetof(Impact, time));
  add("impulse", "(3,)f8", offsetof(Impact, impulse));
  add("separation", "(3,)f8", offsetof(Impact, separation));
  add("energy_change", "f8", offsetof(Impact, energy_change));
  add("overlap", "f8", offsetof(Impact, overlap));
  add("body", "(2,)u4", offsetof(Impact, body));
  add("species", "(2,)u4", offsetof(Impact, species));
  add("kind", "u1", offsetof(Impact, kind));
  add("face", "u1", offsetof(Impact, face));
  add("from_bath", "?", offsetof(Impact, from_bath));
  add("guarded", "?", offsetof(Impact, guarded));
  add("velocity", "(2,3)f8", offsetof(Impact, velocity));
  add("spin_energy", "(2,)f8", offsetof(Impact, spin_energy));
  add("spin_energy_change", "(2,)f8", offsetof(Impact, spin_energy_change));
  add("work", "f8", offsetof(Impact, work));
  add("lever", "(3,)f8", offsetof(Impact, lever));
  add("axle_spin_change", "(2,)f8", offsetof(Impact, axle_spin_change));
  using namespace py::literals;
  return py::dict("names"_a = names, "formats"_a = formats, "offsets"_a = offsets,
                  "itemsize"_a = sizeof(Impact));
}

py::dict arrays_dict(NamedArrays&& named) {
  py::dict arrays;
  for (auto& [path, array] : named.arrays) arrays[py::str(path)] = to_python(std::move(array));
  return arrays;
}

/// The Python class lets one thread at a time in.
struct Gas {
  Experiment experiment;
  int threads;
  std::deque<Impact> impacts;  ///< not yet handed over
  bool in_order = true;

  const Physics& physics() const { return experiment.gas().physics(); }
  const Engine& engine() const { return experiment.gas().engine(); }

  /// Goes toward `time` for a moment, so that Python can see to signals. Says whether it is there.
  bool advance(std::optional<double> time, bool keep_impacts, std::size_t enough_impacts) {
    using Clock = std::chrono::steady_clock;
    const auto due = Clock::now() + std::chrono::milliseconds(50);
    if (!keep_impacts) impacts.clear();
    in_order = false;
    std::mutex adding;
    const ImpactObserver keep = [&](std::span<const Impact> batch) {
      const double start = experiment.gas().start().time;
      const std::scoped_lock lock(adding);
      for (const Impact& impact : batch) impacts.emplace_back(impact).time += start;
    };
    const auto pause = [&] { return impacts.size() >= enough_impacts || Clock::now() >= due; };
    return computed(threads, [&] {
      const ImpactObserver observer = keep_impacts ? keep : ImpactObserver{};
      return time ? experiment.advance_to(*time, observer, pause)
                  : experiment.finish_stage(observer, pause);
    });
  }

  py::bytearray take_impacts(std::size_t most) {
    if (!std::exchange(in_order, true)) {
      std::ranges::sort(impacts, [](const Impact& a, const Impact& b) {
        return std::tie(a.time, a.depth, a.body[0]) < std::tie(b.time, b.depth, b.body[0]);
      });
    }
    const auto count = static_cast<std::ptrdiff_t>(std::min(most, impacts.size()));
    const std::vector<Impact> batch(impacts.begin(), impacts.begin() + count);
    impacts.erase(impacts.begin(), impacts.begin() + count);
    return {reinterpret_cast<const char*>(batch.data()), batch.size() * sizeof(Impact)};
  }

  void set_velocities(std::size_t species, const std::optional<py::buffer>& velocity,
                      const std::optional<py::buffer>& spin) {
    const Species& kind = physics().species.at(species);
    const std::size_t count = kind.count;
    const std::size_t first = physics().first_body(species);
    std::vector<Body> bodies = computed(threads, [&] { return engine().bodies(); });
    for (const auto& [rows, field] :
         {std::pair{&velocity, &Body::velocity}, std::pair{&spin, &Body::angular_velocity}}) {
      if (!rows->has_value()) continue;
      const Array array = from_python(rows->value());
      const std::vector<double>& given = array.as<double>();
      if (given.size() != 3 * count) {
        throw InputError("each body of the species needs three numbers");
      }
      const double* row = given.data();
      for (std::size_t k = 0; k < count; ++k, row += 3) {
        bodies[first + k].*field = {row[0], row[1], row[2]};
      }
    }
    const auto moves = [](const Body& body) { return body.velocity != Vec3{}; };
    if (kind.held() && std::ranges::any_of(std::span(bodies).subspan(first, count), moves)) {
      throw InputError(fmt::format("the bodies of {} are {}, so their velocity stays 0",
                                   excerpt(kind.name), kind.fixed ? "fixed" : "on an axle"));
    }
    const GilReleased released;
    on_threads(threads, [&] { experiment.engine().set_velocities(bodies); });
  }
};

std::unique_ptr<Gas> start_gas(Job& job, const ConfigSource& source, int threads) {
  return computed(threads, [&] {
    Diagnostics diagnostics(source.file.string());
    const Node root = read_document(source.contents(), source.overrides, diagnostics);
    Config config =
        read_config(root, source.file.parent_path(), Use::run, diagnostics, Ending::optional);
    const auto note = [&](const std::string& warning) { job.warn(warning); };
    std::ranges::for_each(config.warnings, note);
    require_resources({.memory = simulation_bytes(config.physics)}, ".");
    const InterruptibleStart interruptible([&] { return job.stopping(); });
    std::vector<Body> bodies = initial_bodies(config, note);
    return std::make_unique<Gas>(Gas{{std::move(config), root, std::move(bodies)}, threads});
  });
}

std::unique_ptr<Gas> restore_gas(const std::string& config_text, const std::string& tables,
                                 const std::map<std::string, py::buffer>& state, int threads) {
  NamedArrays saved;
  for (const auto& [path, array] : state) saved.arrays[path] = from_python(array);
  return computed(threads, [&] {
    return std::make_unique<Gas>(Gas{{config_text, tables, saved}, threads});
  });
}

}  // namespace

void bind_simulation(py::module_& module) {
  py::class_<Gas>(module, "Gas")
      .def("advance", &Gas::advance)
      .def("waiting_impacts", [](const Gas& gas) { return gas.impacts.size(); })
      .def("take_impacts", &Gas::take_impacts)
      .def("set_velocities", &Gas::set_velocities)
      .def("change",
           [](Gas& gas, const std::vector<std::string>& keys) {
             const GilReleased released;
             on_threads(gas.threads, [&] { gas.experiment.change(keys); });
           })
      .def("time", [](const Gas& gas) { return gas.experiment.time(); })
      .def("box",
           [](const Gas& gas) {
             const Physics now = gas.experiment.gas().present();
             const Vec3 size = now.box.size;
             return py::make_tuple(size.x, size.y, size.z, now.packing_fraction(), now.volume());
           })
      .def("walls",
           [](const Gas& gas) {
             std::map<std::size_t, std::string> names;
             for (const Boundary& wall : boundaries(gas.physics())) names[wall.index] = wall.name;
             return names;
           })
      .def("next_turn", [](const Gas& gas) { return gas.experiment.next_turn(); })
      .def("config_text", [](const Gas& gas) { return resolved_text(gas.experiment.config()); })
      .def("tables_text", [](const Gas& gas) { return gas.experiment.tables_text(); })
      .def("species",
           [](const Gas& gas) {
             py::dict counts;
             for (const Species& species : gas.physics().species) {
               counts[py::str(species.name)] = species.count;
             }
             return counts;
           })
      .def("counts",
           [](const Gas& gas) {
             const EventCounts counts = gas.experiment.gas().counts();
             return py::make_tuple(counts.impacts, counts.wall_impacts, counts.kicks);
           })
      .def("state_hash",
           [](const Gas& gas) {
             return computed(gas.threads, [&] { return gas.engine().state_hash(); });
           })
      .def("frame",
           [](const Gas& gas) {
             return arrays_dict(computed(gas.threads, [&] {
               NamedArrays frame = gas.experiment.gas().frame(gas.experiment.time());
               frame.arrays.merge(storage::scale_arrays(gas.physics()).arrays);
               return frame;
             }));
           })
      .def("save", [](const Gas& gas) {
        return arrays_dict(computed(gas.threads, [&] {
          NamedArrays saved;
          gas.experiment.save(saved);
          return saved;
        }));
      });
  module.attr("impact_fields") = impact_fields();
  module.def("start_gas", start_gas);
  module.def("restore_gas", restore_gas);
}

}  // namespace rotorgas::python

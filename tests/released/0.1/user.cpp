// Uses every public header of release 0.1 as a user might, in the current folder. Structs are
// filled by position where that compiled then, so a new field has to go last.

#include <atomic>
#include <cmath>
#include <cstdio>
#include <exception>

#include <rotorgas/collision/impulse_law.hpp>
#include <rotorgas/collision/rigid_body.hpp>
#include <rotorgas/collision/rigid_impact.hpp>
#include <rotorgas/engine/engine.hpp>
#include <rotorgas/model/body.hpp>
#include <rotorgas/model/errors.hpp>
#include <rotorgas/model/named_arrays.hpp>
#include <rotorgas/model/physics.hpp>
#include <rotorgas/model/vec3.hpp>
#include <rotorgas/run/ensemble.hpp>
#include <rotorgas/run/run.hpp>
#include <rotorgas/setup/config.hpp>
#include <rotorgas/setup/cost.hpp>
#include <rotorgas/setup/sweep.hpp>
#include <rotorgas/storage/stored_run.hpp>

namespace {

using namespace rotorgas;

constexpr const char* gas = R"(
    box.packing_fraction = 0.1
    species.rotor = {shape = "rotor", count = 30}
    run.time = 4
)";

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Action>
bool is_refused(const Action& action) {
  try {
    action();
  } catch (const InputError&) {
    return true;
  }
  return false;
}

void collide_two_bodies() {
  RigidBody a{1, Eigen::Matrix3d::Identity(), {1, 0, 0}, {-1, 0, 0}};
  RigidBody b{1, Eigen::Matrix3d::Identity(), {-1, 0, 0}, {1, 0, 0}};
  const Eigen::Vector3d impulse = collide(Law{LawKind::smooth, 0.5}, a, b, {0, 0, 0}, {1, 0, 0});
  expect(std::abs(impulse.x() - 1.5) < 1e-12, "the impulse of a head-on impact");
  collide_with_wall(Law{}, a, {2, 0, 0}, {-1, 0, 0});
  apply_impulse(a, a.position, {0.5, 0, 0});
  expect(a.kinetic_energy() < 1e-20, "a body that was stopped");
}

void build_a_gas_in_code() {
  Physics physics{Box{{10, 10, 10}, {true, true, false}},
                  {Species::sphere("ball", 1),
                   Species{"rod", Shape::rotor, 1, {0.5, 0.5}, {0.5, 0.5}, 1, true}},
                  Law{LawKind::rough, 0.9, 0, 0.5, 0.3},
                  {PairLaw{{0, 1}, Law{}}}};
  physics.walls[4] = Wall{Law{}, 1.5};
  physics.thermostat = Thermostat{1, 0.2};
  expect(physics.body_count() == 2 && physics.first_body(1) == 1 && physics.has_wall(4) &&
             physics.spin_freedom(1) == 2 && physics.hottest_bath() == 1.5 &&
             physics.law_between(1, 0).elastic() && physics.diameter() == 1,
         "the physics");
  const Species& rod = physics.species[1];
  expect(rod.ends() == 2 && rod.arm(0) == 0.5 && rod.reach() == 1 && rod.mass() == 1 &&
             std::abs(rod.inertia() - rod.axial_inertia() - 0.25) < 1e-15 && rod.volume() > 1,
         "a rotor's constants");

  const std::vector<Body> bodies{Body{{2, 5, 5}, {}, {1, 0, 0}},
                                 Body{{6, 5, 5}, {}, {}, {}, {1, 0, 0}}};
  expect(end_position(rod, bodies[1], 0) == Vec3{6.5, 5, 5}, "the place of an end");
  Engine engine(physics, bodies, Tuning{0.5, 1});
  std::atomic<std::int64_t> seen = 0;
  engine.advance_to(200, [&](std::span<const Impact> impacts) {
    for (const Impact& impact : impacts) {
      seen += impact.kind == Impact::Kind::wall && face_names[impact.face][0] == 'z' ? 1 : 0;
    }
  });
  expect(seen > 0 && seen == engine.counts().wall_impacts, "the observer");
  NamedArrays saved;
  engine.save(saved);
  Engine twin(physics, saved);
  expect(twin.state_hash() == engine.state_hash() && twin.bodies() == engine.bodies(), "a restart");
  expect(Engine::memory_estimate(physics) > 0 && !saved.arrays.empty(), "the estimate of memory");
  [[maybe_unused]] Engine::Core& core = engine.core();
}

void run_and_read() {
  const Config config = parse_config(gas, "config", {"seed=3"});
  const Config other = parse_stored_config(resolved_text(parse_config(gas)));
  const std::vector<Difference> found = differences(config, other);
  const auto& [key, first, second, physical] = found.at(0);
  expect(key == "seed" && first == "3" && second == "0" && physical, "a difference");
  expect(is_refused([] { load_config("absent.toml"); }), "a missing config");

  const Cost cost = estimate_cost(config);
  require_room(cost, ".");
  expect(cost.memory < usable_memory() && bytes_text(1500) == "1.5 kB", "the cost");

  double reached = 0;
  const RunOptions options{
      IfExists::refuse, {}, [&](const RunProgress& now) { reached = now.time; }};
  expect(run(config, "gas.h5md", options) == RunStatus::finished && reached == 4, "a run");
  expect(is_refused([&] { run(config, "gas.h5md"); }), "an output that exists");
  copy_run("gas.h5md", "copy.h5md");

  Engine engine(config.physics, initial_bodies(config), config.tuning);
  engine.advance_to(config.time);
  const StoredRun stored("copy.h5md");
  expect(stored.finished() && stored.species_names().at(0) == "rotor" && format_version >= 1 &&
             std::stoull(stored.state_hash(), nullptr, 16) == engine.state_hash() &&
             stored.read_frame(stored.frame_count() - 1).size() == 30 &&
             stored.read("series/time").as<double>().back() == 4 &&
             stored.shape("results/pressure").at(0) == 2,
         "the stored run");
}

void run_an_ensemble() {
  const Sweep sweep =
      Sweep::parse(gas, "config", {"ensemble.replicas=2", "sweep.impact.restitution=[0.9, 1.0]"});
  const SweepPoint& point = sweep.points().at(0);
  expect(sweep.declared() && std::get<double>(point.parameters.at(0).value) == 0.9 &&
             point.stream(0) != point.stream(1) &&
             !sweep.foreign_physics(point.config, point.parameters),
         "the sweep");
  plan_ensemble(sweep, "study");
  expect(run_ensemble(sweep, "study", {Shard{0, 2}}).finished == 2 && !has_ended("study"),
         "one shard");
  expect(run_ensemble(sweep, "study").reused == 2 && merge_ensemble("study").finished == 4,
         "the ensemble");
  std::printf("%s\n", point.id.c_str());
}

}  // namespace

int main() try {
  collide_two_bodies();
  build_a_gas_in_code();
  run_and_read();
  run_an_ensemble();
} catch (const std::exception& error) {
  std::fprintf(stderr, "wrong: %s\n", error.what());
  return 1;
}

// Uses each header that the manual shows for what it says, and no other, in the current folder. It
// builds against release 0.2 as well, and must go on doing so unchanged.

#include <cmath>
#include <cstdio>
#include <exception>

#include <rotorgas/analysis/check.hpp>
#include <rotorgas/analysis/summary.hpp>
#include <rotorgas/analysis/throughput.hpp>
#include <rotorgas/collision/rigid_impact.hpp>
#include <rotorgas/config/config.hpp>
#include <rotorgas/engine/engine.hpp>
#include <rotorgas/ensemble/ensemble.hpp>
#include <rotorgas/ensemble/replicas.hpp>
#include <rotorgas/ensemble/results.hpp>
#include <rotorgas/export/export.hpp>
#include <rotorgas/impact/cases.hpp>
#include <rotorgas/model/body.hpp>
#include <rotorgas/model/physics.hpp>
#include <rotorgas/model/remedies.hpp>
#include <rotorgas/report/page.hpp>
#include <rotorgas/run/run.hpp>
#include <rotorgas/start/start.hpp>
#include <rotorgas/storage/stored_run.hpp>

namespace {

using namespace rotorgas;

constexpr const char* gas = R"(
    box = {packing_fraction = 0.1, boundary = "periodic"}
    species.rotor = {shape = "rotor", count = 40}
    run.time = 4
)";

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

bool has(const std::string& text, const char* part) { return text.find(part) != text.npos; }

void solve_one_impact() {
  RigidBody ball{.mass = 1,
                 .inertia = 0.1 * Eigen::Matrix3d::Identity(),
                 .position = {0, 0, 0.5},
                 .velocity = {2, 0, -1}};
  const Law law{.kind = LawKind::rough, .restitution = 0.9};
  const Eigen::Vector3d impulse = collide_with_wall(law, ball, {0, 0, 0}, {0, 0, 1});
  expect(std::abs(impulse.z() - 1.9) < 1e-12, "the impulse of a wall");
  try {
    solve_json_cases("{}");
    expect(false, "a case without bodies");
  } catch (const InputError&) {
  }
}

void build_a_gas_in_code(bool flat) {
  Physics physics;
  physics.box = {.size = {12, 12, 12}, .periodic = {true, false, true}};
  physics.species = {Species::sphere("ball", 1), Species::rotor("rotor", 1),
                     Species::capsule("rod", 1),
                     Species::cluster("bent", 1, {{{0, 0, 0}}, {{0.6, 0, 0}}, {{0, 0.6, 0}}})};
  physics.pair_laws = {{{0, 1}, {.kind = LawKind::rough}}};
  physics.walls[2].law.restitution = 1;
  if (flat) physics.flatten();
  std::vector<Body> bodies;
  for (const double x : {1.5, 4.5, 7.5, 10.5}) {
    bodies.push_back(
        {.position = {x, x, flat ? 0 : 6.0}, .velocity = {x / 9, 1, 0}, .axis = {1, 0, 0}});
  }
  set_orientation(physics.species[3], bodies[3], {1, 0, 0, 0});
  expect(end_position(physics.species[1], bodies[1], 0).x == 5, "the place of an end");

  Engine engine(physics, bodies);
  const auto energy = [&] {
    double sum = 0;
    for (const Body& body : engine.bodies()) {
      const Species& kind = physics.species[body.species];
      sum += translational_energy(kind, body) + rotational_energy(kind, body);
    }
    return sum;
  };
  const double before = energy();
  engine.advance_to(300);
  expect(engine.counts().impacts > 0 && std::abs(energy() / before - 1) < 1e-9, "the energy");
  engine.set_velocities(std::vector<Body>(4));
  expect(energy() == 0, "new velocities");
}

void run_and_read() {
  const Config config = parse_config(gas, "config", {"seed=3"});
  expect(check_config_text(gas).cost.impacts > 0, "the cost");
  expect(run(config, "gas.h5md") == RunStatus::finished, "a run");
  try {
    run(config, "gas.h5md");
    expect(false, "an output that exists");
  } catch (const Advice& advice) {
    expect(advice.remedies().at(0) == Remedy::replace, "its remedy");
  }

  Engine engine(config.physics, initial_bodies(config));
  engine.advance_to(config.time);
  const StoredRun stored("gas.h5md");
  expect(stored.read_frame(stored.frame_count() - 1) == engine.bodies(), "the stored run");
  const Summary summary = summarize(stored);
  expect(summary.counts == engine.counts() && has(summary_text(summary), "temperature") &&
             has(summary_json(summary), "temperature") && has(summary_csv(summary), "temperature"),
         "its summary");
  expect(export_run(stored, "gas.xyz").particles == 80, "an export");
  expect(has(page_html("gas.h5md"), "</html>"), "the page");
  expect(has(throughput_text(measure_throughput({{"small", config}}, 0.2)), "small"), "a timing");
}

void run_an_ensemble() {
  const Sweep sweep = Sweep::parse(
      gas, "config", {"ensemble={replicas=2, run_files=1}", "sweep.impact.restitution=[0.9, 1.0]"});
  expect(run_ensemble(sweep, "study").finished == 4 && merge_ensemble("study").failed == 0,
         "an ensemble");
  expect(has(ensemble_csv(summarize_ensemble("study")), "impact.restitution"), "its table");
  for_each_point("study", [](const PointResults& point) {
    expect(point.arrays.at("series/time").as<double>().back() == 4, "its series");
    std::puts(point.id.c_str());
    const std::string copy = point.id + ".h5md";
    expect(StoredReplicas("study").copy(point.id, 1, copy) && StoredRun(copy).time() == 4,
           "a packed replica");
  });
}

}  // namespace

int main() try {
  solve_one_impact();
  build_a_gas_in_code(false);
  build_a_gas_in_code(true);
  run_and_read();
  run_an_ensemble();
} catch (const std::exception& error) {
  std::fprintf(stderr, "wrong: %s\n", error.what());
  return 1;
}

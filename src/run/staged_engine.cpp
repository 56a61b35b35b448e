#include "run/staged_engine.hpp"

#include <utility>

#include "model/heat.hpp"
#include "storage/frames.hpp"

namespace rotorgas {
namespace {

constexpr const char* earlier_counts_path = "engine/earlier_counts";

/// An ensemble gives each replica its stream in the config's own gas alone.
Physics with_streams_of(Physics physics, const Physics& other) {
  physics.seed = other.seed;
  physics.stream = other.stream;
  return physics;
}

Physics planned_gas(const Config& config, std::size_t stage) {
  if (config.stages.empty()) return config.physics;
  if (stage >= config.stages.size())
    throw InputError("the stored stage is not one of the config's");
  return with_streams_of(config.stages[stage].physics, config.physics);
}

Engine engine_of(const Physics& physics, std::optional<double> temperature,
                 std::vector<Body> bodies, const Tuning& tuning) {
  if (temperature) scale_to_temperature(physics, *temperature, bodies);
  return {physics, bodies, tuning};
}

}  // namespace

StagedEngine::StagedEngine(const Config& config, std::vector<Body> bodies)
    : tuning_(config.tuning),
      has_stages_(!config.stages.empty()),
      start_(first_start(config)),
      planned_(planned_gas(config, 0)),
      physics_(stage_physics(planned_, start_)),
      engine_(engine_of(physics_, has_stages_ ? config.stages[0].temperature : std::nullopt,
                        std::move(bodies), tuning_)) {}

StagedEngine::StagedEngine(const Config& config, const NamedArrays& saved, std::size_t first)
    : tuning_(config.tuning),
      has_stages_(!config.stages.empty()),
      start_(has_stages_ ? StageStart::from(saved.at(saved_stage_path).as<double>())
                         : StageStart::of(config.physics)),
      planned_(planned_gas(config, start_.number - first)),
      physics_(stage_physics(planned_, start_)),
      engine_(physics_, saved, tuning_) {
  if (!has_stages_) return;
  const auto& counts = saved.get<std::int64_t>(earlier_counts_path, 3);
  earlier_ = {counts[0], counts[1], counts[2]};
}

void StagedEngine::begin(const Stage& stage) {
  std::vector<Body> bodies = engine_.bodies();
  Physics planned = with_streams_of(stage.physics, planned_);
  const StageStart start =
      hand_over(physics_, planned_, start_, engine_.time(), present().box.size, planned, bodies);
  Physics physics = stage_physics(planned, start);
  const EventCounts so_far = counts();
  engine_.release_memory();
  engine_ = engine_of(physics, stage.temperature, std::move(bodies), tuning_);
  has_stages_ = true;
  start_ = start;
  planned_ = std::move(planned);
  physics_ = std::move(physics);
  earlier_ = so_far;
}

Physics StagedEngine::present() const {
  Physics now = physics_;
  if (const auto box = engine_.box_state()) now.box.size = box->size;
  return now;
}

EventCounts StagedEngine::counts() const {
  const EventCounts own = engine_.counts();
  return {earlier_.impacts + own.impacts, earlier_.wall_impacts + own.wall_impacts,
          earlier_.kicks + own.kicks};
}

NamedArrays StagedEngine::frame(double label) const {
  return storage::capture_frame(physics_, engine_.time(), engine_, has_stages_ ? &start_ : nullptr,
                                label);
}

void StagedEngine::save(NamedArrays& saved) const {
  engine_.save(saved);
  if (!has_stages_) return;
  saved.put(saved_stage_path, start_.numbers(), {}, stage_start_description);
  saved.put(earlier_counts_path,
            std::vector{earlier_.impacts, earlier_.wall_impacts, earlier_.kicks}, {},
            "Impacts between bodies, impacts on walls, and kicks, of the stages before");
}

}  // namespace rotorgas

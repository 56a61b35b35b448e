#include "observe/observables.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "model/drives/drive.hpp"
#include "observe/observable.hpp"
#include "observe/register.hpp"
#include "observe/run_outputs.hpp"

namespace rotorgas {
namespace {

/// A gas with its velocities taken against the imposed flow, as Impact has them too. This is
/// all that observables see.
class OwnMotion final : public BodySource {
 public:
  OwnMotion(const Physics& physics, const BodySource& gas)
      : flow_(imposed_flow(physics)), gas_(gas) {}

  std::size_t body_count() const override { return gas_.body_count(); }
  std::optional<BoxState> box_state() const override { return gas_.box_state(); }
  BoxEnergy box_energy() const override { return gas_.box_energy(); }

  void visit(const Visitor& visitor) const override {
    if (!flow_) return gas_.visit(visitor);
    gas_.visit([&](std::span<const Body> bodies) {
      std::array<Body, 64> batch;
      for (std::size_t first = 0; first < bodies.size(); first += batch.size()) {
        const std::size_t count = std::min(batch.size(), bodies.size() - first);
        for (std::size_t k = 0; k < count; ++k) {
          batch[k] = bodies[first + k];
          batch[k].velocity -= flow_(batch[k].position);
        }
        visitor({batch.data(), count});
      }
    });
  }

 private:
  std::function<Vec3(Vec3)> flow_;
  const BodySource& gas_;
};

void require_declared(const NamedArrays& arrays) {
  for (const auto& entry : arrays.arrays) declared_output(entry.first);
}

}  // namespace

std::span<const Body> Stop::bodies() {
  if (!copy.empty()) return copy;
  release_memory();
  std::vector<std::size_t> held_before{0};
  for (const Species& kind : physics.species)
    held_before.push_back(held_before.back() + (kind.held() ? kind.count : 0));
  copy.resize(gas.body_count() - held_before.back());
  gas.visit([&](std::span<const Body> batch) {
    for (const Body& body : batch) {
      if (!physics.species[body.species].held()) copy[body.id - held_before[body.species]] = body;
    }
  });
  return copy;
}

struct Observables::Parts {
  explicit Parts(const Config& config) : context(config) {}

  void make_all() {
    for (const ObservableKind& kind : observable_kinds()) {
      if (kind.make == nullptr || !kind.is_on(context.observe) || !outputs.wants(kind)) continue;
      if (auto made = kind.make(context)) {
        all.push_back(std::move(made));
        outputs.add(kind);
      }
    }
  }

  void serialize_all(Archive& archive, const Blocks& closed = {}) {
    archive.value("samples", samples);
    archive.value("sample_time", sample_time);
    std::vector<std::int64_t> counts{begun ? 1 : 0, events, flights, block_events};
    archive.fixed("event_counts", counts);
    begun = counts[0] != 0;
    events = counts[1];
    flights = counts[2];
    block_events = counts[3];
    for (const auto& observable : all) observable->serialize(archive);
    context.blocks.serialize(archive, closed);
  }

  void show(std::span<const Body> bodies) const {
    for (Observable* observable : present) observable->look(bodies);
  }

  NamedArrays attend(Stop& when) {
    when.is_first = !std::exchange(begun, true);
    when.interval = when.time - sample_time;
    when.index = samples;
    context.events = events;
    context.is_sample = when.is_sample;
    context.follow(when.time, when.gas);
    present.clear();
    for (const auto& observable : all) {
      if (observable->attends(when)) present.push_back(observable.get());
    }
    when.gas.visit([&](std::span<const Body> bodies) {
      if (!has_fixed_bodies) return show(bodies);
      const auto is_fixed = [&](const Body& body) {
        return context.physics.species[body.species].fixed;
      };
      for (auto end = bodies.begin(); end != bodies.end();) {
        const auto begin = std::find_if_not(end, bodies.end(), is_fixed);
        end = std::find_if(begin, bodies.end(), is_fixed);
        if (begin != end) show({begin, end});
      }
    });
    NamedArrays rows;
    for (Observable* observable : present) observable->stop(when, rows);
    if (when.weight.looks() && context.learns_flow()) context.learn_flow(when.bodies());
    if (when.ends_block) {
      event_sums.add_growth(
          std::array{when.time, static_cast<double>(events), static_cast<double>(flights)});
    }
    if (samples == 0) require_declared(rows);
    outputs.filter(rows);
    return rows;
  }

  RunContext context;
  BlockSums& event_sums = context.blocks.table(events_table, EventColumn::count);
  bool has_fixed_bodies = context.physics.has_fixed_bodies();
  RunOutputs outputs;
  std::vector<std::unique_ptr<Observable>> all;
  std::vector<Observable*> present;  ///< at the stop in hand
  bool begun = false;
  std::atomic<std::int64_t> events = 0;
  std::atomic<std::int64_t> flights = 0;
  std::int64_t block_events = 0;  ///< `events` as the open block began
  std::int64_t samples = 0;
  double sample_time = 0;
};

Observables::Observables(const Config& config, const BodySource& start)
    : parts_(std::make_unique<Parts>(config)) {
  parts_->context.survey(OwnMotion(config.physics, start));
  parts_->make_all();
}

Observables::Observables(const Config& config, const NamedArrays& saved, const Blocks& closed,
                         Archive::MayLack may_lack)
    : parts_(std::make_unique<Parts>(config)) {
  Archive archive = Archive::restoring(saved, may_lack);
  parts_->outputs = RunOutputs(saved);
  parts_->context.serialize(archive);
  parts_->make_all();
  parts_->serialize_all(archive, closed);
}

Observables::~Observables() = default;

void Observables::accept(std::span<const Impact> impacts) {
  if (impacts.empty()) return;
  parts_->events += std::ssize(impacts);
  parts_->flights +=
      std::ssize(impacts) + std::ranges::count(impacts, Impact::Kind::bodies, &Impact::kind);
  for (const auto& observable : parts_->all) observable->accept(impacts);
}

double Observables::next_stop() const {
  if (!parts_->begun) return 0;
  const BlockSchedule& schedule = parts_->context.blocks.schedule;
  double next = std::min(schedule.next_look(), schedule.next_edge());
  for (const auto& observable : parts_->all) next = std::min(next, observable->next_stop());
  return next;
}

NamedArrays Observables::stop(const BodySource& gas, const Release& release_memory) {
  Parts& parts = *parts_;
  BlockSchedule& schedule = parts.context.blocks.schedule;
  const OwnMotion own(parts.context.physics, gas);
  Stop when{.gas = own,
            .physics = parts.context.physics,
            .release_memory = release_memory,
            .time = next_stop()};
  if (when.time >= schedule.next_look()) when.weight = schedule.take_look();
  when.ends_block = when.time >= schedule.next_edge() && when.time < schedule.next_look();
  if (when.ends_block) when.block_clock = schedule.open_clock(when.time);
  NamedArrays rows = parts.attend(when);
  if (when.ends_block) {
    const std::int64_t before = std::exchange(parts.block_events, parts.events);
    parts.context.blocks.close_block(static_cast<double>(parts.block_events - before));
  }
  return rows;
}

bool Observables::is_at_stage(double time) const {
  const BlockSchedule& schedule = parts_->context.blocks.schedule;
  return time == schedule.times().back() && schedule.is_stage();
}

NamedArrays Observables::sample(double time, const BodySource& gas, bool last,
                                const Release& release_memory) {
  Parts& parts = *parts_;
  BlockStore& blocks = parts.context.blocks;
  const OwnMotion own(parts.context.physics, gas);
  Stop when{.gas = own,
            .physics = parts.context.physics,
            .release_memory = release_memory,
            .time = time,
            .is_sample = true,
            .last = last};
  if (last) {
    blocks.begin_closing();
    when.weight = blocks.schedule.last_look(time);
    when.ends_block = when.weight.looks();
    if (when.ends_block) when.block_clock = blocks.schedule.open_clock(time);
  }
  NamedArrays rows = parts.attend(when);
  if (last) blocks.schedule.close_at(time);
  rows.put(sample_times_path, std::vector{time}, {}, "The time of each sample");
  parts.sample_time = time;
  ++parts.samples;
  return rows;
}

NamedArrays Observables::drain() {
  NamedArrays rows;
  for (const auto& observable : parts_->all) observable->drain(rows);
  parts_->outputs.filter(rows);
  return rows;
}

bool Observables::wants_drain() const {
  return std::ranges::any_of(parts_->all, &Observable::wants_drain);
}

NamedArrays Observables::totals() const {
  NamedArrays arrays;
  for (const auto& observable : parts_->all) observable->totals(arrays);
  require_declared(arrays);
  parts_->outputs.filter(arrays);
  parts_->context.blocks.put(arrays);
  return arrays;
}

void Observables::save(NamedArrays& saved) const {
  Archive archive = Archive::saving(saved);
  parts_->outputs.save(saved);
  parts_->context.serialize(archive);
  parts_->serialize_all(archive);
}

}  // namespace rotorgas

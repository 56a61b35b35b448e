#include "observe/observables.hpp"

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/own_motion.hpp"
#include "observe/register.hpp"
#include "observe/run_outputs.hpp"

namespace rotorgas {
namespace {

void require_declared(const NamedArrays& arrays) {
  for (const auto& entry : arrays.arrays) declared_output(entry.first);
}

}  // namespace

struct Observables::Parts {
  explicit Parts(const Config& config) : context(config), end(config.time) {}

  void make_all() {
    for (const ObservableKind& kind : observable_kinds()) {
      if (kind.make == nullptr || !kind.is_on(context.observe) || !outputs.wants(kind)) continue;
      if (auto made = kind.make(context)) {
        all.push_back(std::move(made));
        outputs.add(kind);
      }
    }
  }

  void serialize_all(Archive& archive) {
    archive.value("samples", samples);
    archive.value("sample_time", sample_time);
    for (const auto& observable : all) observable->serialize(archive);
  }

  RunContext context;
  double end;
  RunOutputs outputs;
  std::vector<std::unique_ptr<Observable>> all;
  std::int64_t samples = 0;
  double sample_time = 0;
};

Observables::Observables(const Config& config, const BodySource& start)
    : parts_(std::make_unique<Parts>(config)) {
  parts_->context.survey(OwnMotion(config.physics.box, start));
  parts_->make_all();
}

Observables::Observables(const Config& config, const NamedArrays& saved)
    : parts_(std::make_unique<Parts>(config)) {
  Archive archive = Archive::restoring(saved);
  parts_->outputs = RunOutputs(saved);
  parts_->context.serialize(archive);
  parts_->make_all();
  parts_->serialize_all(archive);
}

Observables::~Observables() = default;

void Observables::accept(std::span<const Impact> impacts) {
  if (impacts.empty()) return;
  for (const auto& observable : parts_->all) observable->accept(impacts);
}

NamedArrays Observables::sample(double time, const BodySource& gas,
                                const std::function<void()>& release_memory) {
  Parts& parts = *parts_;
  const OwnMotion own(parts.context.physics.box, gas);
  parts.context.follow(time, own);
  own.visit([&](std::span<const Body> bodies) {
    for (const auto& observable : parts.all) observable->look(bodies);
  });

  const double grid_time = static_cast<double>(parts.samples) * parts.context.sample_interval;
  SampleTime when{.gas = own,
                  .release_memory = release_memory,
                  .time = time,
                  .interval = time - parts.sample_time,
                  .index = parts.samples,
                  .on_grid = std::abs(time - grid_time) <= 1e-9 * time,
                  .averaged = is_averaged(time, parts.context.equilibration),
                  .last = time >= parts.end * (1 - 1e-9)};
  NamedArrays rows;
  rows.put(sample_times_path, std::vector{time}, {}, "The time of each sample");
  for (const auto& observable : parts.all) observable->sample(when, rows);
  if (parts.samples == 0) require_declared(rows);
  parts.outputs.filter(rows);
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
  return arrays;
}

void Observables::save(NamedArrays& saved) const {
  Archive archive = Archive::saving(saved);
  parts_->outputs.save(saved);
  parts_->context.serialize(archive);
  parts_->serialize_all(archive);
}

}  // namespace rotorgas

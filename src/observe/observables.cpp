#include "observe/observables.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/stored_name.hpp"
#include "observe/observable.hpp"

namespace rotorgas {
namespace {

auto registered_kinds() {
#define ROTORGAS_LIST(name) observe_##name(),
  return std::array{ROTORGAS_OBSERVABLES(ROTORGAS_LIST)};
#undef ROTORGAS_LIST
}

}  // namespace

struct Observables::Parts {
  explicit Parts(const Config& config) : setting(config), end(config.time) {}

  void make_all() {
    for (const ObservableKind& kind : registered_kinds()) {
      if (auto made = kind.make ? kind.make(setting) : nullptr) all.push_back(std::move(made));
    }
  }

  void keep_all(Archive& archive) {
    archive.value("samples", samples);
    archive.value("sample_time", sample_time);
    for (const auto& observable : all) observable->keep(archive);
  }

  Setting setting;
  double end;
  std::vector<std::unique_ptr<Observable>> all;
  std::int64_t samples = 0;
  double sample_time = 0;
};

Observables::Observables(const Config& config, const BodySource& start)
    : parts_(std::make_unique<Parts>(config)) {
  parts_->setting.survey(start);
  parts_->make_all();
}

Observables::Observables(const Config& config, const NamedArrays& saved)
    : parts_(std::make_unique<Parts>(config)) {
  Archive archive = Archive::restoring(saved);
  parts_->setting.keep(archive);
  parts_->make_all();
  parts_->keep_all(archive);
}

Observables::~Observables() = default;

void Observables::accept(std::span<const Impact> impacts) {
  if (impacts.empty()) return;
  for (const auto& observable : parts_->all) observable->accept(impacts);
}

NamedArrays Observables::sample(double time, const BodySource& gas,
                                const std::function<void()>& make_room) {
  Parts& parts = *parts_;
  gas.visit([&](std::span<const Body> bodies) {
    for (const auto& observable : parts.all) observable->look(bodies);
  });

  const double grid_time = static_cast<double>(parts.samples) * parts.setting.sample_interval;
  Moment moment{.gas = gas,
                .make_room = make_room,
                .time = time,
                .interval = time - parts.sample_time,
                .index = parts.samples,
                .on_grid = std::abs(time - grid_time) <= 1e-9 * time,
                .averaged = is_averaged(time, parts.setting.equilibration),
                .last = time >= parts.end * (1 - 1e-9)};
  NamedArrays rows;
  rows.put("series/time", std::vector{time}, {}, "The time of each sample");
  for (const auto& observable : parts.all) observable->sample(moment, rows);
  parts.sample_time = time;
  ++parts.samples;
  return rows;
}

NamedArrays Observables::drain() {
  NamedArrays rows;
  for (const auto& observable : parts_->all) observable->drain(rows);
  return rows;
}

bool Observables::wants_drain() const {
  return std::ranges::any_of(parts_->all, &Observable::wants_drain);
}

NamedArrays Observables::totals() const {
  NamedArrays arrays;
  for (const auto& observable : parts_->all) observable->totals(arrays);
  return arrays;
}

void Observables::save(NamedArrays& saved) const {
  Archive archive = Archive::saving(saved);
  parts_->setting.keep(archive);
  parts_->keep_all(archive);
}

std::string species_path(const Species& species, std::string_view quantity) {
  return "species/" + stored_name(species.name) + "/" + std::string(quantity);
}

Estimates estimate_averages(const Config& config, const ArraySource& stored) {
  const StoredSeries series(config, stored);
  Estimates estimates;
  for (const ObservableKind& kind : registered_kinds()) {
    if (kind.estimate) kind.estimate(series, estimates);
  }
  return estimates;
}

NamedArrays result_arrays(const Estimates& estimates) {
  NamedArrays results;
  for (const auto& [path, estimate] : estimates) {
    std::string description = "The mean of " + path + ", and its standard error";
    if (!estimate.warning.empty()) description += ". Warning: " + estimate.warning;
    results.put("results/" + path, std::vector{estimate.mean, estimate.error}, {}, description);
  }
  return results;
}

NamedArrays estimate_results(const Config& config, const ArraySource& stored) {
  return result_arrays(estimate_averages(config, stored));
}

}  // namespace rotorgas

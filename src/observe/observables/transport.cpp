// The viscosities, the thermal conductivity and the relaxation of rotation, from the fluctuations
// of a gas in equilibrium. docs/transport.md gives the method, and ../transport/ its parts.

#include "observe/observable.hpp"
#include "observe/predictions.hpp"
#include "observe/transport/estimates.hpp"
#include "observe/transport/helfand.hpp"

namespace rotorgas {
namespace {

class Transport final : public Observable {
 public:
  explicit Transport(const RunContext& context)
      : context_(context), currents_(context), moments_(context) {}

  void accept(std::span<const Impact> impacts) override { currents_.accept(impacts); }

  void look(std::span<const Body> bodies) override {
    if (sampled_ == 0) currents_.look(bodies);
  }

  void sample(SampleTime& when, NamedArrays& /*rows*/) override {
    if (sampled_ == 0 && when.time == 0) currents_.begin();
    sampled_ = 1;
    settle(when.time);
  }

  bool wants_drain() const override { return currents_.waiting_steps() > 1024; }
  void drain(NamedArrays& /*rows*/) override { settle(currents_.latest()); }
  void totals(NamedArrays& arrays) const override { moments_.put_curves(currents_, arrays); }

  void serialize(Archive& archive) override {
    settle(currents_.latest());
    archive.value("transport_sampled", sampled_);
    currents_.serialize(archive);
    moments_.serialize(archive);
  }

 private:
  void settle(double time) {
    currents_.settle(time, [&](std::int64_t steps, std::span<const double> state) {
      const double now = static_cast<double>(steps) * currents_.step();
      if (is_averaged(now, context_.equilibration)) moments_.add(state);
    });
  }

  const RunContext& context_;
  Currents currents_;
  HelfandMoments moments_;
  std::int64_t sampled_ = 0;
};

std::unique_ptr<Observable> make_transport(const RunContext& context) {
  return transport_obstacle(context.physics).empty() ? construct<Transport>(context) : nullptr;
}

void predict_transport(const Predictions& theory) {
  if (!theory.in_equilibrium()) return;
  for (std::size_t s = 0; s < theory.physics.species.size(); ++s) {
    theory.set(s, "collision_number", theory.fluid.collision_number());
  }
  const auto known = theory.fluid.transport(theory.temperature);
  if (!known) return;
  const auto set = [&](const char* path, double value) {
    theory.set(path, Prediction{value, known->source});
  };
  set("shear_viscosity", known->shear_viscosity);
  set("bulk_viscosity", known->bulk_viscosity);
  set("thermal_conductivity", known->thermal_conductivity);
  set("eucken_factor", known->eucken_factor);
  set("prandtl_number", known->prandtl_number);
}

std::string transport_note(const Config& config, const Estimates& estimates) {
  const std::string opening = "Viscosity and conductivity from fluctuations need ";
  if (const std::string obstacle = transport_obstacle(config.physics); !obstacle.empty()) {
    return opening + obstacle + ".";
  }
  if (config.initial.planar) return opening + "a gas that moves in all three dimensions.";
  if (!estimates.contains("shear_viscosity")) {
    return opening + "a gas that moves, for many mean free times after run.equilibration.";
  }
  if (!is_mixture(config.physics)) return {};
  return "A mixture gets no thermal conductivity: its heat current includes the enthalpy that "
         "diffusion carries, which is not taken out.";
}

}  // namespace

ObservableKind observe_transport() {
  ObservableKind kind{.key = transport_key,
                      .make = make_transport,
                      .outputs = {{transport_lags_path, Combine::copy},
                                  {transport_steps_path, Combine::sum, "lag_time"},
                                  {spin_correlation_path, Combine::mean, "lag_time"},
                                  {starting_gap_path}},
                      .estimators = {estimate_decay_numbers, estimate_transport},
                      .quantities = {{.pattern = "eucken_factor", .rank = 64, .heading = "Eucken"},
                                     {.pattern = "prandtl_number", .rank = 65},
                                     {.pattern = "species/{species}/collision_number",
                                      .headline = true,
                                      .heading = "Z_rot"}},
                      .theory = predict_transport,
                      .note = transport_note,
                      .plot = plot_transport};
  int rank = 60;
  for (const Coefficient& coefficient : transport_coefficients) {
    kind.outputs.push_back({coefficient.slope_path(), Combine::mean, "lag_time"});
    kind.outputs.push_back({coefficient.moment_path(), Combine::mean, "lag_time"});
    kind.quantities.push_back({.pattern = coefficient.name,
                               .rank = ++rank,
                               .headline = true,
                               .heading = coefficient.heading});
  }
  return kind;
}

}  // namespace rotorgas

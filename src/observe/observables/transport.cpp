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
      : context_(context), currents_(context), moments_(context, currents_) {}

  void accept(std::span<const Impact> impacts) override { currents_.accept(impacts); }

  bool attends(const Stop& when) const override {
    return when.is_first || (when.ends_block && !when.last);
  }

  void look(std::span<const Body> bodies) override {
    if (context_.time == 0) currents_.look(bodies);
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    if (when.is_first) currents_.begin();
    settle(when.time);
  }

  bool wants_drain() const override { return currents_.waiting_steps() > 1024; }
  void drain(NamedArrays& /*rows*/) override { settle(currents_.latest()); }

  void serialize(Archive& archive) override {
    settle(currents_.latest());
    currents_.serialize(archive);
    moments_.serialize(archive);
  }

 private:
  void settle(double time) {
    currents_.settle(time, [&](std::int64_t steps, std::span<const double> state) {
      moments_.add(steps, state);
    });
  }

  const RunContext& context_;
  Currents currents_;
  HelfandMoments moments_;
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
    return opening + "a gas that moves.";
  }
  if (config.physics.body_count() < 64) {
    return "With under 64 bodies, viscosity and conductivity may be several percent from those of "
           "a large gas.";
  }
  if (!is_mixture(config.physics)) return {};
  return std::string(config.physics.has_sizes() ? "A gas of many sizes" : "A mixture") +
         " gets no thermal conductivity: its heat current includes the enthalpy that "
         "diffusion carries, which is not taken out.";
}

}  // namespace

ObservableKind observe_transport() {
  ObservableKind kind{.key = transport_key,
                      .make = make_transport,
                      .outputs = {{transport_lags_path, Combine::none},
                                  {transport_steps_path, Combine::none},
                                  {spin_correlation_path, Combine::none},
                                  {fit_lags_path, Combine::none}},
                      .tables = {&helfand_table},
                      .fits = fit_transport,
                      .curves = put_transport_curves,
                      .quantities = {{.pattern = "eucken_factor",
                                      .rank = 64,
                                      .heading = "Eucken",
                                      .obstacle = transport_obstacle,
                                      .noise = 6},
                                     {.pattern = "prandtl_number",
                                      .rank = 65,
                                      .obstacle = transport_obstacle,
                                      .noise = 6},
                                     {.pattern = "species/{species}/collision_number",
                                      .headline = true,
                                      .heading = "Z_rot",
                                      .noise = 2.5}},
                      .theory = predict_transport,
                      .note = transport_note,
                      .plot = plot_transport,
                      .cost = [](const Config&) { return ObserveCost{.bytes_of_sums = 1e5}; }};
  int rank = 60;
  for (const Coefficient& coefficient : transport_coefficients) {
    kind.outputs.push_back({coefficient.slope_path(), Combine::none});
    kind.outputs.push_back({coefficient.moment_path(), Combine::none});
    kind.quantities.push_back({.pattern = coefficient.name,
                               .rank = ++rank,
                               .headline = true,
                               .heading = coefficient.heading,
                               .obstacle = transport_obstacle,
                               .noise = 7 / std::sqrt(coefficient.components)});
  }
  return kind;
}

}  // namespace rotorgas

#include "rotorgas/analysis/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/limits.hpp"
#include "config/reading.hpp"
#include "config/target.hpp"
#include "cost/resources.hpp"
#include "ensemble/point_cost.hpp"
#include "ensemble/stages.hpp"
#include "input/text.hpp"
#include "model/container_name.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"

namespace rotorgas {
namespace {

std::string core_time_text(double seconds) {
  if (seconds < 1) return "under a second";
  if (seconds < 100) return fmt::format("about {:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("about {:.0f} min", seconds / 60);
  if (seconds < 200000) return fmt::format("about {:.0f} h", seconds / 3600);
  return fmt::format("about {:.3g} days", seconds / 86400);
}

std::string cost_comments(const Cost& cost) {
  const std::string doubt = cost.doubt.empty() ? "" : ", but it cannot tell: " + cost.doubt;
  return fmt::format("# impacts  about {:.2g}{}\n", cost.impacts, doubt) +
         fmt::format("# time     {} on one core\n", core_time_text(cost.seconds)) +
         fmt::format("# memory   about {}\n", bytes_text(cost.memory)) +
         fmt::format("# disk     about {} ({:.0f} frames, {:.0f} samples)\n", bytes_text(cost.disk),
                     cost.frames, cost.samples);
}

/// Such as "500 bodies (1 on an axle) and 40 fixed in a sphere of radius 8".
std::string gas_words(const Physics& physics) {
  std::string text = fmt::format("{} bodies", physics.moving_count());
  std::size_t on_axles = 0;
  for (const Species& kind : physics.species) on_axles += kind.axle ? kind.count : 0;
  if (on_axles > 0) text += fmt::format(" ({} on an axle)", on_axles);
  if (physics.has_fixed_bodies())
    text += fmt::format(" and {} fixed", physics.body_count() - physics.moving_count());
  if (const Box& box = physics.box; box.round())
    text += fmt::format(" in a {} of radius {:.4g}", container_name(box), box.radius());
  return text;
}

std::string point_comments(const Sweep& sweep) {
  constexpr std::size_t most_listed = 100;
  const auto& points = sweep.points();
  std::string text = fmt::format("# {} points of {} replicas:\n", points.size(), sweep.replicas());
  for (std::size_t p = 0; p < std::min(points.size(), most_listed); ++p) {
    text += "#   " + points[p].id;
    for (const Parameter& parameter : points[p].parameters) {
      text += fmt::format("  {} = {}", parameter.key, parameter.toml);
    }
    if (const double unit = points[p].config.mean_free_time; unit > 0) {
      text += fmt::format("  (mean free time {:.4g})", unit);
    }
    text += '\n';
  }
  if (points.size() > most_listed) text += "#   ...\n";
  for (const auto& [path, error] : sweep.target().errors) {
    text +=
        fmt::format("# More are added, up to {} a point, until {} has a relative error of {:g}.\n",
                    sweep.target().max_replicas, excerpt(target_name(path)), error);
  }
  const bool lengthens = finds_length(points[0].config);
  if (lengthens) {
    text +=
        fmt::format("# The runs are made longer if the target needs it, up to a time of {:g}.\n",
                    points[0].config.max_time);
  }
  return text;
}

// Runs that a target makes longer are counted as more runs of the first length.
Cost cost_of_all_runs(const Sweep& sweep) {
  const EnsemblePlan plan = plan_of(sweep);
  Cost total;
  for (const SweepPoint& point : plan.points) {
    const double wanted = expected_replicas(plan, point);
    const Target target = target_of(plan, point.config);
    const std::size_t replicas =
        static_cast<std::size_t>(std::min(wanted, static_cast<double>(target.max_replicas)));
    Cost cost = point_cost(plan, point, replicas);
    for (const auto sum : {&Cost::impacts, &Cost::seconds}) {
      cost.*sum *= std::floor(wanted) / static_cast<double>(replicas);
    }
    for (const auto sum : {&Cost::impacts, &Cost::seconds, &Cost::frames, &Cost::samples,
                           &Cost::disk, &Cost::closing}) {
      total.*sum += cost.*sum;
    }
    if (total.doubt.empty()) total.doubt = cost.doubt;
    if (total.doubt.empty() && !target.errors.empty()) total.doubt = "the target decides the runs";
    total.memory = std::max(total.memory, cost.memory);
  }
  // Each point has its plan and its estimates, and brings new forms of file until the caches fill.
  const auto points = static_cast<double>(plan.points.size());
  total.memory += 1e4 * points + std::min(1.2e5 * points, 6e7);
  return total;
}

const Config& densest_config(const Sweep& sweep) {
  const auto packing = [](const SweepPoint& point) {
    return point.config.physics.packing_fraction();
  };
  return std::ranges::max_element(sweep.points(), {}, packing)->config;
}

}  // namespace

ConfigCheck check_config_text(std::string_view text, const std::filesystem::path& origin,
                              const CheckOptions& options) {
  ConfigCheck check{Sweep::parse(text, origin, options.overrides)};
  const Sweep& sweep = check.sweep;
  const auto warn = [&](const std::string& warning) {
    check.warnings.push_back(warning);
    if (options.warn) options.warn(warning);
  };
  for (const std::string& warning : sweep.warnings()) warn(warning);
  check.config =
      sweep.declared() ? sweep.points()[0].config : parse_config(text, origin, options.overrides);
  check.cost = sweep.declared() ? cost_of_all_runs(sweep) : estimate_cost(check.config);

  require_resources({.memory = check.cost.memory}, options.folder);
  try {
    require_resources(check.cost, options.folder);
  } catch (const InputError& error) {
    warn(error.what());  // the output may be meant for another disk
  }

  // Only placing the bodies shows whether they jam. That is quick unless there are very many.
  constexpr std::size_t most_placed_bodies = 20000;
  const Config& densest = sweep.declared() ? densest_config(sweep) : check.config;
  if (densest.physics.body_count() <= most_placed_bodies) initial_bodies(densest, warn);
  return check;
}

ConfigCheck check_config_file(const std::filesystem::path& file, const CheckOptions& options) {
  return check_config_text(read_bytes(file, limits::config_bytes), file, options);
}

std::string check_text(const ConfigCheck& check) {
  if (!check.sweep.declared()) {
    return fmt::format("{}\n# Estimates for {}:\n{}", annotated_text(check.config),
                       gas_words(check.config.physics), cost_comments(check.cost));
  }
  Config first = check.config;
  if (first.target.empty()) first.max_time = 0;  // it belongs to the ensemble's target
  return fmt::format(
      "# The first point:\n{}\n{}\n# Estimates for all runs; memory is for one thread:\n{}",
      annotated_text(first), point_comments(check.sweep), cost_comments(check.cost));
}

}  // namespace rotorgas

#include "config/target.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arrays/stored_name.hpp"
#include "config/values.hpp"
#include "input/text.hpp"
#include "observe/register.hpp"

namespace rotorgas {
namespace {

/// Takes both `"a.b" = 0.01` and `a.b = 0.01`.
void gather_errors(const Section& table, const std::vector<std::string>& prefix,
                   WantedErrors& target) {
  for (const std::string& key : table.keys()) {
    std::vector<std::string> parts = prefix.empty() ? key_parts(key) : prefix;
    if (!prefix.empty() || parts.empty()) parts.push_back(key);
    if (table.find(key)->kind == Node::Kind::table) {
      gather_errors(table.section(key, {}), parts, target);
    } else if (const auto error = table.number(key, {1e-12, 1})) {
      std::string path = parts[0];
      for (std::size_t k = 1; k < parts.size(); ++k) {
        // As in species.NAME.impact_rate_with.NAME.
        path += '/' + (parts[0] == "species" && k % 2 == 1 ? stored_name(parts[k]) : parts[k]);
      }
      target[path] = *error;
    }
  }
}

/// `pattern` for the species that `path` names in the same places, or else for the first.
std::string filled_pattern(std::string_view pattern, std::string_view path,
                           const Physics& physics) {
  const std::vector<std::string_view> given = split_path(path);
  std::string filled;
  std::size_t k = 0;
  for (const std::string_view part : split_path(pattern)) {
    const std::string_view wanted = k < given.size() ? given[k] : part;
    const auto named = [&](const Species& kind) { return stored_name(kind.name) == wanted; };
    if (k++ > 0) filled += '/';
    if (part == species_part && std::ranges::none_of(physics.species, named)) {
      filled += stored_name(physics.species.front().name);
    } else {
      filled += part == species_part || part == "*" ? wanted : part;
    }
  }
  return filled;
}

/// Why no run of `config` has the estimate at `path`; empty if one may.
std::string target_fault(const std::string& path, const Config& config) {
  std::vector<std::string> known;
  std::string fault;
  for (const ObservableKind& kind : observable_kinds()) {
    for (const Quantity& quantity : kind.quantities) {
      const std::string filled = filled_pattern(quantity.pattern, path, config.physics);
      known.push_back(target_name(filled));
      if (filled != path) continue;
      const std::string lack =
          quantity.obstacle != nullptr ? quantity.obstacle(config.physics) : "";
      if (!lack.empty()) {
        fault = "needs " + lack;
      } else if (kind.key && !kind.is_on(config.observe)) {
        fault = fmt::format("is measured only with observe.{} turned on", kind.key->name);
      } else {
        return {};
      }
    }
  }
  return fault.empty() ? "is no estimate; " + suggestion(target_name(path), known) : fault;
}

}  // namespace

WantedErrors read_wanted_errors(const Section& table) {
  WantedErrors wanted;
  if (const Node* given = table.find("target"); given && given->kind != Node::Kind::table) {
    table.error("target", "must name each estimate, as in { compressibility = 0.001 }");
  } else {
    gather_errors(table.section("target", {}), {}, wanted);
  }
  return wanted;
}

std::string wanted_errors_text(const WantedErrors& wanted) {
  std::vector<std::string> items;
  for (const auto& [path, error] : wanted) {
    std::vector<std::string> parts;
    for (const std::string_view part : split_path(path)) parts.push_back(plain_name(part));
    items.push_back(dotted_key(parts) + " = " + real_text(error));
  }
  return list_text(items, '{', '}');
}

void check_target(const Section& table, const WantedErrors& wanted, const Config& config) {
  for (const auto& [path, error] : wanted) {
    const std::string fault = target_fault(path, config);
    if (fault.empty()) continue;
    table.diagnostics().error(table.place("target"),
                              table.path_to("target") + '.' + target_name(path), fault);
  }
}

std::string absent_estimate_text(const std::string& table, const std::string& path,
                                 const std::string& who, const Estimates& estimates) {
  std::vector<std::string> known;
  known.reserve(estimates.size());
  for (const auto& entry : estimates) known.push_back(target_name(entry.first));
  return fmt::format("{}.target.{}: {} no such estimate; {}", table, target_name(path), who,
                     suggestion(target_name(path), known));
}

}  // namespace rotorgas

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rotorgas/config/config.hpp"

namespace rotorgas {

/// The value that a swept key has at one point.
struct Parameter {
  std::string key;   ///< dotted, as in "box.packing_fraction"
  std::string toml;  ///< the value as TOML; 1 and 1.0 both read "1"
  /// The same for a program. A list stays in its TOML form.
  std::variant<double, bool, std::string> value;
};

/// One combination of the swept values.
struct SweepPoint {
  std::vector<Parameter> parameters;  ///< in the order of [sweep]
  /// Ready for any replica, once `physics.stream` is set to stream().
  Config config;
  /// A digest of all physical values, swept or not, so it outlives any change to [sweep].
  std::uint64_t physics_digest = 0;
  /// 16 hexadecimal digits that name the point: its physics, and any swept key that is not physics.
  std::string id;
  /// The most replicas that are summed into one batch. An ensemble's plan sets it.
  std::size_t largest_batch = 1;

  /// The random stream of one replica.
  std::uint64_t stream(std::size_t replica) const;
};

/// The precision that an ensemble adds replicas to reach.
struct Target {
  /// The greatest relative error of each estimate, by its path; empty if there is no target.
  std::map<std::string, double> errors;
  std::size_t max_replicas = 0;  ///< of one point
};

struct SweepSource;

/// A config with its [ensemble] and [sweep]. Without a [sweep] it has one point.
class Sweep {
 public:
  /// As load_config(), but checks every point.
  static Sweep load(const std::filesystem::path& file,
                    const std::vector<std::string>& overrides = {});
  /// As parse_config(), but checks every point.
  static Sweep parse(std::string_view text, const std::filesystem::path& origin = "config",
                     const std::vector<std::string>& overrides = {});

  /// Of each point. Under a target, those that it starts with.
  std::size_t replicas() const { return replicas_; }
  const Target& target() const { return target_; }
  /// How many of a point's replicas are ordinary run files, if the config says.
  std::optional<std::size_t> run_files() const { return run_files_; }
  /// The config as it was read.
  const std::string& text() const;
  /// Every combination, the last key changing fastest.
  const std::vector<SweepPoint>& points() const { return points_; }
  /// Those of all points, each once.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Whether the config has an [ensemble] or a [sweep].
  bool declared() const { return declared_; }

 private:
  friend struct SweepSource;

  std::shared_ptr<const SweepSource> source_;
  std::size_t replicas_ = 1;
  std::optional<std::size_t> run_files_;
  std::vector<SweepPoint> points_;
  std::vector<std::string> warnings_;
  bool declared_ = false;
  Target target_;
};

}  // namespace rotorgas

#pragma once

// The file that a config starts from, opened before the config is read.

#include <filesystem>
#include <memory>

#include "config/inherit.hpp"
#include "import/start_file.hpp"

namespace rotorgas {

struct StartSource {
  std::unique_ptr<StartFile> file;  ///< none without initial.from, or if that has a fault
  std::string point;                ///< its id, if initial.from is an ensemble's folder
  /// The file's box, whose proportions one of a given packing fraction keeps.
  std::optional<Vec3> box_size;
};

/// Opens initial.from, and gives `root` what it leaves out of the gas that the file describes. A
/// resolved config leaves out nothing. Relative paths start in `folder`.
StartSource open_start(Node& root, const std::filesystem::path& folder, const KeyFilter& allowed,
                       Diagnostics& diagnostics);

/// The same for a file that is open. Throws InputError.
StartSource describe_start(Node& root, std::unique_ptr<StartFile> file, const KeyFilter& allowed,
                           Diagnostics& diagnostics);

/// The species of a config, and its plane, as far as it gives them. If it is silent, `flat` holds.
StatedGas stated_gas(const Node& root, bool flat = false);

}  // namespace rotorgas

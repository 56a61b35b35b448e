#pragma once

// What a user adds to a file of ours goes on into the file that takes its place.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace rotorgas::storage {

/// Holds what has no place in the new file, such as an addition whose name is now one of ours.
inline const std::string kept_group = "kept";

/// A file that a new one is to replace.
struct EarlierFile {
  std::filesystem::path name;
  /// The top-level groups in which datasets of ours come and go. Elsewhere, all is carried over.
  std::vector<std::string> changing_groups;
  /// The new path of each group that has another one now.
  std::map<std::string, std::string> moves;
  bool all_groups_change = false;
};

/// Throws InputError, naming it, if `earlier` has an addition that cannot be copied.
void require_copyable_additions(const std::filesystem::path& earlier);

/// Copies to `file` the datasets, groups, named types, links and attributes that a user added to
/// `earlier`. References, and so dimension scales, lead to the same things as they did.
void copy_additions(const EarlierFile& earlier, const std::filesystem::path& file);

}  // namespace rotorgas::storage

#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace rotorgas::storage {

/// Copies to `file` the datasets, groups, links and attributes that only `earlier` has, which a
/// user must have added. In `changing_groups`, datasets of ours come and go, so there it leaves out
/// those that have a description.
void copy_additions(const std::filesystem::path& earlier, const std::filesystem::path& file,
                    const std::vector<std::string>& changing_groups);

}  // namespace rotorgas::storage

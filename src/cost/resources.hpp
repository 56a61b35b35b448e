#pragma once

// Whether this machine can hold a run.

#include <filesystem>
#include <string>

#include "rotorgas/cost/cost.hpp"

namespace rotorgas {

/// The bytes of memory that this process may use: the machine's, or less under a limit.
double usable_memory();

/// How many of the `cores` in sight this process may keep busy: fewer under a container's CPU quota
/// or in a Slurm job.
int usable_threads(int cores);

/// Throws InputError if `cost.memory` exceeds usable_memory(), or `cost.disk` the free space in
/// `folder`, which need not exist yet.
void require_resources(const Cost& cost, const std::filesystem::path& folder);

/// A number of bytes for people, such as "1.5 GB".
std::string bytes_text(double bytes);

}  // namespace rotorgas

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rotorgas {

/// Slurm refuses a larger array unless its site has raised MaxArraySize.
inline constexpr std::size_t most_slurm_tasks = 1001;

struct SlurmJob {
  std::vector<std::string> command;  ///< the words that run the whole ensemble
  std::filesystem::path directory;   ///< where they are to be run
  std::size_t tasks = 1;
  std::size_t threads = 1;
  std::optional<double> walltime;
};

/// A batch script in which each task of an array runs one shard, and a dependent job merges them.
std::string slurm_script(const SlurmJob& job);

/// `word` as a shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace rotorgas

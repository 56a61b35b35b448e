#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "rotorgas/config/config.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// The file with the latest checkpoint of `output`, or null if there is none.
std::unique_ptr<storage::ArrayFile> open_checkpoint(const std::filesystem::path& output,
                                                    const storage::FileStore& files);

bool is_finished(const storage::ArrayFile& run);

/// How far a `run` of `config` has come: since its last stage began, if it has stages, and then 0
/// before that.
double time_in_last_stage(const Config& config, const storage::ArrayFile& run);

/// Whether runs of the two configs take one course and measure it alike, whatever their lengths.
bool is_same_run(const Config& first, const Config& second);

/// open_checkpoint(), for the holder of the output's lock, who is to go on from it. Parts that a
/// kill left beside their own result are removed. Throws InputError if another result has taken
/// the name since the parts were made.
std::unique_ptr<storage::ArrayFile> take_checkpoint(const std::filesystem::path& output,
                                                    const storage::FileStore& files);

/// `wanted`, with the intervals and the mean free time of the `stored` run that it is to carry on,
/// which has `reached` a time_in_last_stage(). It may have more stages. Throws InputError, naming
/// the key, if no unbroken run could give such a result.
Config continued_config(Config wanted, const Config& stored, double reached,
                        const std::string& name,
                        const std::function<void(const std::string&)>& warn = {});

}  // namespace rotorgas

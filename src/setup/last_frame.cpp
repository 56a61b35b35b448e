#include <fmt/core.h>

#include "rotorgas/model/errors.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "setup/given_bodies.hpp"
#include "setup/text.hpp"

namespace rotorgas {

GivenBodies read_last_frame(const std::filesystem::path& file,
                            const std::vector<Species>& species) {
  const StoredRun run(file);
  GivenBodies given{.origin = file.string()};
  if (run.frame_count() == 0) throw InputError(given.origin + " has no frame yet");
  if (!run.finished()) {
    given.warnings.push_back(given.origin + " is not finished; starting from its latest frame");
  }
  given.bodies = run.read_frame(run.frame_count() - 1);
  const std::vector<std::string> names = run.species_names();
  std::vector<std::optional<std::size_t>> indices;
  indices.reserve(names.size());
  for (const std::string& name : names) indices.push_back(find_species(name, species));
  for (Body& body : given.bodies) {
    const std::string& name = names[body.species];
    const auto index = indices[body.species];
    if (!index)
      throw InputError(fmt::format("{}: {}", given.origin, unknown_species(name, species)));
    const bool was_rotor = body.roll_axis != Vec3{};
    if (was_rotor != (species[*index].shape == Shape::rotor)) {
      throw InputError(
          fmt::format("{}: the species {} has another shape there", given.origin, excerpt(name)));
    }
    body.species = *index;
  }
  return given;
}

}  // namespace rotorgas

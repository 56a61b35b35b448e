#include <fmt/core.h>

#include "config/given_bodies.hpp"
#include "input/text.hpp"
#include "model/drive.hpp"
#include "model/stored_name.hpp"
#include "rotorgas/config/config.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas {

GivenBodies read_last_frame(const std::filesystem::path& file,
                            const std::vector<Species>& species) {
  const StoredRun run(file);
  GivenBodies given{.origin = file.string(),
                    .box_size = run.box_size(),
                    .box_precision = 1e-14,
                    .from_simulation = true};
  if (run.frame_count() == 0) throw InputError(given.origin + " has no frame yet");
  if (!run.finished()) {
    given.warnings.push_back(given.origin + " is not finished; starting from its latest frame");
  }
  given.bodies = run.read_frame(run.frame_count() - 1);
  const Box box = parse_stored_config(run.config_text()).physics.box;
  const double time = run.read("bodies/time").as<double>().at(run.frame_count() - 1);
  if (box.sheared()) given.shear_offset = box.slide(time);
  for (Body& body : given.bodies) body.image = leaning_image(box, body.image, time);
  const std::vector<std::string> names = run.species_names();
  std::vector<std::optional<std::size_t>> indices;
  indices.reserve(names.size());
  for (const std::string& name : names) indices.push_back(find_species(name, species));
  std::vector<bool> were_clusters;
  were_clusters.reserve(names.size());
  for (const std::string& name : names) {
    were_clusters.push_back(run.contains("bodies/" + stored_name(name) + "/orientation"));
  }
  for (Body& body : given.bodies) {
    const std::string& name = names[body.species];
    const auto index = indices[body.species];
    if (!index)
      throw InputError(fmt::format("{}: {}", given.origin, unknown_species(name, species)));
    if ((body.roll_axis != Vec3{}) != species[*index].has_axis() ||
        were_clusters[body.species] != (species[*index].shape == Shape::cluster)) {
      throw InputError(
          fmt::format("{}: the species {} has another shape there", given.origin, excerpt(name)));
    }
    body.species = *index;
  }
  return given;
}

}  // namespace rotorgas

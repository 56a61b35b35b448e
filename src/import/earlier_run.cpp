#include <fmt/core.h>

#include "import/names.hpp"
#include "import/species_draft.hpp"
#include "import/start_file.hpp"
#include "input/text.hpp"
#include "model/drives/drive.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "storage/frames.hpp"

namespace rotorgas {
namespace {

class EarlierRun final : public StartFile {
 public:
  EarlierRun(StoredRun run, std::string origin) : run_(std::move(run)), origin_(std::move(origin)) {
    if (run_.frame_count() == 0) throw InputError(origin_ + " has no frame yet");
    gas = run_.config_text();
    time = run_.read_rows("bodies/time", run_.frame_count() - 1, 1).as<double>().at(0);
  }

  bool needs_config() const override { return storage::has_frame_boxes(run_); }

  void take_config(const Config& config) override {
    storage::FrameGas last = storage::gas_of_frame(config, run_, run_.frame_count() - 1);
    own = std::move(last.physics);
    corner_ = last.corner;
    time = 0;  // that gas's clock starts at the frame
  }

  std::vector<PartSpecies> species(const StatedGas& stated) override {
    const std::vector<Species> kinds = stated.kinds();
    std::vector<PartSpecies> found;
    for (const Species& kind : physics().species) {
      const auto s = find_own_species(kind.name, physics().species, kinds);
      if (kind.count > 0 || s)
        found.push_back(own_species(kind, s ? &stated.species[*s] : nullptr, stated.flat));
    }
    return found;
  }

  GivenBodies bodies(const Physics& wanted, bool /*fit*/) override {
    const bool own_box = needs_config();
    GivenBodies given{.origin = origin_,
                      .box_size = own_box ? physics().box.size : run_.box_size(),
                      .box_precision = box.precision,
                      .from_simulation = true};
    if (!run_.finished()) {
      given.warnings.push_back(origin_ + " is not finished; starting from its latest frame");
    }
    std::vector<std::size_t> indices;
    indices.reserve(physics().species.size());
    for (const Species& kind : physics().species) indices.push_back(index_of(kind, wanted.species));
    for (const Body& stored : run_.read_frame(run_.frame_count() - 1)) {
      GivenBody& body = given.bodies.emplace_back(GivenBody{stored});
      body.turn(physics().species.at(body.species), body.axis, body.roll_axis);
      body.position -= corner_;
      if (!own_box) body.image = leaning_image(physics().box, body.image, time);
      body.species = indices.at(body.species);
    }
    return given;
  }

 private:
  const Physics& physics() const {
    if (!own) throw InputError(origin_ + ": its config has not been read");
    return *own;
  }

  std::size_t index_of(const Species& kind, const std::vector<Species>& species) const {
    if (kind.count == 0) return 0;
    const auto s = find_species(kind.name, species);
    if (!s) throw InputError(fmt::format("{}: {}", origin_, unknown_species(kind.name, species)));
    if (kind.shape->orientation != species[*s].shape->orientation) {
      throw InputError(
          fmt::format("{}: the species {} has another shape there", origin_, excerpt(kind.name)));
    }
    return *s;
  }

  StoredRun run_;
  std::string origin_;
  Vec3 corner_;  ///< of the last frame's box
};

}  // namespace

std::unique_ptr<StartFile> open_earlier_run(StoredRun run, std::string origin) {
  return std::make_unique<EarlierRun>(std::move(run), std::move(origin));
}

}  // namespace rotorgas

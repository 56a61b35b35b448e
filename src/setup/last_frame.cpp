#include "rotorgas/model/errors.hpp"
#include "setup/given_bodies.hpp"

namespace rotorgas {

GivenBodies read_last_frame(const std::filesystem::path& file, const std::vector<Species>&) {
  throw InputError(file.string() + " cannot be read without the storage module");
}

}  // namespace rotorgas

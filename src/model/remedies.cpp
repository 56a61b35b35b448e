#include "rotorgas/model/remedies.hpp"

namespace rotorgas {

std::string neutral_words(Remedy remedy) {
  switch (remedy) {
    case Remedy::resume:
      return "resuming";
    case Remedy::replace:
      return "overwriting";
    case Remedy::output:
      return "a new output path";
    case Remedy::frames:
      return "the choice of frames";
    case Remedy::unwrap:
      return "unwrapping";
  }
  return {};
}

std::vector<Remedy> Advice::remedies() const {
  std::vector<Remedy> named;
  for (const auto& part : parts_) {
    if (const auto* remedy = std::get_if<Remedy>(&part)) named.push_back(*remedy);
  }
  return named;
}

std::string Advice::worded(const std::function<std::string(Remedy)>& words) const {
  std::string message;
  for (const auto& part : parts_) {
    const auto* const remedy = std::get_if<Remedy>(&part);
    message += remedy != nullptr ? words(*remedy) : std::get<std::string>(part);
  }
  return message;
}

}  // namespace rotorgas

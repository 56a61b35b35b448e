// Any text is refused with an InputError, or gives configs whose resolved text reads back the same.

#include <cstdint>
#include <cstdlib>

#include "input/text.hpp"
#include "rotorgas/ensemble/sweep.hpp"
#include "rotorgas/model/errors.hpp"
#include "rotorgas/start/start.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rotorgas;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  Config config;
  try {
    // initial.from would open whichever file the fuzzer happens to name.
    if (plain_text(bytes, "config").find("from") != std::string::npos) return 0;
    config = Sweep::parse(bytes).points().back().config;
    if (config.physics.body_count() <= 8) initial_bodies(config);
  } catch (const InputError&) {
    return 0;
  }
  const std::string text = resolved_text(config);
  if (resolved_text(parse_stored_config(text)) != text) std::abort();
  return 0;
}

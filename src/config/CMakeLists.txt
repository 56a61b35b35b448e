rotorgas_module(config COLD USES import theory observe start LINKS nlohmann_json::nlohmann_json)

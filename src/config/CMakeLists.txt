rotorgas_module(config COLD USES input theory storage observe start LINKS nlohmann_json::nlohmann_json)

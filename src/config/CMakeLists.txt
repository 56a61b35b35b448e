rotorgas_module(config COLD USES cost import start LINKS nlohmann_json::nlohmann_json)

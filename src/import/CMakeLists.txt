rotorgas_module(import COLD USES input migrate LINKS nlohmann_json::nlohmann_json)

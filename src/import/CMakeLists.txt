rotorgas_module(import COLD USES input storage LINKS nlohmann_json::nlohmann_json)

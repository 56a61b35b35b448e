rotorgas_module(analysis COLD USES ensemble observe theory LINKS nlohmann_json::nlohmann_json
                                                                TBB::tbb)

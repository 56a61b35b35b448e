rotorgas_module(overlap USES spatial LINKS TBB::tbb)

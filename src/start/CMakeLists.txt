rotorgas_module(start USES spatial LINKS TBB::tbb)

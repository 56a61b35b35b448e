rotorgas_module(start USES overlap spatial LINKS TBB::tbb)

rotorgas_module(observe USES spatial LINKS TBB::tbb)

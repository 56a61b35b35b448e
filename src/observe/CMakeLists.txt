rotorgas_module(observe USES spatial theory LINKS TBB::tbb)

rotorgas_module(observe USES arrays overlap spatial theory LINKS TBB::tbb)

rotorgas_module(observe USES arrays spatial theory LINKS TBB::tbb)

rotorgas_module(spatial USES model LINKS hwy::hwy TBB::tbb)

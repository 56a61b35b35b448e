rotorgas_module(spatial USES model LINKS TBB::tbb)
rotorgas_simd(spatial)

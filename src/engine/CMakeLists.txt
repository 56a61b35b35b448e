rotorgas_module(engine USES arrays collision spatial LINKS TBB::tbb)
rotorgas_simd(engine)

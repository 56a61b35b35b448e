rotorgas_module(engine USES collision spatial LINKS TBB::tbb)

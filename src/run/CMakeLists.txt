find_package(Threads REQUIRED)
rotorgas_module(run USES config engine start LINKS TBB::tbb Threads::Threads)

find_package(Threads REQUIRED)
rotorgas_module(run COLD USES config engine start LINKS TBB::tbb Threads::Threads)

find_package(Threads REQUIRED)
rotorgas_module(run COLD USES migrate engine start LINKS TBB::tbb Threads::Threads)

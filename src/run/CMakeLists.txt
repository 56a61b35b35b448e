find_package(Threads REQUIRED)
rotorgas_module(run USES engine observe setup storage LINKS TBB::tbb Threads::Threads)

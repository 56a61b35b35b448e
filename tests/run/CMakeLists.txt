rotorgas_tests(run rotorgas_run)

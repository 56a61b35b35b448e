rotorgas_tests(setup rotorgas_setup)

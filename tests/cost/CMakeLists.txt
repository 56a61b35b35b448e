rotorgas_tests(cost rotorgas_config)

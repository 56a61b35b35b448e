rotorgas_module(migrate COLD USES config)

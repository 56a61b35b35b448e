rotorgas_module(migrate COLD USES input observe storage)

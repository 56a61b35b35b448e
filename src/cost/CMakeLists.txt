rotorgas_module(cost COLD USES input observe overlap)

rotorgas_module(export COLD USES config)

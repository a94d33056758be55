unit_test_sources += files('test_accumulate.c', 'test_registry.c', 'test_runs.c')

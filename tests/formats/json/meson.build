unit_test_sources += files('test_batch.c', 'test_record.c', 'test_syntax.c', 'test_values.c')

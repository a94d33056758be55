unit_test_sources += files('test_directory.c', 'test_exponential.c', 'test_logarithm.c', 'test_number.c', 'test_prefault.c', 'test_parallel.c', 'test_sort.c', 'test_text.c', 'test_thread_pool.c')

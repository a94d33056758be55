unit_test_sources += files('test_match.c', 'test_match_store.c', 'test_pair_sources.c')

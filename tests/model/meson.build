unit_test_sources += files('test_row_blocks.c')

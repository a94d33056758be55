unit_test_sources += files('test_erosion.c', 'test_contour.c', 'test_mask.c', 'test_outline.c', 'test_spatial_index.c')

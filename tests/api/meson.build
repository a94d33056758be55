unit_test_sources += files('test_check.c', 'test_inputs.c', 'test_iou_types.c', 'test_keypoint_table.c', 'test_masks.c', 'test_model_options.c', 'test_options.c', 'test_shapes.c', 'test_tables.c')

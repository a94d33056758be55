# Detection for the readers.
unit_test_sources += files(
  'test_field_order.c',
  'test_label_columns.c',
  'test_paths.c',
  'test_row_format.c',
  'test_runs.c',
  'test_score_type.c',
  'test_splits.c',
  'test_tables.c',
)

# Detection for the join.
unit_test_sources += files('test_box_formats.c', 'test_class_agreement.c', 'test_export_errors.c', 'test_frame_offset.c')

# Detection for the readers.
subdir('paths')
subdir('runs')
library_sources += files(
  'box_columns.c',
  'column_names.c',
  'label_columns.c',
  'row_format.c',
  'score_type.c',
  'splits.c',
  'table_format.c',
  'unread_columns.c',
  'validate_columns.c',
)

# Detection for the join.
library_sources += files('box_formats.c', 'class_agreement.c', 'class_mapping.c', 'export_errors.c')
library_sources += files('angles.c', 'contours.c', 'field_order.c',
  'iou_types.c', 'mask_errors.c', 'mixed_layouts.c', 'pose_errors.c', 'sample.c')

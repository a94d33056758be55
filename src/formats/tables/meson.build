library_sources += files(
  'box_rows.c',
  'box_table.c',
  'ids.c',
  'image_tables.c',
  'prediction_string.c',
  'rows.c',
  'size_list.c',
  'split_column.c',
  'table.c',
  'unread_columns.c',
)

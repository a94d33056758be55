library_sources += files(
  'dota.c',
  'dota_row.c',
  'files.c',
  'label_files.c',
  'duplicate_labels.c',
  'row.c',
  'row_reader.c',
  'row_shapes.c',
  'text.c',
  'unread_files.c',
  'voc_results.c',
)

library_sources += files(
  'parsers.c',
  'saved.c',
  'slicing.c',
  'table.c',
  'values.c',
)

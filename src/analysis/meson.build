subdir('classify')
subdir('compare')
subdir('convert')
subdir('errors')
subdir('gate')
subdir('lint')
subdir('rank')
subdir('thresholds')

library_sources += files(
  'protocol_comparison.c',
  'slices.c', 'sparse_classes.c',
  'subsets.c',
)

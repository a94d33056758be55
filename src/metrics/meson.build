library_sources += files(
  'accumulate.c',
  'binary_metrics.c',
  'curves.c',
  'evaluation.c',
  'mean.c',
  'metric_names.c',
  'miss_rate.c',
  'operating_point.c',
  'precision.c',
  'ranking.c',
  'registry.c',
  'runs.c',
  'summary.c',
  'type_lists.c',
)
kernel_sources += files('lane_curve_kernel.c', 'match_bitmaps_kernel.c')

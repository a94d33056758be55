library_sources += files(
  'alignment.c',
  'bootstrap.c',
  'class_terms.c',
  'comparison.c',
  'estimate.c',
  'groups.c',
  'ranked_matches.c',
  'resample.c',
  'sample_size.c',
  'sample_weights.c',
  'slice_bootstrap.c',
  'student_t.c',
)
kernel_sources += files(
  'raw_curve_kernel.c', 'resample_kernel.c', 'weighted_ap_kernel.c',
)

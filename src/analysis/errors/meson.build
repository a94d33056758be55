library_sources += files(
  'calibration.c',
  'confusion.c',
  'error_analysis.c',
  'error_types.c',
  'examples.c',
  'keypoint_errors.c',
  'label_issues.c',
  'tide.c',
)
kernel_sources += files(
  'error_types_kernel.c',
  'tide_curves_kernel.c',
)

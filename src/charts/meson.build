library_sources += files(
  'ap_bars.c',
  'calibration.c',
  'classification.c',
  'comparison.c',
  'confusion.c',
  'curves.c',
  'delta_ap.c',
  'iou_type_label.c',
  'keypoints.c',
  'reliability.c',
  'thresholds.c',
  'tradeoffs.c',
)

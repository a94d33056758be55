library_sources += files(
  'detections.c',
  'lrp.c',
  'nms_sweep.c',
  'objective.c',
  'operating_metrics.c',
  'parse_objective.c',
  'saved_thresholds.c',
  'threshold_curve.c',
  'thresholds.c',
)

library_sources += files(
  'baseline.c',
  'class_drops.c',
  'comparable.c',
  'config.c',
  'evaluated_baseline.c',
  'gate.c',
  'metric_values.c',
  'rules.c',
  'rules_file.c',
  'saved_report.c',
  'vanished_classes.c',
)

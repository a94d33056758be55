library_sources += files(
  'labels.c',
  'leaderboard.c',
  'report_probe.c',
  'run.c',
  'run_notes.c',
  'run_samples.c',
)

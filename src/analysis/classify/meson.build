library_sources += files(
  'classification.c',
  'classify_table.c',
  'log_odds.c',
  'score_type.c',
)

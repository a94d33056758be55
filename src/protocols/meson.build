library_sources += files(
  'coco.c',
  'dota.c',
  'lvis.c',
  'protocols.c',
  'resolve_params.c',
  'saved.c',
  'ultralytics.c',
  'voc.c',
)

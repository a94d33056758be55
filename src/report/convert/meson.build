library_sources += files(
  'coco.c',
  'csv.c',
  'export.c',
  'losses.c',
  'values.c',
  'voc.c',
  'yolo.c',
  'yolo_dataset.c',
)

library_sources += files(
  'boxes.c',
  'codes.c',
  'findings.c',
  'iou_types.c',
  'lists.c',
  'overlaps.c',
  'split_overlap.c',
)

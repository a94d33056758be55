library_sources += files(
  'boxes.c',
  'catalog.c',
  'coco.c',
  'declarations.c',
  'id_check.c',
  'ids.c',
  'keypoints.c',
  'masks.c',
  'redefinition.c',
  'rotation.c',
  'row.c',
)

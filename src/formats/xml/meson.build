library_sources += files(
  'cvat.c',
  'cvat_masks.c',
  'cvat_objects.c',
  'cvat_shapes.c',
  'cvat_skeletons.c',
  'image_sets.c',
  'object.c',
  'scanner.c',
  'tokens.c',
  'voc.c',
  'voc_document.c',
  'xml.c',
)

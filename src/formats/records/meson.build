library_sources += files(
  'createml.c',
  'darknet.c',
  'fields.c',
  'hugging_face.c',
  'label_studio.c',
  'label_studio_regions.c',
  'labelme.c',
  'ndjson.c',
  'odgt.c',
  'record_formats.c',
  'records.c',
  'roboflow.c',
)

subdir('classifier')
subdir('coco')
subdir('json')
subdir('records')
subdir('tables')
subdir('text')
subdir('xml')
subdir('yolo')

library_sources += files(
  'array_shapes.c',
  'arrays.c',
  'class_name_variants.c',
  'class_names.c',
  'formats.c',
  'hierarchy.c',
  'image_header.c',
  'images.c',
  'locate.c',
  'open_images.c',
  'reader.c',
  'runs.c',
  'shape_probe.c',
  'shards.c',
  'small_angles.c',
  'split_directories.c',
  'split_files.c',
  'unread_formats.c',
)
# Without `static`, Meson tries the library in a shared one, which fails beside -static.
libcsv = compiler.find_library('csv', dirs: library_directories, kwargs: get_option('prefer_static') ? {'static': true} : {})
library_dependencies += [dependency('expat'), dependency('yaml-0.1'), libcsv]

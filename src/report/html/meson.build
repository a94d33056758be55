library_sources += files(
  'annotated_image.c',
  'changes.c',
  'classes.c',
  'confusion.c',
  'decode_image.c',
  'delta_ap.c',
  'gallery.c',
  'html.c',
  'image_directory.c',
  'markup.c',
  'series.c',
  'summary.c',
)
library_dependencies += dependency('libjpeg')

# stb_image_write's JPEG encoder shifts signed integers past their range.
thumbnails = static_library(
  'thumbnails',
  'thumbnail.c',
  c_args: ['-fwrapv', '-fno-sanitize=shift-base'],
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'hidden',
)

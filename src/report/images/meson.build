library_sources += files(
  'decode_image.c',
  'draw_directory.c',
  'draw_image.c',
  'encode_jpeg.c',
  'image_directory.c',
  'load_image.c',
  'overlay.c',
)
library_dependencies += dependency('libjpeg')

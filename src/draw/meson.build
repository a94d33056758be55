library_sources += files(
  'axes.c',
  'bar_chart.c',
  'canvas.c',
  'font.c',
  'heat_map.c',
  'label.c',
  'legend.c',
  'line_chart.c',
  'number_format.c',
  'occupancy.c',
  'plots.c',
  'png.c',
  'png_stream.c',
  'point_chart.c',
  'raster.c',
  'stacked_bar_chart.c',
  'svg.c',
  'theme.c',
  'trace.c',
  'translation.c',
)
kernel_sources += files('display_list_kernel.c', 'png_stream_kernel.c')
library_dependencies += dependency('freetype2')

# The implementations of system_fonts.h.
if is_windows
  library_sources += files('font_directories.c')
else
  library_sources += files('fontconfig.c')
  library_dependencies += dependency('fontconfig')
endif

# See cairo_loader.h. cairo.pc would add GLib and X11, which the PDF surface does not need.
if get_option('prefer_static')
  library_dependencies += compiler.find_library('cairo', dirs: library_directories, static: true)
  library_dependencies += [dependency('pixman-1'), dependency('zlib')]
endif
pdf_backend = static_library(
  'pdf_backend',
  'cairo_loader.c',
  'pdf.c',
  c_args: get_option('prefer_static') ? ['-DBE_LINKS_CAIRO'] : [],
  dependencies: dependency('cairo', version: '>= 1.16', static: false).partial_dependency(compile_args: true),
  include_directories: [public_include, private_include],
  gnu_symbol_visibility: 'hidden',
)

library_dependencies += dependency('libdeflate')

# The default font is part of the library, so that plots match on every machine.
font = get_option('font')
foreach directory : ['truetype/dejavu', 'dejavu-sans-fonts', 'dejavu', 'TTF', 'truetype']
  candidate = '/usr/share/fonts' / directory / 'DejaVuSans.ttf'
  if font == '' and import('fs').is_file(candidate)
    font = candidate
  endif
endforeach
assert(font != '', 'DejaVuSans.ttf was not found: install fonts-dejavu-core, or name it with -Dfont=PATH')
library_arguments += '-DBE_DEFAULT_FONT="@0@"'.format(meson.project_source_root() / font)

project(
  'boxeval',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.13',
  default_options: ['c_std=c23', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

compiler = meson.get_compiler('c')
min_version = {'gcc': '>= 16', 'clang': '>= 22'}.get(compiler.get_id(), '')
if min_version == '' or not compiler.version().version_compare(min_version)
  error(
    'boxeval needs GCC 16 (or clang 22), not @0@ @1@.'.format(compiler.get_id(), compiler.version()),
    'Set CC to one; docs/install.md says how to get it.',
  )
endif

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DBOXEVAL_VERSION="@0@"'.format(meson.project_version()),
  # A fused multiply-add changes the last bit, which can move a box across a threshold.
  '-ffp-contract=off',
  ['-Wshadow', '-Wvla', '-Wmissing-prototypes', '-Wformat=2', '-Wno-psabi'],
  language: 'c',
)

is_windows = host_machine.system() == 'windows'
if is_windows
  assert(compiler.get_id() == 'clang', 'Windows needs clang: GCC does not align the stack for AVX2 there.')
  add_project_arguments('-include', meson.project_source_root() / 'src/base/windows/iso_c.h', language: 'c')
  add_project_link_arguments('-Wl,--stack,8388608', language: 'c') # the main thread's size on Linux
endif

public_include = include_directories('include')
private_include = include_directories('src')

subdir('src')
subdir('tools/cli')
subdir('python/boxeval')

if not get_option('python')
  install_subdir('include/boxeval', install_dir: get_option('includedir'))
  import('pkgconfig').generate(libboxeval, description: 'Object-detection evaluation: mAP, curves and plots')
endif

# The font's license asks that its notice go with every copy, and each binary embeds the font.
font_notice = get_option('font_notice')
foreach candidate : [
  '/usr/share/doc/fonts-dejavu-core/copyright',
  '/usr/share/licenses/dejavu-sans-fonts/LICENSE',
  '/usr/share/licenses/ttf-dejavu/LICENSE',
]
  if font_notice == '' and import('fs').is_file(candidate)
    font_notice = candidate
  endif
endforeach
if font_notice == ''
  warning('The license of DejaVu Sans was not found. To pass this build on, name it with -Dfont_notice=PATH')
else
  install_data(
    font_notice,
    rename: 'DejaVu.txt',
    install_dir: (get_option('python') ? package_directory : get_option('datadir') / 'doc/boxeval') / 'notices',
  )
endif

criterion = dependency('criterion', required: get_option('tests'))
if criterion.found()
  subdir('tests')
endif

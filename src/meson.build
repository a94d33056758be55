library_sources = []
kernel_sources = []
library_arguments = []
library_dependencies = [compiler.find_library('m', required: false)]
# From a cross file. Meson does not search the -L directories for a static library.
library_directories = meson.get_external_property('library_directories', [])

# Each directory includes only the ones before it.
directories = ['base', 'model', 'geometry', 'detect', 'formats', 'join', 'match', 'metrics', 'protocols']
directories += ['options', 'analysis', 'draw', 'charts', 'report', 'api']
foreach directory : directories
  subdir(directory)
endforeach

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mbmi', '-mbmi2', '-mlzcnt']}
endif
library_arguments += 'avx2' in instruction_sets ? ['-DBE_HAVE_AVX2'] : []

kernels = []
foreach name, flags : instruction_sets
  kernels += static_library(
    'kernels_' + name,
    kernel_sources,
    # Nothing reads floating-point exceptions, and preserving them prevents vectorizing a conditional division.
    c_args: library_arguments + flags + ['-fno-trapping-math', '-DBE_KERNEL_SUFFIX=' + name],
    include_directories: [public_include, private_include],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

libboxeval = both_libraries(
  'boxeval',
  library_sources,
  c_args: library_arguments,
  include_directories: [public_include, private_include],
  dependencies: library_dependencies,
  link_whole: kernels + [pdf_backend],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: not get_option('python'),
)

# The command links statically: it starts sooner and runs wherever it is copied.
boxeval_dependency = declare_dependency(
  link_with: libboxeval.get_static_lib(),
  include_directories: public_include,
  dependencies: library_dependencies,
)

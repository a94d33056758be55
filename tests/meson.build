unit_test_sources = files('support/coco_reader.c', 'support/eval_sets.c', 'support/results.c', 'support/test_utils.c')
foreach directory : ['base', 'detect', 'formats', 'join', 'geometry', 'match', 'metrics', 'model', 'analysis', 'draw', 'charts', 'api']
  subdir(directory)
endforeach

unit_tests = executable(
  'unit_tests',
  unit_test_sources,
  c_args: library_arguments,
  include_directories: [private_include, include_directories('.')],
  dependencies: [boxeval_dependency, criterion, dependency('expat'), dependency('libcjson')],
)
test('unit', find_program('run-unit-tests'), args: unit_tests, timeout: 300)

arrays_driver = executable('arrays_driver', 'support/arrays_driver.c', dependencies: boxeval_dependency)

subdir('fuzz')
subdir('robustness')

test(
  'pytest',
  find_program('run-pytest'),
  env: {'BOXEVAL_BUILD': meson.project_build_root()},
  depends: [command, libboxeval, python_package, python_library, arrays_driver, mutate, robustness_programs],
  is_parallel: false,
  timeout: 1200,
)

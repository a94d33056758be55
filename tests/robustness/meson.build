robustness_programs = []
robustness_programs += shared_module(
  'fault_injection',
  'fault_injection.c',
  name_prefix: '',
  dependencies: [dependency('threads'), compiler.find_library('dl', required: false)],
  override_options: ['b_sanitize=none'],
)

robustness_programs += executable('concurrent_evaluation', 'concurrent_evaluation.c', dependencies: boxeval_dependency)
robustness_programs += executable(
  'print_tables',
  ['print_tables.c', '../support/results.c'],
  include_directories: [private_include, include_directories('..')],
  dependencies: boxeval_dependency,
)

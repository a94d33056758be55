# Each target is fuzz_NAME.c, with its seeds in seeds/NAME.
fuzz_targets = [
  'arrays',
  'box_table',
  'classifier',
  'coco',
  'cvat',
  'darknet_log',
  'dataset',
  'dota',
  'gate',
  'gzip',
  'image_decoder',
  'image_header',
  'image_tables',
  'kitti',
  'mask',
  'mot',
  'open_images',
  'options',
  'pipeline',
  'plot_labels',
  'prediction_string',
  'records',
  'saved_report',
  'saved_thresholds',
  'size_list',
  'table',
  'text',
  'visdrone',
  'voc',
  'voc_results',
  'wider_face',
  'xml',
  'yolo',
]
fuzz_options = {
  'include_directories': [private_include, include_directories('..')],
  'dependencies': [boxeval_dependency, dependency('libcjson')],
}
fuzz_support = static_library('fuzz_support', '../support/coco_reader.c', 'analyses.c', 'harness.c', kwargs: fuzz_options)

renamed_targets = []
target_list = ''
foreach name : fuzz_targets
  source = 'fuzz_@0@.c'.format(name)
  target_list += 'TARGET(@0@)'.format(name)
  renamed_targets += static_library(
    'renamed_' + name,
    source,
    c_args: '-DLLVMFuzzerTestOneInput=fuzz_' + name,
    include_directories: [public_include, fuzz_options['include_directories']],
    dependencies: dependency('libcjson'),
  )
  if compiler.get_id() == 'clang' # tools/fuzz builds these
    executable(
      'fuzz_' + name,
      source,
      link_with: fuzz_support,
      link_args: '-fsanitize=fuzzer',
      build_by_default: false,
      kwargs: fuzz_options,
    )
  endif
endforeach

mutate = executable(
  'mutate',
  'mutate.c',
  c_args: '-DFUZZ_TARGETS=' + target_list,
  link_with: [renamed_targets, fuzz_support],
  kwargs: fuzz_options,
)

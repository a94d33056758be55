library_sources += files(
  'config.c',
  'darknet.c',
  'data_yaml.c',
  'pair_directories.c',
  'label_pairs.c',
  'label_directory.c',
  'image_list.c',
  'path_aliases.c',
  'run_task.c',
  'skeleton.c',
  'splits.c',
  'yolo.c',
)

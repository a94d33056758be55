library_sources += files('label_paths.c', 'resolve.c', 'roots.c', 'split_guard.c')

library_sources += files('arguments.c', 'encoding.c', 'files.c', 'locale.c', 'paths.c', 'process.c', 'threads.c')

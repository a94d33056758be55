library_sources += files('mask_border.c', 'outline.c', 'simplify.c')

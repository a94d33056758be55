library_sources += files('catalog.c', 'lone_predictions.c')

library_sources += files('appended.c', 'blocks.c', 'content.c', 'copies.c', 'overlap.c', 'rules.c', 'similar_shapes.c')

library_sources += files('candidates.c', 'match.c', 'match_store.c', 'pair_batch.c', 'pairs.c')
kernel_sources += files('match_kernel.c', 'prepare_kernel.c', 'search_kernel.c')

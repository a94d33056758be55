library_sources += files('document.c', 'list.c', 'reader.c', 'values.c')
kernel_sources += files('batch_kernel.c', 'number_list_kernel.c', 'record_kernel.c', 'skip_kernel.c')

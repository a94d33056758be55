library_sources += files('box.c', 'dataset.c', 'disposal.c', 'ignore_regions.c', 'instances.c', 'keypoints.c', 'labels.c', 'quad.c', 'row_blocks.c', 'row_set.c', 'shapes.c')
kernel_sources += files('packed_box_kernel.c')

library_sources += files(
  'contour.c',
  'erosion.c',
  'findings.c',
  'mask.c',
  'memory_mask.c',
  'pairs.c',
  'polygon.c',
  'rle.c',
  'row_major.c',
  'runs.c',
  'summary.c',
  'view.c',
)
kernel_sources += files('bitmap_kernel.c', 'polygon_kernel.c', 'rle_kernel.c', 'runs_kernel.c')

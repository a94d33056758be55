library_sources += files(
  'bbox.c',
  'boundary.c',
  'iou_type.c',
  'iou_view.c',
  'keypoints.c',
  'nms.c',
  'obb.c',
  'oks.c',
  'overlap_table.c',
  'pixel_quad.c',
  'pose_index.c',
  'pose_view.c',
  'quadrilateral.c',
  'region_mask.c',
  'segm.c',
  'skeleton.c',
  'spatial_index.c',
)
kernel_sources += files('obb_kernel.c', 'oks_kernel.c')
subdir('mask')
subdir('outline')

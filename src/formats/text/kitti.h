/* KITTI's object labels and results: one text file for each image. */
#ifndef BE_FORMATS_TEXT_KITTI_H
#define BE_FORMATS_TEXT_KITTI_H

#include "formats/reader.h"

be_probe be_is_kitti;
be_reader be_read_kitti;

#endif

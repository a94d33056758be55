/* A directory with one table of boxes for each image. */
#ifndef BE_FORMATS_TABLES_IMAGE_TABLES_H
#define BE_FORMATS_TABLES_IMAGE_TABLES_H

#include "formats/reader.h"

be_probe be_is_image_tables;
be_reader be_read_image_tables;

#endif

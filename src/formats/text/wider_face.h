/* WIDER FACE's labels and results: for each image a name, a count, and that many rows. */
#ifndef BE_FORMATS_TEXT_WIDER_FACE_H
#define BE_FORMATS_TEXT_WIDER_FACE_H

#include "formats/reader.h"

be_probe be_is_wider_face;
be_reader be_read_wider_face;

#endif

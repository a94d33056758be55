/* One text file for each image: YOLO labels and dumps, DOTA labels, and rows with class names. */
#ifndef BE_FORMATS_TEXT_TEXT_H
#define BE_FORMATS_TEXT_TEXT_H

#include "formats/reader.h"

be_probe be_is_text;
be_reader be_read_text;

#endif

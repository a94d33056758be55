/* MOTChallenge's labels and results: one text file for each sequence, whose frames are the images. */
#ifndef BE_FORMATS_TEXT_MOT_H
#define BE_FORMATS_TEXT_MOT_H

#include "formats/reader.h"

be_probe be_is_mot;
be_reader be_read_mot;

#endif

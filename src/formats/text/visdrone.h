/* VisDrone-DET labels and results: a text file for each image, with rows
 * `left,top,width,height,score,class,truncation,occlusion`. */
#ifndef BE_FORMATS_TEXT_VISDRONE_H
#define BE_FORMATS_TEXT_VISDRONE_H

#include "formats/reader.h"

be_probe be_is_visdrone;
[[nodiscard]] be_reader be_read_visdrone;

#endif

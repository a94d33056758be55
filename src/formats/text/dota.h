/* DOTA's ground truth: a labelTxt directory, one of its files, or a list of images beside it. */
#ifndef BE_FORMATS_TEXT_DOTA_H
#define BE_FORMATS_TEXT_DOTA_H

#include "formats/reader.h"

/* Unlike a be_probe, it reads files and so can run out of memory. */
[[nodiscard]] bool be_detect_dota(const be_input *input, bool *is_dota, boxeval_error *error);
be_reader be_read_dota;

#endif

/* The VOC development kit's results, which Darknet also writes: a file for each class, as
 * comp4_det_test_cat.txt or cat.txt. */
#ifndef BE_FORMATS_TEXT_VOC_RESULTS_H
#define BE_FORMATS_TEXT_VOC_RESULTS_H

#include "formats/reader.h"

be_probe be_is_voc_results;
be_reader be_read_voc_results;

/* DOTA's variant: Task1_CLASS.txt has four corners in place of the box, and Task2_CLASS.txt has the box. */
be_probe be_is_dota_results;
be_reader be_read_dota_results;

#endif

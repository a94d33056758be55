/* Kaggle's submission files: one row for each image, with all its boxes in the column PredictionString. */
#ifndef BE_FORMATS_TABLES_PREDICTION_STRING_H
#define BE_FORMATS_TABLES_PREDICTION_STRING_H

#include "formats/reader.h"

be_probe be_is_prediction_string;
be_reader be_read_prediction_string;

#endif

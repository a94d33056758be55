/* Checking that no column of a classifier's table that could change the result is skipped. */
#ifndef BE_FORMATS_CLASSIFIER_UNREAD_COLUMNS_H
#define BE_FORMATS_CLASSIFIER_UNREAD_COLUMNS_H

#include "formats/classifier/table_reader.h"

/* Takes a table that has been read, and reads its rows again if a column needs it. */
[[nodiscard]] bool be_check_unread_label_columns(be_label_reader *reader, boxeval_error *error);

#endif

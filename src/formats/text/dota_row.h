/* One line of a DOTA label file: four corners, a class, and optionally a difficult flag. */
#ifndef BE_FORMATS_TEXT_DOTA_ROW_H
#define BE_FORMATS_TEXT_DOTA_ROW_H

#include "formats/text/row.h"

/* Whether the text starts with a DOTA header line, or with eight numbers and a name. */
bool be_starts_with_dota_row(const char *text);

/* As be_parse_text_row. A header line counts as a comment. */
[[nodiscard]] bool be_parse_dota_row(be_text_row *row, char **rest, boxeval_error *error);

#endif

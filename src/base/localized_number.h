/* Numbers as spreadsheets show them: "0,5", "1,234.5", "1.234,5", "1 234", "95%". */
#ifndef BE_BASE_LOCALIZED_NUMBER_H
#define BE_BASE_LOCALIZED_NUMBER_H

/* Whether the text is one finite number with `decimal_mark`, which is '.' or ','. */
bool be_parse_localized_number(const char *text, char decimal_mark, double *value);

#endif

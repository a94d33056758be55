/* Numbers to decimal text, in any locale. Each function returns the end of the text, which has no NUL, and
 * may write up to BE_DECIMAL_CAPACITY bytes. */
#ifndef BE_BASE_DECIMAL_H
#define BE_BASE_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

constexpr size_t BE_DECIMAL_CAPACITY = 32;

char *be_write_integer(char *text, int64_t value);
/* The shortest text of at least 15 digits' precision that parses to the same double. */
char *be_write_double(char *text, double value);
/* Without trailing zeros. `decimals` is at most 15. */
char *be_write_rounded(char *text, double value, int decimals);
/* As "%.*f", truncated to the capacity. `decimals` is at most 6. */
char *be_write_fixed(char *text, double value, int decimals);

#endif

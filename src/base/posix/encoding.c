#include <errno.h>
#include <iconv.h>

#include "base/ascii.h"
#include "base/os.h"
#include "base/string_buffer.h"

/* Returns an error number, or 0. */
static int convert_bytes(iconv_t converter, char *input, size_t *input_left, be_string_buffer *decoded) {
    int code;
    do {
        char buffer[4096], *output = buffer;
        size_t output_left = sizeof buffer;
        code = iconv(converter, &input, input_left, &output, &output_left) == SIZE_MAX ? errno : 0;
        be_string_append_bytes(decoded, buffer, sizeof buffer - output_left);
    } while (code == E2BIG && !decoded->failed);
    return decoded->failed ? ENOMEM : code ? EILSEQ : 0;
}

bool be_os_decode_text(const char *encoding, const char *bytes, size_t size, be_string_buffer *decoded,
                       size_t *invalid_offset) {
#ifdef BE_STATIC_EXECUTABLE /* glibc would load the host's gconv modules, built for another release */
    errno = ENOTSUP;
    if (be_casecmp(encoding, "utf8") != 0)
        return false;
#endif
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t input_left = size;
    const int code = convert_bytes(converter, (char *)bytes, &input_left, decoded);
    iconv_close(converter);
    *invalid_offset = size - input_left;
    errno = code;
    return !code;
}

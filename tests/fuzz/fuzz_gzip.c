/* gzip input, streamed and loaded whole. After a selector byte comes either a gzip file without its first two
 * bytes, or content to wrap in members with valid checksums, which mutation alone never produces. */
#include "fuzz/harness.h"

static void append_integer(be_string_buffer *file, uint32_t value, size_t size) {
    for (size_t i = 0; i < size; i++)
        be_string_append_bytes(file, &(char){(char)(value >> 8 * i)}, 1);
}

static uint32_t compute_crc32(const uint8_t *data, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t bit = 0; bit < 8 * size; bit++)
        crc = crc >> 1 ^ ((crc ^ data[bit / 8] >> bit % 8) & 1 ? 0xedb88320 : 0);
    return ~crc;
}

/* One stored block, of at most 65,535 bytes. */
static void append_member(be_string_buffer *file, const uint8_t *data, uint32_t size) {
    be_string_append_bytes(file, "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01", 11);
    append_integer(file, size, 2);
    append_integer(file, ~size, 2);
    be_string_append_bytes(file, (const char *)data, size);
    append_integer(file, compute_crc32(data, size), 4);
    append_integer(file, size, 4);
}

/* Returns whether the file is valid, and requires each window to equal that part of `expected`, unless it is
 * NULL. */
static bool stream_file(const char *path, size_t window_length, const be_window *expected) {
    be_source source;
    boxeval_error error;
    if (!be_source_open_streaming(&source, path, &error))
        return false;
    be_window window = {};
    bool ok = true;
    for (size_t offset = 0; ok && !window.has_end; offset += window.length) {
        be_source_release(&source, offset);
        ok = be_window_load(&window, &source, offset, window_length, &error);
        FUZZ_REQUIRE(!ok || !expected ||
                     (offset + window.length <= expected->length &&
                      window.has_end <= (offset + window.length == expected->length) &&
                      memcmp(window.bytes, expected->bytes + offset, window.length) == 0));
    }
    be_window_free(&window);
    be_source_close(&source);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    const size_t length = 16 + 8 * (size_t)data[0];
    be_string_buffer file = {};
    if (data[0] % 2) {
        for (size_t offset = 1; offset < size; offset += length)
            append_member(&file, data + offset, (uint32_t)BE_MIN(length, size - offset));
    } else {
        be_string_append(&file, "\x1f\x8b");
        be_string_append_bytes(&file, (const char *)data + 1, size - 1);
    }
    const char *path = fuzz_write_file("input.gz", be_string_get(&file), file.length);
    be_string_free(&file);
    be_window content = {};
    const bool is_valid = be_read_file(&content, path, &(boxeval_error){});
    FUZZ_REQUIRE(stream_file(path, length, is_valid ? &content : NULL) == is_valid);
    be_window_free(&content);
    fuzz_read_dataset(path, data[0] & 2, (be_options){});
    return 0;
}

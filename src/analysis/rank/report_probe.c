/* Tells boxeval's own JSON files from predictions. */
#include <boxeval/ranking.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "formats/json/reader.h"

#define FORMAT_PREFIX "\"boxeval-"

constexpr uint32_t MAX_GZIP_REPORT_BYTES = 4U << 20;

typedef struct report_probe {
    be_json_reader reader;
    bool is_report;
} report_probe;

/* "format" is the first key, unless another tool has sorted them. Returns false to stop reading. */
static bool probe_member(void *context, const char *key, char, boxeval_error *error) {
    report_probe *probe = context;
    if (strcmp(key, "format") != 0)
        return strcmp(key, "annotations") != 0 && be_json_skip_value(&probe->reader, error);
    be_window value = {};
    probe->is_report =
        be_window_load(&value, probe->reader.source, probe->reader.offset, strlen(FORMAT_PREFIX), error) &&
        value.length == strlen(FORMAT_PREFIX) && memcmp(value.bytes, FORMAT_PREFIX, value.length) == 0;
    be_window_free(&value);
    return false;
}

static bool probe_source(const be_source *source, boxeval_error *error) {
    const be_runtime runtime = {.threads = 1, .isa = BE_ISA_BASELINE};
    report_probe probe = {
        .reader = {.source = source, .runtime = &runtime, .chunk_bytes = BE_JSON_CHUNK_BYTES}};
    char first;
    const bool is_stopped = be_json_peek(&probe.reader, &first, error) && first == '{' &&
                            !be_json_read_object(&probe.reader, probe_member, &probe, error);
    be_window_free(&probe.reader.window);
    return is_stopped && probe.is_report;
}

/* A pipe can be read only once, and a gzip file of predictions is decompressed again when it is loaded. */
static bool should_probe(const char *path) {
    be_file_status status;
    return strcmp(path, "-") != 0 && be_os_stat(path, &status) && status.type == BE_FILE_REGULAR &&
           (!be_path_has_extension(path, ".gz") || status.size <= MAX_GZIP_REPORT_BYTES);
}

bool boxeval_probe_report(const char *path, bool *is_report, boxeval_error *error) {
    boxeval_error probe_error = {};
    be_source source;
    *is_report = false;
    if (should_probe(path) && be_source_open(&source, path, &probe_error)) {
        *is_report = probe_source(&source, &probe_error);
        be_source_close(&source);
    }
    /* Any other error recurs when the file is loaded. */
    return probe_error.status != BOXEVAL_ERROR_MEMORY || be_fail_memory(error);
}

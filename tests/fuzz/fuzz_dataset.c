/* A directory tree, from locating its files to any analysis. The first line is
 * "GROUND_TRUTH PREDICTIONS [OPTION=VALUE...]", and a line ">PATH" starts each file. */
#include "base/path.h"
#include "fuzz/analyses.h"
#include "fuzz/harness.h"

constexpr size_t MAX_LINE_BYTES = 200;

static const char *find_next_file(const char *start, const char *end) {
    const char *marker = memmem(start, (size_t)(end - start), "\n>", 2);
    return marker ? marker : end;
}

/* Copies the first line and returns its end, or NULL if it could name a path outside the tree. */
static const char *copy_line(char line[static MAX_LINE_BYTES], const char *start, const char *end) {
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    const size_t length = (size_t)((newline ? newline : end) - start);
    if (!length || length >= MAX_LINE_BYTES || !*start ||
        !fuzz_has_only_local_paths((const uint8_t *)start, length))
        return NULL;
    memcpy(line, start, length);
    line[length] = '\0';
    return start + length;
}

/* `marker` is at the "\n>" before a path. */
static bool write_file(const char *marker, const char *end) {
    char path[MAX_LINE_BYTES];
    const char *content = copy_line(path, marker + 2, end);
    if (!content)
        return false;
    content += content < end;
    const size_t size = (size_t)(end - content);
    /* Closing tags and escapes are not paths that a reader lists. */
    const bool is_markup =
        size && (be_path_has_extension(path, ".xml")
                     ? *content == '<'
                     : be_path_has_extension(path, ".json") && (*content == '{' || *content == '['));
    return (is_markup || fuzz_has_only_local_paths((const uint8_t *)content, size)) &&
           fuzz_try_write_file(path, content, size);
}

static bool write_tree(const char *marker, const char *end) {
    fuzz_remove_tree(".");
    bool ok = marker < end;
    for (const char *next; ok && marker < end; marker = next)
        ok = write_file(marker, next = find_next_file(marker + 2, end));
    return ok;
}

/* "-" would read standard input. */
static bool parse_arguments(fuzz_run *run, char *line) {
    run->ground_truth = strsep(&line, " ");
    run->predictions = run->other_predictions = strsep(&line, " ");
    bool ok = run->predictions && strcmp(run->ground_truth, "-") != 0 && strcmp(run->predictions, "-") != 0;
    for (char *value; ok && (value = strsep(&line, " "));) {
        const char *name = strsep(&value, "=");
        ok = value && strcmp(value, "-") != 0 && boxeval_options_set(run->options, name, value, &run->error);
    }
    return ok && boxeval_options_set(run->options, "threads", "1", &run->error) &&
           boxeval_options_set(run->options, "resamples", "100", &run->error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "", *end = text + size;
    const uint64_t selector = be_hash(text, size);
    fuzz_run run = {.analysis = selector & 255,
                    .variant = selector >> 8 & 255,
                    .format = (boxeval_format)((selector >> 16) % (BOXEVAL_FORMAT_SLICE_CSV + 1))};
    char line[MAX_LINE_BYTES];
    FUZZ_REQUIRE(run.options = boxeval_options_new(&run.error));
    if (copy_line(line, text, end) && write_tree(find_next_file(text, end), end) &&
        parse_arguments(&run, line))
        fuzz_run_analysis(&run);
    boxeval_options_free(run.options);
    return 0;
}

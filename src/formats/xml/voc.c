#include "formats/xml/voc.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/path.h"
#include "formats/text/label_files.h"
#include "formats/xml/image_sets.h"
#include "formats/xml/voc_document.h"

constexpr size_t BATCH_FILES = 16;
constexpr size_t SMALL_FILE_BYTES = 32 << 10; /* a larger file is streamed */
constexpr unsigned MAX_THREADS = 8;           /* one parses at a time, so more would only wait */

/* Consecutive files that any thread loads, and that are then parsed in order. */
typedef struct file_batch {
    be_window contents[BATCH_FILES];
    bool is_loaded[BATCH_FILES];
} file_batch;

typedef struct directory_reader {
    be_dataset *dataset;
    const be_voc_files *files;
    const be_options *options;
    file_batch *batches;
    be_xml_path_cache cache;
    bool failed;
    boxeval_error *error;
} directory_reader;

bool be_is_voc(const be_input *input) {
    if (input->source)
        return *input->head == '<' || be_path_has_extension(input->path, ".xml");
    size_t xml_count = 0, text_count = 0;
    for (size_t i = 0; i < input->files->count; i++)
        xml_count += be_path_has_extension(input->files->paths[i], ".xml");
    for (size_t i = 0; xml_count && i < input->files->count; i++)
        text_count += be_is_label_file(input->files->paths[i]);
    return xml_count && xml_count >= text_count;
}

static size_t count_batch_files(const directory_reader *reader, size_t batch_index) {
    return BE_MIN(BATCH_FILES, reader->files->count - batch_index * BATCH_FILES);
}

static void load_batch(void *context, size_t batch_index, unsigned slot, unsigned) {
    const directory_reader *reader = context;
    file_batch *batch = &reader->batches[slot];
    const char **paths = reader->files->paths + batch_index * BATCH_FILES;
    for (size_t i = 0; i < count_batch_files(reader, batch_index); i++) {
        be_window *content = &batch->contents[i];
        batch->is_loaded[i] = be_load_file_head(content, paths[i], SMALL_FILE_BYTES) &&
                              content->length < SMALL_FILE_BYTES && *content->bytes == '<';
    }
}

/* For every other file, such as one with a byte-order mark, or one that cannot be read. */
static bool stream_file(const directory_reader *reader, be_voc_document document) {
    be_source source;
    if (!be_path_is_file(document.path))
        return be_fail(reader->error, "%s: not a regular file; fix or remove it", document.path);
    if (!be_source_open(&source, document.path, reader->error))
        return false;
    document.source = &source;
    const bool ok = be_read_voc_document(reader->dataset, &document, reader->options, reader->error);
    be_source_close(&source);
    return ok;
}

static bool parse_batch(void *context, size_t batch_index, unsigned slot, unsigned) {
    directory_reader *reader = context;
    file_batch *batch = &reader->batches[slot];
    const be_options *options = reader->options;
    const size_t first = batch_index * BATCH_FILES, count = count_batch_files(reader, batch_index);
    bool ok = be_check_not_canceled(&options->runtime, reader->error);
    for (size_t i = 0; ok && i < count; i++) {
        const char *path = reader->files->paths[first + i];
        const be_voc_document document = {path, path + reader->files->prefix, .content = &batch->contents[i],
                                          .cache = &reader->cache};
        ok = (batch->is_loaded[i] ? be_read_voc_document(reader->dataset, &document, options, reader->error)
                                  : stream_file(reader, document)) ||
             be_record_error(options->error_list, BE_CODE_MALFORMED_FILE, reader->error);
    }
    be_report_progress(&options->runtime, "reading", first + count, reader->files->count);
    reader->failed = !ok;
    return ok;
}

static bool read_files(be_dataset *dataset, const be_voc_files *files, const be_options *options,
                       boxeval_error *error) {
    const unsigned thread_count = BE_MIN(options->runtime.threads, MAX_THREADS);
    const size_t slot_count = (size_t)thread_count * BE_SLOTS_PER_THREAD;
    directory_reader reader = {dataset, files, options, be_alloc_zero(slot_count, sizeof(file_batch)),
                               .error = error};
    if (!reader.batches)
        return be_fail_memory(error);
    be_pipeline_run(&(be_pipeline){load_batch, parse_batch, &reader, NULL}, thread_count,
                    (files->count + BATCH_FILES - 1) / BATCH_FILES);
    for (size_t i = 0; i < slot_count * BATCH_FILES; i++)
        be_window_free(&reader.batches[i / BATCH_FILES].contents[i % BATCH_FILES]);
    free(reader.batches);
    be_xml_path_cache_free(&reader.cache);
    return !reader.failed;
}

bool be_read_voc(be_dataset *dataset, const be_input *input, const be_options *options,
                 boxeval_error *error) {
    dataset->layout = BE_LAYOUT_XYXY;
    dataset->class_id_kind = BE_CLASS_ID_NONE;
    dataset->counts_scores = true;
    if (input->source) {
        const be_voc_document document = {input->source->name, be_get_basename(input->path),
                                          .source = input->source};
        return be_read_voc_document(dataset, &document, options, error);
    }
    be_voc_files files;
    const bool ok =
        be_select_voc_files(&files, dataset, input, options, error) &&
        read_files(dataset, &files, options, error) &&
        be_add_background_images(dataset, &files.backgrounds, "in JPEGImages without an XML file", error);
    be_free_voc_files(&files);
    return ok;
}

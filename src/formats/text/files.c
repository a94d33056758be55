#include "formats/text/files.h"

#include "base/error.h"
#include "base/parallel.h"
#include "formats/reader.h"
#include "formats/text/dota_row.h"
#include "formats/text/duplicate_labels.h"
#include "formats/text/row_shapes.h"

#define BATCH_FILES 32
#define MAX_ESTIMATED_ROWS ((size_t)4 << 20)

/* The result of parsing one file. */
typedef struct file_summary {
    size_t end; /* of its rows in the batch */
    size_t repeated_row_count;
    size_t first_line, last_line; /* of its rows; 0 if it has none */
    bool has_boxes, has_polygons;
} file_summary;

/* Consecutive files that one thread parses, and that are then appended to the dataset in order. */
typedef struct file_batch {
    be_window text;
    be_text_row row;
    be_instances instances; /* a class is its number, or its index in `names` */
    be_intern names;        /* reused between batches */
    be_row_set sorted_rows;
    file_summary summaries[BATCH_FILES];
    bool failed;
    boxeval_error error;
} file_batch;

typedef struct batch_reader {
    be_dataset *dataset;
    const be_text_file *files;
    size_t count;
    be_row_format format;
    const be_options *options;
    file_batch *batches;
    uint32_t *class_by_number; /* the index plus one */
    size_t repeated_row_count, repeating_file_count;
    const char *first_repeating_image;
    be_examples images_with_mixed_shapes;
    bool failed;
    boxeval_error *error;
} batch_reader;

static uint32_t get_local_class(file_batch *batch, const be_row_format *format) {
    const be_text_row *row = &batch->row;
    return format->has_class_indices ? (uint32_t)row->class_number
                                     : be_intern_add(&batch->names, row->name, row->name_length);
}

static bool parse_row(file_batch *batch, const be_row_format *format, uint32_t image, file_summary *summary,
                      char **rest) {
    const be_text_row *row = &batch->row;
    be_row_content content;
    if (!(format->is_dota ? be_parse_dota_row(&batch->row, rest, &batch->error)
                          : be_parse_text_row(&batch->row, rest, &batch->error)))
        return false;
    if (!row->name)
        return true;
    if (format->is_dota)
        content =
            (be_row_content){be_compute_bounding_corners(row->numbers, row->count), NAN, row->count, true};
    else if (!be_read_text_row(format, row, &content, &batch->error))
        return false;
    const uint32_t class_index = get_local_class(batch, format);
    if (class_index == BE_NONE)
        return be_fail_memory(&batch->error);
    if ((content.is_polygon || content.geometry_count > 4) &&
        !be_add_row_shapes(&batch->instances, format, row->numbers, &content, &batch->error)) {
        be_truncate_shapes(&batch->instances, batch->instances.count);
        return false;
    }
    /* Until duplicates are removed, an object's area is a hash of its row, so that two polygons with one box
     * differ. */
    if (format->is_ground_truth && format->is_normalized) {
        content.score = be_hash_label_row(row->numbers, row->count);
        summary->has_boxes |= row->count == 4;
        summary->has_polygons |= content.is_polygon;
    }
    return be_instances_add(&batch->instances, image, class_index, content.box, content.score,
                            row->difficult ? BE_DIFFICULT : 0, &batch->error);
}

static bool parse_file(file_batch *batch, const batch_reader *reader, const be_text_file *file,
                       file_summary *summary) {
    be_error_list *error_list = reader->options->error_list;
    if (!be_load_text_file(&batch->text, file, &batch->error))
        return be_record_error(error_list, BE_CODE_MALFORMED_FILE, &batch->error);
    const size_t first = batch->instances.count;
    char *rest = batch->text.bytes;
    for (size_t line = 1; *rest; line++) {
        if (!parse_row(batch, &reader->format, file->image, summary, &rest)) {
            be_error_prefix(&batch->error, "%s:%zu", file->path, line);
            if (!be_record_error(error_list, BE_CODE_MALFORMED_ROW, &batch->error))
                return false;
        } else if (batch->row.name) {
            summary->first_line = summary->first_line ? summary->first_line : line;
            summary->last_line = line;
        }
    }
    return !reader->format.is_normalized || !reader->format.is_ground_truth ||
           be_remove_duplicate_labels(&batch->sorted_rows, &batch->instances, first,
                                      &summary->repeated_row_count, &batch->error);
}

static size_t count_batch_files(const batch_reader *reader, size_t batch_index) {
    return BE_MIN(BATCH_FILES, reader->count - batch_index * BATCH_FILES);
}

static void parse_batch(void *context, size_t batch_index, unsigned slot, unsigned) {
    const batch_reader *reader = context;
    file_batch *batch = &reader->batches[slot];
    batch->instances.is_ground_truth = reader->format.is_ground_truth;
    batch->instances.count = 0;
    be_truncate_shapes(&batch->instances, 0);
    for (size_t i = 0; i < count_batch_files(reader, batch_index) && !batch->failed; i++) {
        file_summary *summary = &batch->summaries[i];
        *summary = (file_summary){};
        batch->failed = !parse_file(batch, reader, &reader->files[batch_index * BATCH_FILES + i], summary);
        summary->end = batch->instances.count;
    }
}

static uint32_t get_dataset_class(batch_reader *reader, const file_batch *batch, uint32_t local_index) {
    if (!reader->format.has_class_indices)
        return be_add_named_class(reader->dataset, batch->names.items[local_index].bytes,
                                  batch->names.items[local_index].length, reader->error);
    if (BE_UNLIKELY(!reader->class_by_number[local_index]))
        reader->class_by_number[local_index] =
            be_add_numbered_class(reader->dataset, local_index, reader->error) + 1;
    return reader->class_by_number[local_index] - 1;
}

static bool append_file(batch_reader *reader, file_batch *batch, const be_text_file *file, size_t first,
                        size_t count) {
    be_instances *destination = &reader->dataset->instances;
    const be_instances *source = &batch->instances;
    if (!be_dataset_begin_source_file(reader->dataset, file->path, reader->error) ||
        !be_instances_reserve(destination, destination->count + count, reader->error))
        return false;
    if (!be_transfer_shapes(destination, destination->count, &batch->instances, first, count))
        return be_fail_memory(reader->error);
    memcpy(destination->box + destination->count, source->box + first, count * sizeof *destination->box);
    memcpy(destination->score + destination->count, source->score + first,
           count * sizeof *destination->score);
    memcpy(destination->image + destination->count, source->image + first,
           count * sizeof *destination->image);
    if (destination->is_ground_truth)
        memcpy(destination->flags + destination->count, source->flags + first,
               count * sizeof *destination->flags);
    uint32_t *classes = destination->class_index + destination->count;
    for (size_t i = 0; i < count; i++)
        if ((classes[i] = get_dataset_class(reader, batch, source->class_index[first + i])) == BE_NONE)
            return be_fail_at(reader->error, "%s", file->path);
    destination->count += count;
    return true;
}

static void count_findings(batch_reader *reader, const be_text_file *file, const file_summary *summary) {
    const char *label = be_get_image_label(&reader->dataset->images[file->image]);
    reader->repeated_row_count += summary->repeated_row_count;
    if (summary->repeated_row_count && !reader->repeating_file_count++)
        reader->first_repeating_image = label;
    if (summary->has_boxes && summary->has_polygons)
        be_examples_add(&reader->images_with_mixed_shapes, label);
}

static void add_finding_notes(const batch_reader *reader) {
    const be_examples *mixed = &reader->images_with_mixed_shapes;
    reader->dataset->has_removed_records |= reader->repeated_row_count != 0;
    be_add_note(
        &reader->dataset->notes, BE_CODE_REPEATED_LABELS, reader->repeated_row_count,
        "%zu repeated label row%s in %zu file%s, first for \"%s\"; identical rows count as one object, as in "
        "YOLO",
        reader->repeated_row_count, be_pluralize(reader->repeated_row_count), reader->repeating_file_count,
        be_pluralize(reader->repeating_file_count), reader->first_repeating_image);
    be_add_note(
        &reader->dataset->notes, BE_CODE_MIXED_LABEL_SHAPES, mixed->count,
        "%zu label file%s box rows and polygon rows (%s); each row is read as what it is, but Ultralytics "
        "misreads the boxes of such a file as polygons",
        mixed->count, mixed->count == 1 ? " mixes" : "s mix", mixed->text);
}

static bool append_batch(batch_reader *reader, file_batch *batch, size_t batch_index) {
    if (batch->failed) {
        *reader->error = batch->error;
        return false;
    }
    /* Reserving the estimated total at once keeps the columns on huge pages. */
    const size_t estimated_count = batch->instances.count * (reader->count / BATCH_FILES + 1) * 3 / 2;
    be_instances *instances = &reader->dataset->instances;
    if (batch_index == 0 &&
        !be_instances_reserve(instances, instances->count + BE_MIN(estimated_count, MAX_ESTIMATED_ROWS),
                              reader->error))
        return false;
    for (size_t i = 0, first = 0; i < count_batch_files(reader, batch_index);
         first = batch->summaries[i++].end) {
        const be_text_file *file = &reader->files[batch_index * BATCH_FILES + i];
        const size_t row_count = batch->summaries[i].end - first;
        const file_summary *summary = &batch->summaries[i];
        count_findings(reader, file, summary);
        if (!(row_count ? append_file(reader, batch, file, first, row_count)
                        : be_dataset_add_input_file(reader->dataset, file->path, reader->error)))
            return false;
        if (reader->format.is_dota && row_count && summary->last_line - summary->first_line + 1 == row_count)
            reader->dataset->source_files[reader->dataset->source_file_count - 1].first_line =
                summary->first_line;
    }
    return true;
}

static bool commit_batch(void *context, size_t batch_index, unsigned slot, unsigned) {
    batch_reader *reader = context;
    reader->failed = !be_check_not_canceled(&reader->options->runtime, reader->error) ||
                     !append_batch(reader, &reader->batches[slot], batch_index);
    be_report_progress(&reader->options->runtime, "reading",
                       batch_index * BATCH_FILES + count_batch_files(reader, batch_index), reader->count);
    return !reader->failed;
}

static void set_dataset_format(be_dataset *dataset, const be_row_format *format) {
    dataset->layout = format->is_normalized ? BE_LAYOUT_CXCYWHN
                      : format->is_dota     ? BE_LAYOUT_XYXY
                                            : BE_LAYOUT_AUTO;
    dataset->skeleton.is_yolo = format->is_normalized;
    dataset->class_id_kind = format->has_class_indices ? BE_CLASS_ID_INDEX : BE_CLASS_ID_NONE;
    dataset->score_may_be_first = !format->is_ground_truth && !format->has_polygons && !format->has_keypoints;
    dataset->score_column = format->is_normalized && !format->is_ground_truth ? BE_SCORE_LAST : BE_SCORE_AUTO;
}

static void free_batch(file_batch *batch) {
    be_window_free(&batch->text);
    be_text_row_free(&batch->row);
    be_instances_free(&batch->instances);
    be_intern_free(&batch->names);
    free(batch->sorted_rows.items);
}

bool be_read_text_files(be_dataset *dataset, const be_text_file *files, size_t count, be_row_format format,
                        const be_options *options, boxeval_error *error) {
    format.is_ground_truth = dataset->instances.is_ground_truth;
    be_apply_iou_types(&format, options);
    if (!format.is_dota && !be_find_row_format(&format, files, count, options, error))
        return false;
    set_dataset_format(dataset, &format);
    /* Errors are collected by one thread, in file order. */
    const unsigned thread_count = options->error_list ? 1 : options->runtime.threads;
    const size_t slot_count = (size_t)thread_count * BE_SLOTS_PER_THREAD;
    batch_reader reader = {dataset, files, count, format, options, .error = error};
    reader.batches = be_alloc_zero(slot_count, sizeof *reader.batches);
    reader.class_by_number = calloc(BE_MAX_CLASSES, sizeof *reader.class_by_number);
    reader.failed = !((reader.batches && reader.class_by_number) || be_fail_memory(error));
    if (!reader.failed)
        be_pipeline_run(&(be_pipeline){parse_batch, commit_batch, &reader, NULL}, thread_count,
                        (count + BATCH_FILES - 1) / BATCH_FILES);
    for (size_t i = 0; reader.batches && i < slot_count; i++)
        free_batch(&reader.batches[i]);
    add_finding_notes(&reader);
    free(reader.batches);
    free(reader.class_by_number);
    return !reader.failed;
}

#include "report/convert/export.h"

#include "base/error.h"
#include "detect/sample.h"
#include "geometry/iou_type.h"
#include "report/convert/values.h"

constexpr size_t IMAGES_PER_ITEM = 32;
constexpr size_t FLUSH_BYTES = 64 << 10;
constexpr size_t RETAINED_BYTES = 8; /* which a footer may remove */

static const be_export_format *const formats[] = {&be_coco_export_format, &be_yolo_export_format,
                                                  &be_voc_export_format, &be_csv_export_format};

/* Formats items of images in parallel, and collects their text and errors in order. */
typedef struct export_job {
    be_export *export;
    be_export_writer *writers; /* of each slot */
    const be_output_directory *directory;
    be_string_buffer text; /* of a format that is one file: what is not written yet */
    int descriptor;
    const char *path;
    boxeval_error *error;
    bool ok;
} export_job;

static bool add_label_file(be_export_writer *writer, const be_output_directory *directory) {
    const be_export *export = writer->export;
    be_string_buffer *name = &writer->scratch;
    name->length = 0;
    if (export->format->append_label_directory)
        export->format->append_label_directory(name, export);
    be_string_append(name, export->catalog->stems[writer->image]);
    be_string_append(name, export->format->extension);
    const size_t length = writer->text.length;
    writer->text.length = 0;
    return !name->failed && !writer->text.failed &&
           be_add_output_file(directory, name->bytes, writer->text.bytes, length, &writer->error);
}

static void format_item(void *context, size_t item, unsigned slot, unsigned) {
    const export_job *job = context;
    const be_eval_set *eval_set = job->export->eval_set;
    be_export_writer *writer = &job->writers[slot];
    const size_t end = BE_MIN((item + 1) * IMAGES_PER_ITEM, eval_set->image_count);
    bool ok = be_check_not_canceled(&job->export->options->runtime, &writer->error);
    for (writer->image = item * IMAGES_PER_ITEM; ok && writer->image < end; writer->image++) {
        const be_box extent =
            be_convert_to_pixels((be_box){0, 0, 1, 1}, BE_LAYOUT_XYWHN, &eval_set->images[writer->image]);
        writer->extent = (be_point){extent.w, extent.h};
        writer->scratch.length = 0;
        ok = job->export->format->append_image(writer) &&
             (!job->directory || add_label_file(writer, job->directory));
    }
    if (writer->text.failed || writer->scratch.failed)
        (void)be_fail_memory(&writer->error);
}

static bool flush_text(export_job *job, size_t retained_size) {
    be_string_buffer *text = &job->text;
    if (text->failed)
        return be_fail_memory(job->error);
    const size_t size = text->length - retained_size;
    if (!be_write_all(job->descriptor, text->bytes, size))
        return be_fail_system(job->error, "write", job->path);
    if (retained_size)
        memmove(text->bytes, text->bytes + size, retained_size);
    text->length = retained_size;
    return true;
}

static bool collect_item(void *context, size_t, unsigned slot, unsigned) {
    export_job *job = context;
    be_export_writer *writer = &job->writers[slot];
    be_string_append_bytes(&job->text, writer->text.bytes, writer->text.length);
    writer->text.length = 0;
    if (writer->error.status != BOXEVAL_OK)
        *job->error = writer->error;
    job->ok = writer->error.status == BOXEVAL_OK &&
              (job->text.length < FLUSH_BYTES || flush_text(job, RETAINED_BYTES));
    return job->ok;
}

static bool write_images(export_job *job) {
    be_export *export = job->export;
    const be_runtime *runtime = &export->options->runtime;
    const size_t image_count = export->eval_set->image_count;
    const unsigned threads = be_choose_thread_count(runtime, export->rows->count + 16 * image_count);
    const size_t slot_count = (size_t)threads * BE_SLOTS_PER_THREAD;
    job->writers = be_arena_alloc(&export->arena, slot_count, sizeof *job->writers);
    job->ok = job->writers || be_fail_memory(job->error);
    if (!job->ok)
        return false;
    for (size_t i = 0; i < slot_count; i++)
        job->writers[i] = (be_export_writer){export, .runs.isa = runtime->isa};
    be_pipeline_run(&(be_pipeline){format_item, collect_item, .context = job}, threads,
                    (image_count + IMAGES_PER_ITEM - 1) / IMAGES_PER_ITEM);
    for (be_export_writer *writer = job->writers; writer < job->writers + slot_count; writer++) {
        export->counts.clipped += writer->counts.clipped;
        export->counts.traced += writer->counts.traced;
        export->counts.repeated += writer->counts.repeated;
        export->counts.unwritten_quads += writer->counts.unwritten_quads;
        be_string_free(&writer->text);
        be_string_free(&writer->scratch);
        be_runs_free(&writer->runs);
        be_outline_free(&writer->outline);
    }
    return job->ok;
}

/* The last step that can fail comes before the output appears. */
static bool add_job_notes(const export_job *job) {
    be_add_loss_notes(job->export);
    return (!job->text.failed && !job->export->notes->arena.failed) || be_fail_memory(job->error);
}

static bool fill_directory(void *context, const be_output_directory *directory, boxeval_error *error) {
    export_job *job = context;
    const be_export_format *format = job->export->format;
    job->directory = directory;
    return write_images(job) &&
           (!format->add_other_files || format->add_other_files(job->export, directory, error)) &&
           add_job_notes(job);
}

static bool fill_file(void *context, int descriptor) {
    export_job *job = context;
    const be_export_format *format = job->export->format;
    job->descriptor = descriptor;
    if (format->append_header)
        format->append_header(&job->text, job->export);
    if (!write_images(job))
        return false;
    if (format->append_footer)
        format->append_footer(&job->text, job->export);
    return job->ok = add_job_notes(job) && flush_text(job, 0);
}

/* be_stream_file knows only errno, so the job's own error takes precedence. */
static bool write_one_file(export_job *job) {
    boxeval_error file_error;
    job->ok = true;
    if (be_stream_file(job->path, fill_file, job, &file_error))
        return true;
    if (job->ok)
        *job->error = file_error;
    return false;
}

/* Those that --iou-type names, or else all that the rows have. Four-corner polygons among others are masks.
 */
static unsigned select_shape_kinds(const be_export *export) {
    const be_iou_types *types = &export->options->iou_types;
    const be_shape_statistics *shapes = &export->shapes;
    unsigned requested = types->count ? 0 : ~0U, present = 0;
    for (size_t i = 0; i < types->count; i++)
        requested |= 1U << types->items[i]->shape_kind;
    for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++)
        present |= shapes->shape_counts[kind] ? 1U << kind : 0;
    if (!types->count && !shapes->rotated_count && shapes->shape_counts[BE_SHAPE_QUAD] < shapes->row_count)
        present &= ~(1U << BE_SHAPE_QUAD);
    return requested & present & export->format->shape_kinds;
}

static bool check_shapes(be_export *export, boxeval_error *error) {
    for (be_shape_kind kind = 0; kind < BE_SHAPE_KIND_COUNT; kind++)
        for (size_t row = 0; be_writes_shapes(export, kind) && row < export->rows->count; row++) {
            const be_shape *shape = be_get_shape(export->rows, kind, row);
            if (shape && (shape->flags & BE_SHAPE_INVALID)) {
                (void)be_fail(error, "%s (--iou-type bbox converts only the boxes)",
                              ((const be_invalid_shape *)shape)->message);
                return be_fail_at_exported_row(export, row, error);
            }
            if (shape && kind == BE_SHAPE_KEYPOINTS)
                export->keypoint_count = BE_MAX(export->keypoint_count, ((const be_keypoints *)shape)->count);
        }
    return true;
}

static bool check_sizes(const be_export *export, boxeval_error *error) {
    const be_eval_set *eval_set = export->eval_set;
    if (export->is_normalized == be_layouts[export->layout].is_normalized)
        return true;
    be_examples unsized = {};
    for (size_t i = 0; i < eval_set->image_count; i++)
        if (export->spans[i].count && !be_has_image_size(&eval_set->images[i]))
            be_examples_add(&unsized, be_get_image_label(&eval_set->images[i]));
    return !unsized.count ||
           be_fail(error,
                   "%s: %s takes %s, but the size of %zu image%s is unknown (%s); pass %s--image-dir DIR, "
                   "--image-sizes CSV or, if all images have one size, --image-size WxH",
                   eval_set->gt_dataset->path, export->format->name,
                   export->is_normalized ? "normalized coordinates" : "pixels", unsized.count,
                   be_pluralize(unsized.count), unsized.text,
                   export->catalog->has_ground_truth ? "" : "--ground-truth GT, ");
}

static bool format_classes(be_export *export, boxeval_error *error) {
    export->class_texts =
        be_arena_alloc(&export->arena, export->eval_set->class_count, sizeof *export->class_texts);
    be_string_buffer text = {};
    for (size_t i = 0; export->class_texts && i < export->eval_set->class_count; i++) {
        text.length = 0;
        export->format->append_class(&text, export, i);
        export->class_texts[i] = be_arena_copy_string(&export->arena, be_string_get(&text), text.length);
    }
    const bool ok = !text.failed && !export->arena.failed;
    be_string_free(&text);
    return ok || be_fail_memory(error);
}

static bool prepare_export(be_export *export, boxeval_error *error) {
    const be_export_format *format = export->format;
    export->shapes = be_count_shapes(export->rows);
    /* A polygon without four corners is also stored as an invalid quad, which only --iou-type obb reads. */
    for (size_t row = 0;
         export->rows->shapes && !export->options->iou_types.count && row < export->rows->count; row++) {
        const be_shape *quad = be_get_shape(export->rows, BE_SHAPE_QUAD, row);
        export->shapes.shape_counts[BE_SHAPE_QUAD] -=
            quad && (quad->flags & BE_SHAPE_INVALID) && be_get_shape(export->rows, BE_SHAPE_MASK, row);
    }
    export->shape_kinds = select_shape_kinds(export);
    for (size_t row = 0; export->rows->is_ground_truth && row < export->rows->count; row++)
        export->flags |= export->rows->flags[row];
    for (size_t row = 0; !export->rows->is_ground_truth && row < export->rows->count; row++)
        export->omitted_count += !be_is_row_exported(export, row);
    return (!format->prepare || format->prepare(export, error)) && check_shapes(export, error) &&
           check_sizes(export, error) && format_classes(export, error) &&
           (!format->extension || be_make_output_stems(export->catalog, error));
}

bool be_write_export(be_catalog *catalog, bool are_predictions, const char *format_name, const char *path,
                     const be_options *options, be_notes *notes, boxeval_error *error) {
    const be_eval_set *eval_set = catalog->eval_set;
    be_export export = {.catalog = catalog,
                        .eval_set = eval_set,
                        .options = options,
                        .rows = are_predictions ? &eval_set->predictions : &eval_set->objects,
                        .spans = are_predictions ? eval_set->prediction_rows : eval_set->object_rows,
                        .layout = are_predictions ? eval_set->pred_layout : eval_set->gt_layout,
                        .notes = notes};
    for (size_t i = 0; i < BE_COUNT(formats); i++)
        if (strcmp(formats[i]->name, format_name) == 0)
            export.format = formats[i];
    if (!export.format)
        return be_fail_usage(error, "--to %.80s: choose coco, yolo, voc or csv", format_name);
    export_job job = {&export, .path = path, .error = error};
    const bool ok = prepare_export(&export, error) &&
                    (export.format->extension ? be_write_directory(path, fill_directory, &job, error)
                                              : write_one_file(&job));
    be_string_free(&job.text);
    be_arena_free(&export.arena);
    return ok;
}

/* The pixels of a browser's image: a thumbnail, and sharper patches around errors that it would blur. */
#include "report/html/browser.h"
#include "report/images/overlay.h"

/* In pixels: */
constexpr double MIN_THUMBNAIL_SIDE = 640;
constexpr double MAX_THUMBNAIL_SIDE = 1280;
constexpr double MIN_ERROR_SIDE = 32; /* for a legible crop */
constexpr size_t MAX_PATCHED_SIDE = 4096;
/* Of the image's longer side: */
constexpr double CROP_SIDE = 0.06; /* MIN_CROP_SIDE in browser_frame.js */
constexpr double PATCH_SIDE = 0.09;

constexpr double MIN_PATCH_ZOOM = 1.4; /* of the file over its thumbnail */
constexpr size_t MAX_PATCHES = 24;
constexpr int JPEG_QUALITY = 70;

/* The box of the image's error at the operating point from `*index` on, which it advances. NULL at the end.
 */
static const be_box *find_next_error(const be_error_examples *examples, uint32_t image, uint32_t *index) {
    const be_eval_set *eval_set = examples->analysis->evaluation->eval_set;
    const be_span objects = be_get_object_rows(eval_set, image),
                  predictions = be_get_prediction_rows(eval_set, image);
    while (*index < objects.count + predictions.count) {
        const bool is_object = *index < objects.count;
        const uint32_t row = is_object ? objects.first + *index : predictions.first + *index - objects.count,
                       group = (is_object ? examples->object_groups : examples->prediction_groups)[row];
        ++*index;
        if (group != BE_NONE && be_is_operating_error(&examples->groups[group].key))
            return &(is_object ? eval_set->objects.box : eval_set->predictions.box)[row];
    }
    return NULL;
}

/* Larger for an image whose errors are small, by the harmonic mean of their sides. */
static double choose_thumbnail_side(const be_error_examples *examples, uint32_t image) {
    const be_image_frame frame =
        be_compute_image_frame(examples->analysis->evaluation->eval_set, image, 0, 0);
    double sum = 0, count = 0;
    const be_box *box;
    for (uint32_t index = 0; (box = find_next_error(examples, image, &index)); count++)
        sum += 1 / fmax(fmax(box->w, box->h), 1);
    const double side = MIN_ERROR_SIDE * fmax(frame.width, frame.height) * sum / fmax(count, 1);
    return fmin(fmax(side, MIN_THUMBNAIL_SIDE), MAX_THUMBNAIL_SIDE);
}

/* The center of each small error whose crop no earlier patch covers, in fractions of the image. */
static size_t list_patch_centers(be_point centers[static MAX_PATCHES], const be_browser_image *image,
                                 const be_error_examples *examples, double thumbnail_side) {
    const double width = image->thumbnail.width, height = image->thumbnail.height, side = fmax(width, height);
    const be_image_frame frame =
        be_compute_image_frame(examples->analysis->evaluation->eval_set, image->index, width, height);
    const double max_offset = (PATCH_SIDE - CROP_SIDE) / 2 * side;
    size_t count = 0;
    const be_box *box;
    for (uint32_t index = 0;
         count < MAX_PATCHES && (box = find_next_error(examples, image->index, &index));) {
        const be_point center = {(box->x + box->w / 2) / frame.width, (box->y + box->h / 2) / frame.height};
        bool is_needed = fmax(box->w / frame.width * width, box->h / frame.height * height) / side <
                         MIN_ERROR_SIDE / thumbnail_side;
        for (size_t i = 0; is_needed && i < count; i++)
            is_needed = fmax(fabs(center.x - centers[i].x) * width, fabs(center.y - centers[i].y) * height) >
                        max_offset;
        if (is_needed)
            centers[count++] = center;
    }
    return count;
}

static void append_patch(be_string_buffer *patches, const be_bitmap *bitmap, be_point center) {
    const double width = bitmap->width, height = bitmap->height,
                 side = ceil(PATCH_SIDE * fmax(width, height));
    be_bitmap patch = {.width = (int)fmin(side, width), .height = (int)fmin(side, height)};
    const double x = fmax(fmin(round(center.x * width - side / 2), width - patch.width), 0),
                 y = fmax(fmin(round(center.y * height - side / 2), height - patch.height), 0);
    patch.pixels = bitmap->pixels + BE_CHANNEL_COUNT * (size_t)(y * width + x);
    be_string_appendf(patches, "%.5f %.5f %.5f %.5f ", x / width, y / height, patch.width / width,
                      patch.height / height);
    be_string_append_base64_jpeg(patches, &patch,
                                 (be_jpeg_params){.quality = JPEG_QUALITY, .pitch = bitmap->width});
    be_string_append(patches, ";");
}

bool be_encode_browser_image(be_browser_image *image, const be_error_examples *examples) {
    const be_image *record = &examples->analysis->evaluation->eval_set->images[image->index];
    const double side = choose_thumbnail_side(examples, image->index);
    image->thumbnail = be_make_thumbnail(image->path, record, (size_t)side, JPEG_QUALITY);
    const be_thumbnail *thumbnail = &image->thumbnail;
    be_point centers[MAX_PATCHES];
    const size_t count =
        thumbnail->base64.length && BE_MAX(thumbnail->width, thumbnail->height) >= MIN_PATCH_ZOOM * side
            ? list_patch_centers(centers, image, examples, side)
            : 0;
    if (!count)
        return !thumbnail->base64.failed;
    const be_loaded_image loaded = be_load_image(image->path, record, MAX_PATCHED_SIDE);
    /* The patches stop at the thumbnail's size, so that they about double the page at most. */
    for (size_t i = 0; loaded.bitmap.pixels && i < count && image->patches.length < thumbnail->base64.length;
         i++)
        append_patch(&image->patches, &loaded.bitmap, centers[i]);
    const bool ok = loaded.bitmap.pixels || loaded.failure_reason;
    free(loaded.bitmap.pixels);
    return ok && !image->patches.failed && !thumbnail->base64.failed;
}

#include "report/images/load_image.h"

#include <errno.h>
#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/os.h"
#include "formats/image_header.h"

constexpr double MAX_ASPECT_ERROR = 0.02; /* relative; resizing also rounds each side to a pixel */

/* The mean of the pixels of `image` that pixel (x, y) of a smaller copy covers. */
static void average_pixels(uint8_t *pixel, const be_bitmap *image, size_t x, size_t y, size_t width,
                           size_t height) {
    const size_t left = x * (size_t)image->width / width, right = (x + 1) * (size_t)image->width / width;
    const size_t top = y * (size_t)image->height / height, bottom = (y + 1) * (size_t)image->height / height;
    const size_t count = BE_MAX((right - left) * (bottom - top), 1);
    size_t sums[BE_CHANNEL_COUNT] = {};
    for (size_t row = top; row < bottom; row++)
        for (size_t column = left; column < right; column++)
            for (size_t channel = 0; channel < BE_CHANNEL_COUNT; channel++)
                sums[channel] +=
                    image->pixels[(row * (size_t)image->width + column) * BE_CHANNEL_COUNT + channel];
    for (size_t channel = 0; channel < BE_CHANNEL_COUNT; channel++)
        pixel[channel] = (uint8_t)((sums[channel] + count / 2) / count);
}

static be_bitmap downscale_image(const be_bitmap *image, unsigned orientation, size_t max_side) {
    /* For EXIF's 1 to 8: which stored axes are flipped. From 5 on they are also transposed. */
    const bool flip_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool flip_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const bool is_transposed = be_is_transposed(orientation);
    const size_t longest = BE_MAX((size_t)BE_MAX(image->width, image->height), max_side);
    const size_t width = BE_MAX((size_t)image->width * max_side / longest, 1),
                 height = BE_MAX((size_t)image->height * max_side / longest, 1);
    const be_bitmap scaled = {be_alloc(width * height, BE_CHANNEL_COUNT),
                              (int)(is_transposed ? height : width), (int)(is_transposed ? width : height)};
    for (size_t y = 0; scaled.pixels && y < height; y++)
        for (size_t x = 0; x < width; x++) {
            const size_t flipped_x = flip_x ? width - 1 - x : x, flipped_y = flip_y ? height - 1 - y : y;
            const size_t index =
                is_transposed ? flipped_x * height + flipped_y : flipped_y * width + flipped_x;
            average_pixels(scaled.pixels + index * BE_CHANNEL_COUNT, image, x, y, width, height);
        }
    return scaled;
}

static be_size_warning check_aspect_ratio(const be_image *image, uint32_t width, uint32_t height) {
    be_size_warning warning = {};
    if (be_has_image_size(image) &&
        fabs(width * image->height - height * image->width) >
            MAX_ASPECT_ERROR * width * image->height + fmax(image->width, image->height))
        be_format(warning.text, sizeof warning.text, "the file is %ux%u, but the ground truth says %gx%g",
                  width, height, image->width, image->height);
    return warning;
}

be_loaded_image be_load_image(const char *path, const be_image *image, size_t max_side) {
    be_file_status status;
    if (!path || !be_os_stat(path, &status) || status.type != BE_FILE_REGULAR)
        return (be_loaded_image){.failure_reason = "image not found"};
    be_loaded_image loaded = {.failure_reason = "image corrupt, or not JPEG, PNG or BMP"};
    unsigned orientation;
    if (!be_read_image_header(path, &loaded.width, &loaded.height, &orientation))
        return loaded;
    if (be_has_too_many_pixels(loaded.width, loaded.height) || status.size > BE_MAX_THUMBNAIL_BYTES) {
        loaded.failure_reason = "image too large to show";
        return loaded;
    }
    const bool labeled_as_stored = be_is_transposed(orientation) && loaded.width != loaded.height &&
                                   image->width == loaded.height && image->height == loaded.width;
    errno = 0;
    const be_bitmap decoded = be_decode_image(path, max_side);
    if (!decoded.pixels && errno == ENOMEM)
        loaded.failure_reason = NULL;
    if (decoded.pixels && decoded.width > 0 && decoded.height > 0) {
        orientation = labeled_as_stored ? 1 : orientation;
        if (!labeled_as_stored)
            loaded.size_warning = check_aspect_ratio(image, loaded.width, loaded.height);
        const bool is_final = orientation == 1 && (size_t)BE_MAX(decoded.width, decoded.height) <= max_side;
        loaded.bitmap = is_final ? decoded : downscale_image(&decoded, orientation, max_side);
        loaded.failure_reason = NULL;
    }
    if (loaded.bitmap.pixels != decoded.pixels)
        free(decoded.pixels);
    return loaded;
}

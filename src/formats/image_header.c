/* No single library reads size and rotation for all these formats, and libtiff alone would add a millisecond
 * to every start of the command. EXIF data is a TIFF directory, so one function reads both. */
#include "formats/image_header.h"

#include <string.h>

#include "base/limits.h"
#include "base/os.h"

enum {
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_ORIENTATION = 274
};
typedef enum byte_order {
    LITTLE,
    BIG
} byte_order;

typedef struct image_file {
    int descriptor;
    uint64_t start, length; /* of the buffered bytes */
    bool is_truncated;      /* a read went past the end */
    size_t box_count;       /* scanned so far */
    unsigned char bytes[1024];
} image_file;

typedef struct header_fields {
    uint64_t width, height, orientation;
} header_fields;

/* Up to 16 bytes; zeros past the end of the file. */
static const unsigned char *read_bytes(image_file *file, uint64_t offset, size_t count) {
    static const unsigned char zeros[16];
    if (offset < file->start || offset - file->start > file->length ||
        count > file->length - (offset - file->start)) {
        const ptrdiff_t read_count = be_os_read_at(file->descriptor, file->bytes, sizeof file->bytes, offset);
        file->start = offset;
        file->length = read_count > 0 ? (uint64_t)read_count : 0;
        if (count > file->length) {
            file->is_truncated = true;
            return zeros;
        }
    }
    return file->bytes + (offset - file->start);
}

static uint64_t read_integer(image_file *file, uint64_t offset, size_t count, byte_order order) {
    const unsigned char *bytes = read_bytes(file, offset, count);
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[order == BIG ? i : count - 1 - i];
    return value;
}

static bool has_signature(image_file *file, uint64_t offset, const char *text) {
    return memcmp(read_bytes(file, offset, strlen(text)), text, strlen(text)) == 0;
}

/* The first directory of the TIFF or BigTIFF data at `base`. */
static header_fields read_tiff(image_file *file, uint64_t base) {
    header_fields fields = {};
    const byte_order order = has_signature(file, base, "MM") ? BIG : LITTLE;
    const uint64_t version = read_integer(file, base + 2, 2, order);
    if (version != 42 && version != 43)
        return fields;
    const size_t word_size = version == 43 ? 8 : 4, count_bytes = version == 43 ? 8 : 2;
    uint64_t offset = base + read_integer(file, base + word_size, word_size, order);
    const uint64_t count = read_integer(file, offset, count_bytes, order);
    offset += count_bytes;
    for (uint64_t i = 0; i < count && i < BE_MAX_HEADER_SEGMENTS && !file->is_truncated;
         i++, offset += 4 + 2 * word_size) {
        const uint64_t tag = read_integer(file, offset, 2, order),
                       type = read_integer(file, offset + 2, 2, order);
        const uint64_t value = read_integer(file, offset + 4 + word_size,
                                            type == 3    ? 2
                                            : type == 16 ? 8
                                                         : 4,
                                            order);
        if (tag == TAG_WIDTH)
            fields.width = value;
        else if (tag == TAG_HEIGHT)
            fields.height = value;
        else if (tag == TAG_ORIENTATION)
            fields.orientation = value;
    }
    return fields;
}

/* Damaged EXIF data means no rotation, as it does to decoders. */
static uint64_t read_orientation(image_file *file, uint64_t offset) {
    const uint64_t orientation =
        read_tiff(file, offset + (has_signature(file, offset, "Exif") ? 6 : 0)).orientation;
    file->is_truncated = false;
    return orientation;
}

static header_fields read_jpeg(image_file *file) {
    header_fields fields = {};
    for (uint64_t offset = 2, step = 0; step < BE_MAX_HEADER_SEGMENTS && !file->is_truncated; step++) {
        const uint64_t marker = read_integer(file, offset, 2, BIG);
        if (marker < 0xffc0 || marker == 0xffff) { /* padding between segments */
            offset++;
            continue;
        }
        if (marker == 0xffda) /* start of scan */
            break;
        if (marker <= 0xffcf && marker != 0xffc4 && marker != 0xffc8 && marker != 0xffcc) {
            fields.height = read_integer(file, offset + 5, 2, BIG);
            fields.width = read_integer(file, offset + 7, 2, BIG);
            break;
        }
        if (marker == 0xffe1 && !fields.orientation && has_signature(file, offset + 4, "Exif"))
            fields.orientation = read_orientation(file, offset + 4);
        offset += 2 + read_integer(file, offset + 2, 2, BIG);
    }
    return fields;
}

/* Encoders write IDAT chunks of one size, so a probe for the same chunk header skips most of them unread. */
static uint64_t skip_equal_chunks(image_file *file, uint64_t offset, uint64_t chunk_size,
                                  uint64_t file_size) {
    const uint64_t header = read_integer(file, offset, 8, BIG);
    for (uint64_t count = (file_size - offset) / chunk_size; count > 1; count /= 2)
        if (read_integer(file, offset + (count - 1) * chunk_size, 8, BIG) == header)
            return offset + count * chunk_size;
    return offset + chunk_size;
}

/* eXIf may follow the pixel data. A file truncated within that data still has its size. */
static header_fields read_png(image_file *file) {
    header_fields fields = {read_integer(file, 16, 4, BIG), read_integer(file, 20, 4, BIG), 0};
    be_file_status status;
    if (!has_signature(file, 12, "IHDR") || !be_os_stat_descriptor(file->descriptor, &status))
        return (header_fields){};
    bool has_pixels = false;
    for (uint64_t offset = 8, step = 0;
         step < BE_MAX_HEADER_SEGMENTS && !file->is_truncated && !has_signature(file, offset + 4, "IEND");
         step++) {
        const uint64_t chunk_size = 12 + read_integer(file, offset, 4, BIG), file_size = status.size;
        const bool is_pixel_data = has_signature(file, offset + 4, "IDAT") && offset < file_size;
        has_pixels |= is_pixel_data;
        if (has_signature(file, offset + 4, "eXIf"))
            fields.orientation = read_orientation(file, offset + 8);
        offset = is_pixel_data ? skip_equal_chunks(file, offset, chunk_size, file_size) : offset + chunk_size;
    }
    file->is_truncated &= !has_pixels;
    return fields;
}

static header_fields read_bmp(image_file *file) {
    const uint64_t header_size = read_integer(file, 14, 4, LITTLE);
    if (header_size == 12)
        return (header_fields){read_integer(file, 18, 2, LITTLE), read_integer(file, 20, 2, LITTLE), 0};
    if (header_size < 16 || header_size > 124)
        return (header_fields){};
    const uint64_t height = read_integer(file, 22, 4, LITTLE); /* negative where rows run downwards */
    return (header_fields){read_integer(file, 18, 4, LITTLE),
                           height >> 31 ? (UINT64_C(1) << 32) - height : height, 0};
}

static header_fields read_webp(image_file *file) {
    if (has_signature(file, 12, "VP8 "))
        return (header_fields){read_integer(file, 26, 2, LITTLE) & 0x3fff,
                               read_integer(file, 28, 2, LITTLE) & 0x3fff, 0};
    if (has_signature(file, 12, "VP8L")) {
        const uint64_t bits = read_integer(file, 21, 4, LITTLE);
        return (header_fields){(bits & 0x3fff) + 1, (bits >> 14 & 0x3fff) + 1, 0};
    }
    if (!has_signature(file, 12, "VP8X"))
        return (header_fields){};
    header_fields fields = {read_integer(file, 24, 3, LITTLE) + 1, read_integer(file, 27, 3, LITTLE) + 1, 0};
    const bool has_exif = read_integer(file, 20, 1, LITTLE) & 8;
    const uint64_t end = read_integer(file, 4, 4, LITTLE);
    for (uint64_t offset = 12, step = 0;
         has_exif && offset < end && step < BE_MAX_HEADER_SEGMENTS && !file->is_truncated; step++) {
        if (has_signature(file, offset, "EXIF"))
            fields.orientation = read_orientation(file, offset + 8);
        offset += 8 + (read_integer(file, offset + 4, 4, LITTLE) + 1) / 2 * 2;
    }
    return fields;
}

/* The content of a box of the ISO base media file format, which JP2 shares. Empty if there is none. */
typedef struct box_range {
    uint64_t start, end;
} box_range;

/* The box that follows `index` others of the same `type`, or of any if that is NULL, among those in `parent`.
 */
static box_range find_box(image_file *file, box_range parent, const char *type, uint64_t index,
                          uint64_t *box_offset) {
    for (uint64_t offset = parent.start; offset + 8 <= parent.end && !file->is_truncated;) {
        file->is_truncated = ++file->box_count > BE_MAX_HEADER_SEGMENTS;
        const uint64_t short_size = read_integer(file, offset, 4, BIG),
                       header_size = short_size == 1 ? 16 : 8;
        const uint64_t size = short_size == 1 ? read_integer(file, offset + 8, 8, BIG)
                              : short_size    ? short_size
                                              : parent.end - offset;
        if (size < header_size || size > parent.end - offset)
            break;
        if ((!type || has_signature(file, offset + 4, type)) && !index--) {
            if (box_offset)
                *box_offset = offset;
            return (box_range){offset + header_size, offset + size};
        }
        offset += size;
    }
    return (box_range){};
}

static box_range find_child(image_file *file, box_range parent, const char *type) {
    return find_box(file, parent, type, 0, NULL);
}

static constexpr box_range WHOLE_FILE = {0, INT64_MAX};

/* Properties apply in order: the size, a crop, then a rotation. */
static void apply_heif_property(image_file *file, box_range properties, uint64_t index,
                                header_fields *fields) {
    uint64_t offset;
    const uint64_t start = find_box(file, properties, NULL, index, &offset).start;
    if (!start)
        return;
    if (has_signature(file, offset + 4, "ispe")) {
        fields->width = read_integer(file, start + 4, 4, BIG);
        fields->height = read_integer(file, start + 8, 4, BIG);
    } else if (has_signature(file, offset + 4, "clap")) {
        uint64_t *sides[] = {&fields->width, &fields->height};
        for (size_t i = 0; i < 2; i++) {
            const uint64_t denominator = read_integer(file, start + 8 * i + 4, 4, BIG);
            *sides[i] =
                denominator ? (read_integer(file, start + 8 * i, 4, BIG) + denominator / 2) / denominator : 0;
        }
    } else if (has_signature(file, offset + 4, "irot")) {
        static const unsigned char orientations[] = {1, 8, 3, 6}; /* by counterclockwise quarter turns */
        fields->orientation = orientations[read_integer(file, start, 1, BIG) & 3];
    }
}

/* AVIF and HEIC. Tiles and thumbnails have sizes too, so only the primary item's properties count. */
static header_fields read_heif(image_file *file) {
    header_fields fields = {};
    box_range meta = find_child(file, WHOLE_FILE, "meta");
    meta.start += 4; /* the version and flags */
    const box_range primary = find_child(file, meta, "pitm"), parent = find_child(file, meta, "iprp");
    const box_range properties = find_child(file, parent, "ipco"),
                    associations = find_child(file, parent, "ipma");
    if (!primary.start || !associations.start)
        return fields;
    const uint64_t primary_id =
        read_integer(file, primary.start + 4, read_integer(file, primary.start, 1, BIG) ? 4 : 2, BIG);
    const size_t id_size = read_integer(file, associations.start, 1, BIG) ? 4 : 2;
    const size_t index_size = read_integer(file, associations.start + 3, 1, BIG) & 1 ? 2 : 1;
    for (uint64_t offset = associations.start + 8, step = 0;
         offset < associations.end && step < BE_MAX_HEADER_SEGMENTS && !file->is_truncated; step++) {
        const bool is_primary = read_integer(file, offset, id_size, BIG) == primary_id;
        const uint64_t count = read_integer(file, offset + id_size, 1, BIG);
        offset += id_size + 1;
        for (uint64_t i = 0; is_primary && i < count; i++) {
            /* The top bit marks an essential property, and indices start at 1. */
            const uint64_t index = read_integer(file, offset + i * index_size, index_size, BIG) &
                                   (index_size == 2 ? 0x7fff : 0x7f);
            if (index)
                apply_heif_property(file, properties, index - 1, &fields);
        }
        if (is_primary)
            break;
        offset += count * index_size;
    }
    return fields;
}

static header_fields read_jp2(image_file *file) {
    const uint64_t start = find_child(file, find_child(file, WHOLE_FILE, "jp2h"), "ihdr").start;
    return start
               ? (header_fields){read_integer(file, start + 4, 4, BIG), read_integer(file, start, 4, BIG), 0}
               : (header_fields){};
}

/* A bare codestream gives the size of the reference grid, then the image's offset in it. */
static header_fields read_j2k(image_file *file) {
    return (header_fields){read_integer(file, 8, 4, BIG) - read_integer(file, 16, 4, BIG),
                           read_integer(file, 12, 4, BIG) - read_integer(file, 20, 4, BIG), 0};
}

static header_fields read_header_fields(image_file *file) {
    if (has_signature(file, 0, "\xff\xd8"))
        return read_jpeg(file);
    if (has_signature(file, 0, "\x89PNG"))
        return read_png(file);
    if (has_signature(file, 0, "BM"))
        return read_bmp(file);
    if (has_signature(file, 0, "RIFF") && has_signature(file, 8, "WEBP"))
        return read_webp(file);
    if (has_signature(file, 4, "ftyp"))
        return read_heif(file);
    if (has_signature(file, 4, "jP  "))
        return read_jp2(file);
    if (has_signature(file, 0, "\xff\x4f\xff\x51"))
        return read_j2k(file);
    return has_signature(file, 0, "II") || has_signature(file, 0, "MM") ? read_tiff(file, 0)
                                                                        : (header_fields){};
}

bool be_read_image_header(const char *path, uint32_t *width, uint32_t *height, unsigned *orientation) {
    image_file file = {.descriptor = be_os_open(path, BE_OPEN_READ_NONBLOCKING)};
    if (file.descriptor < 0)
        return false;
    const header_fields fields = read_header_fields(&file);
    be_os_close(file.descriptor);
    if (file.is_truncated || !fields.width || !fields.height || fields.width > INT32_MAX ||
        fields.height > INT32_MAX)
        return false;
    *orientation = fields.orientation >= 1 && fields.orientation <= 8 ? (unsigned)fields.orientation : 1;
    const bool is_transposed = be_is_transposed(*orientation);
    *width = (uint32_t)(is_transposed ? fields.height : fields.width);
    *height = (uint32_t)(is_transposed ? fields.width : fields.height);
    return true;
}

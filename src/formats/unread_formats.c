#include "formats/unread_formats.h"

#include <string.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/path.h"

#define EXTRACT " archive; extract it, and give the extracted file or directory"
#define NOT_READ ", which is not read; "
#define MATLAB                                                                                               \
    "a MATLAB file" NOT_READ "load it with scipy.io.loadmat, and write the boxes as CSV or COCO JSON"
#define TFRECORD                                                                                             \
    "a TFRecord file" NOT_READ "give the labels that it was made from, or export the dataset as COCO JSON"
#define PARQUET                                                                                              \
    "a Parquet file" NOT_READ "load it with pandas.read_parquet, and write it as CSV or JSON Lines"
#define PICKLE                                                                                               \
    "a Python pickle" NOT_READ                                                                               \
    "load it in Python, and pass the boxes to boxeval.evaluate or write them as COCO JSON"
#define NUMPY                                                                                                \
    "a NumPy file" NOT_READ                                                                                  \
    "load it with numpy.load, and pass the boxes to boxeval.evaluate or write them as CSV"

static const struct unread_format {
    const char *message, *extension, *signature; /* either of the last two may be NULL */
    size_t signature_offset;
    bool needs_nul_byte; /* since text can contain the signature, as "mustard" does "ustar" */
} formats[] = {
    {MATLAB, ".mat", "MATLAB ", 0, true},
    {TFRECORD, ".tfrecord", NULL, 0, false},
    {TFRECORD, ".tfrecords", NULL, 0, false},
    {TFRECORD, ".record", NULL, 0, false},
    {PARQUET, ".parquet", "PAR1", 0, true},
    {PICKLE, ".pkl", "\x80\2", 0, false},
    {PICKLE, ".pickle", "\x80\3", 0, false},
    {PICKLE, NULL, "\x80\4", 0, false},
    {PICKLE, NULL, "\x80\5", 0, false},
    {NUMPY, ".npy", "\x93NUMPY", 0, false},
    {NUMPY, ".npz", NULL, 0, false},
    {"a zip" EXTRACT, ".zip", "PK\3\4", 0, false},
    {"a tar" EXTRACT, ".tar", "ustar", 257, true},
    {"a tar" EXTRACT, ".tgz", NULL, 0, false},
    {"a 7z" EXTRACT, ".7z", "7z\xbc\xaf", 0, false},
    {"a RAR" EXTRACT, ".rar", "Rar!\x1a", 0, false},
    {"an xz" EXTRACT, ".xz", "\3757zXZ", 0, false},
    {"a bzip2" EXTRACT, ".bz2", "1AY&SY", 4, false},
    {"a Zstandard" EXTRACT, ".zst", "\x28\xb5\x2f\xfd", 0, false},
};

/* Spreadsheets and model weights are zip files too, and extracting them does not help. */
static bool is_container_format(const char *path) {
    static const char *const extensions[] = {".xlsx", ".ods", ".pt", ".pth"};
    for (size_t i = 0; i < BE_COUNT(extensions); i++)
        if (be_path_has_extension(path, extensions[i]))
            return true;
    return false;
}

static bool has_signature(const be_window *head, const struct unread_format *format) {
    if (!head || !format->signature)
        return false;
    const size_t length = strlen(format->signature);
    return head->length >= format->signature_offset + length &&
           memcmp(head->bytes + format->signature_offset, format->signature, length) == 0 &&
           (!format->needs_nul_byte || memchr(head->bytes, 0, head->length));
}

/* A TFRecord file has no signature. It starts with a length of 8 bytes, and the masked CRC-32C of those. */
static bool is_tfrecord(const be_window *head) {
    if (!head || head->length < 12)
        return false;
    uint32_t crc = UINT32_MAX, stored;
    for (size_t bit = 0; bit < 64; bit++)
        crc = crc >> 1 ^ ((crc ^ be_load_word(head->bytes) >> bit) & 1 ? 0x82f63b78 : 0);
    memcpy(&stored, head->bytes + 8, sizeof stored);
    return stored == (~crc >> 15 | ~crc << 17) + 0xa282ead8;
}

bool be_check_format_is_read(const char *path, const be_window *head, boxeval_error *error) {
    if (is_tfrecord(head))
        return be_fail(error, "%s: this is " TFRECORD, path);
    for (const struct unread_format *format = formats; format < formats + BE_COUNT(formats); format++)
        if ((format->extension && be_has_content_extension(path, format->extension)) ||
            (has_signature(head, format) && !is_container_format(path)))
            return be_fail(error, "%s: this is %s", path, format->message);
    return true;
}

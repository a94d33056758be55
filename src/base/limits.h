/* Every limit on input, each well above real use. docs/limits.md lists them for users. */
#ifndef BE_BASE_LIMITS_H
#define BE_BASE_LIMITS_H

constexpr int BE_MAX_NESTING = 256;
constexpr int BE_MAX_CLASSES = 100000;
constexpr int BE_MAX_NAME_BYTES = 4096; /* of an id, a class name or a file name */
constexpr unsigned BE_MAX_BOXES = 2000000000U;
constexpr double BE_MAX_COORDINATE = 1e15; /* products of two stay finite, also as floats */
constexpr int BE_MAX_KEYPOINTS = 4096;     /* of a skeleton, and its edges are at most 4 times that */
constexpr int BE_MAX_MASK_SIDE = 1000000;
constexpr unsigned BE_MAX_MASK_PIXELS = 4294967295U; /* pixel indices have 32 bits */
constexpr int BE_MAX_MASK_RUNS = 16000000;           /* of one mask */
constexpr int BE_MAX_MASK_VERTICES = 1000000;        /* of one mask's polygons together */
constexpr double BE_MAX_MASK_COORDINATE = 1e8;       /* differences on the rasterizer's grid fit 32 bits */
constexpr int BE_MAX_COMPRESSION_RATIO = 200;
constexpr unsigned BE_COMPRESSION_ALLOWANCE = 64U << 20; /* bytes that any gzip file may expand to */
constexpr unsigned BE_MAX_YAML_BYTES = 16U << 20;
constexpr int BE_MAX_YAML_ALIASES = 1000;      /* anchors and aliases together */
constexpr int BE_MAX_SPLIT_ENTRIES = 10000;    /* directories and lists in one split of a data.yaml */
constexpr int BE_MAX_UNRESOLVED_LINES = 5000;  /* of a list of images, before the first that resolves */
constexpr int BE_MAX_HEADER_SEGMENTS = 100000; /* segments, chunks or tags scanned in one image */
constexpr int BE_MAX_XML_ENTITIES = 0;         /* declared by the file itself; no labeling tool writes any */
constexpr int BE_MAX_DIRECTORY_DEPTH = 64;
constexpr int BE_MAX_COLUMNS = 200000;           /* of a table: allows one score per class */
constexpr int BE_MAX_TITLE_ROWS = 50;            /* above a table's header */
constexpr unsigned BE_MAX_ROW_BYTES = 16U << 20; /* of one row of a table */
constexpr int BE_MAX_THRESHOLDS = 64;
constexpr int BE_MAX_AREA_RANGES = 8; /* including "all" */
constexpr int BE_MAX_RANGE_NAME_BYTES = 23;
constexpr int BE_MAX_RECALL_POINTS = 10001;
constexpr int BE_MAX_DETS_VALUES = 8;
constexpr int BE_MIN_RESAMPLES = 100;
constexpr int BE_MAX_RESAMPLES = 100000;
constexpr int BE_MAX_RESAMPLED_BOXES = 100000000; /* of one model: repeats still fit a 32-bit count */
constexpr int BE_MAX_MODELS = 100;
constexpr int BE_MAX_RANKED_RUNS = 100000;
constexpr double BE_MAX_WEIGHT = 1e15;                      /* a cost, a beta or a count typed as an option */
constexpr unsigned BE_MAX_CLASSIFIER_SAMPLES = 2000000000U; /* of a classifier, times its columns of scores */
constexpr int BE_MAX_IGNORE_REGION_CLASSES = 256;           /* each region is stored once for each class */
constexpr int BE_MAX_IMAGE_REGIONS = 1000;                  /* ignore regions whose union is measured */
constexpr int BE_MAX_HIERARCHY_DEPTH = 32;
constexpr int BE_MAX_ANCESTORS = 64;   /* of one class; each gets a copy of its objects */
constexpr int BE_MAX_FRAMES = 5000000; /* of all sequences together */
constexpr int BE_MAX_SPLITS = 1000;
constexpr int BE_MAX_SLICES = 10000;
constexpr unsigned BE_MAX_DOCUMENT_BYTES = 128U << 20; /* of a baseline or a file of rules */
constexpr int BE_MAX_GATE_RULES = 100000;
constexpr int BE_MAX_GATE_RESULTS = 1000000;      /* a rule for every class yields one per class */
constexpr int BE_MAX_THUMBNAIL_PIXELS = 64000000; /* an image over one of these three gets a blank frame */
constexpr unsigned BE_MAX_THUMBNAIL_BYTES = 256U
                                            << 20; /* of the file, and of each block that decoding it takes */
constexpr int BE_MAX_THUMBNAIL_SCANS = 64;         /* of a progressive JPEG file */
constexpr int BE_MAX_DUPLICATE_NAMES = 100;        /* classes of one name in saved thresholds */
constexpr int BE_MAX_THREADS = 256;
constexpr int BE_MIN_PLOT_SIDE = 200;
constexpr int BE_MAX_PLOT_SIDE = 10000;
constexpr int BE_MIN_PLOT_FONT_SIZE = 4; /* points */
constexpr int BE_MAX_PLOT_FONT_SIZE = 30;

#endif

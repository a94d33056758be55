/* Every threshold of input detection, with its reason. tests/detect/ has a test on each side of each. */
#ifndef BE_DETECT_THRESHOLDS_H
#define BE_DETECT_THRESHOLDS_H

#include <stddef.h>

/* ---- Readers ---- */

/* Copies of rows */

/* Batching and mixed precision change a score by this much, and move an edge by this fraction of the box's
 * size. It is small where a close row may also be the detector's own duplicate. */
constexpr double BE_COPY_TOLERANCE = 0.005;
constexpr double BE_SHARD_COPY_TOLERANCE = 0.05;
/* An edge may also move by one ULP of a half-precision coordinate, which is at most this fraction of it. */
constexpr double BE_HALF_PRECISION_EPSILON = 0x1p-10;
/* Far from the origin, that ULP can exceed a small box. The usual NMS thresholds are below this IoU. */
constexpr double BE_MIN_NEAR_COPY_IOU = 0.75;
/* Objects that cross have equal boxes. These bounds on their shapes are loose, since a thin mask is noisy. */
constexpr double BE_MIN_COPY_MASK_IOU = 0.5;
constexpr double BE_COPY_POINT_TOLERANCE = 0.1; /* for a corner or keypoint, as a fraction of the bounds */
/* Rows of a block that is a copy by their evidence alone. Fewer can all have a counterpart by chance. */
constexpr size_t BE_MIN_DECISIVE_COPY_ROWS = 3;
/* The rows of a block that are searched for in the other block. The search is quadratic. */
constexpr size_t BE_MAX_COMPARED_ROWS = 16;
/* Rounding moves a few rows across the confidence threshold. A block this many times longer is not a copy. */
constexpr size_t BE_COPY_LENGTH_RATIO_LIMIT = 2;
/* Distinct rows that each occur twice in succession. A detector without NMS can duplicate fewer by chance. */
constexpr size_t BE_MIN_INTERLEAVED_ROWS = 5;
/* Images with certain copies, to show that the ambiguous images are copies too. */
constexpr size_t BE_MIN_CERTAIN_IMAGES = 3;
/* A sampler's padding has more original blocks than this for each repeated one. A second run has one. */
constexpr size_t BE_ORIGINALS_PER_REPEAT_LIMIT = 2;

/* A second pass over the images */

/* Revisited images for each later pass, on average. Fewer can be rows that were merged out of order. */
constexpr size_t BE_MIN_REVISITS_PER_PASS = 3;
/* A full pass is at most this many times the average pass. Shuffled rows form many short passes. */
constexpr size_t BE_MAX_PASS_DILUTION = 4;
/* Revisits that follow the first pass's order. Shuffled rows reach one half; parallel loaders swap a few. */
constexpr double BE_MIN_REPLAYED_FRACTION = 0.9;
/* Rows for each block, on average, to show grouping by image. Shuffled rows have about one. */
constexpr size_t BE_MIN_GROUPED_BLOCK_ROWS = 2;

/* Scores that restart within a dump (one image's text file) */

/* A dump with fewer score changes is no evidence for its order. */
constexpr size_t BE_MIN_SCORE_STEPS = 3;
/* The score changes of a dump that count as evidence. Ignoring the others only raises the probability. */
constexpr size_t BE_MAX_SCORE_STEPS = 16;
/* The significance level: the probability that unsorted scores form as few sorted sequences as were seen. */
constexpr double BE_MAX_UNSORTED_PROBABILITY = 0.01;
/* Informative dumps that restart. An appended run reaches most files, and a sampler's padding few. */
constexpr double BE_MIN_RESTARTED_FRACTION = 2.0 / 3;
/* A restart between two sorted sequences of this length is evidence even in a single dump. */
constexpr size_t BE_MIN_LONG_SEQUENCE_ROWS = 4;

/* Redetections: two rows for one object */

/* The IoU at which detection protocols consider two boxes the same object. */
constexpr double BE_MIN_REDETECTION_IOU = 0.5;
/* As a fraction of the higher score. A detector's own duplicates usually have far lower scores. */
constexpr double BE_MAX_REDETECTION_SCORE_CHANGE = 0.75;
/* The search for a boundary is quadratic in the sampled images. */
constexpr size_t BE_MAX_REDETECTION_IMAGES = 256;
/* Redetections that span one boundary. Shuffled duplicates reach one half, which the fraction must also
 * exceed by this many standard deviations. */
constexpr double BE_MIN_SPANNING_FRACTION = 0.8;
constexpr double BE_MIN_SPANNING_Z_SCORE = 3.5;
/* Of those, the fraction whose score increases, and the fraction whose score decreases. Sorted rows lack one
 * kind. */
constexpr double BE_MIN_SCORE_DIRECTION_FRACTION = 0.05;
/* Images whose earlier and later rows are separated, in one run that is divided into tiles or by box area. */
constexpr double BE_MIN_SEPARATED_FRACTION = 0.9;
/* Boxes of adjacent tiles overlap less than this. A second run with shifted boxes overlaps more. */
constexpr double BE_MIN_UNSEPARATED_IOU = 0.2;

/* Text rows */

/* Sampling stops after the file that reaches the total. The limit for each file spreads it over images. */
constexpr size_t BE_TEXT_SAMPLE_ROWS = 64;
constexpr size_t BE_TEXT_SAMPLE_ROWS_PER_FILE = 16;
/* No number of a normalized box is larger, even where the box extends beyond the image. */
constexpr double BE_MAX_NORMALIZED = 2.0;
/* The distance by which a label may lie outside the image: the tolerance of Ultralytics' label check. */
constexpr double BE_LABEL_POSITION_TOLERANCE = 0.01;
/* Of a normalized pixel index: twice the error of 6 decimals or significant digits, which covers float32's.
 */
constexpr double BE_PIXEL_INDEX_TOLERANCE = 1e-6;
/* Coordinates are assumed to have at least 3 decimals. Shorter ones are exact values, such as 0.25. */
constexpr double BE_MIN_COORDINATE_SCALE = 1000;
/* A polygon is no evidence for pixel indices if random vertices are within the rounding error more often. */
constexpr double BE_MAX_CHANCE_INDEX_PROBABILITY = 0.05;
/* Fewer visible points can be inside the box by chance. */
constexpr size_t BE_MIN_POSE_POINTS = 12;
/* Visible keypoints that are near their box. Annotators put a few outside it. */
constexpr double BE_MIN_NEAR_POINT_FRACTION = 0.8;
/* From the box's center, as a fraction of its size: the box with a margin of one tenth. */
constexpr double BE_MAX_KEYPOINT_OFFSET = 0.6;
/* From the middle of the points, as a fraction of their extent. A polygon's first vertex is near 0.5. */
constexpr double BE_POSE_CENTER_OFFSET_LIMIT = 0.3;

/* Tables */

/* The title rows that are permitted, and enough rows of data to outnumber them. */
constexpr size_t BE_TABLE_SAMPLE_ROWS = 120;
/* Known column names that identify a table of boxes regardless of its extension. Two can be in any table. */
constexpr size_t BE_MIN_BOX_TABLE_COLUMNS = 3;
/* Between `width` and the box's width, as a fraction: covers rounding and inclusive pixel coordinates. */
constexpr double BE_BOX_SIZE_TOLERANCE = 0.05;

/* Classifier tables */

/* The cells and the rows, whichever is more, that determine the columns' types. A later fraction causes a
 * reparse. */
constexpr size_t BE_LABEL_SAMPLE_CELLS = 4000;
constexpr size_t BE_MIN_LABEL_SAMPLE_ROWS = 20;
/* Rounding error in the first row's sum, within which unnamed columns are probabilities by themselves. */
constexpr double BE_FIRST_ROW_SUM_TOLERANCE = 0.02;
/* In fewer rows, labels that occur once are an accident, and not a header or ids. */
constexpr size_t BE_MIN_LABEL_PATTERN_ROWS = 5;
/* Predicted integers that are not true labels, to suggest scores. Fewer can be extra classes. */
constexpr size_t BE_MIN_UNKNOWN_NUMBER_LABELS = 3;
/* Distinct integers that are ids, since counts repeat. Fewer suffice where pairs of labels repeat, which they
 * do not in a confusion matrix. */
constexpr size_t BE_MIN_ID_ROWS = 100;
constexpr size_t BE_MIN_ID_ROWS_WITH_REPEATED_PAIRS = 20;

/* Classifier scores */

/* Relative rounding errors: in the sum of a row's probabilities, which are often printed with two digits; */
constexpr double BE_PROBABILITY_SUM_TOLERANCE = 0.05;
/* in a value that is constant, such as a row's sum, after single-precision arithmetic; */
constexpr double BE_CONSTANT_SCORE_TOLERANCE = 1e-6;
/* and in the lower bound of a confidence, as in 0.33 for three classes. */
constexpr double BE_CONFIDENCE_BOUND_TOLERANCE = 0.01;
/* The gap that a threshold leaves between the two predicted labels' scores, under two score types. A type
 * whose gap is this many times wider is excluded. */
constexpr double BE_SCORE_GAP_FACTOR = 10;
/* Fewer rows can be separated from the others by chance. */
constexpr size_t BE_MIN_SEPARATED_ROWS = 10;
/* The ROC AUC of the scores against the predicted labels. Raw scores give nearly 1, and confidences 0.5. */
constexpr double BE_MIN_RAW_AGREEMENT = 0.75;
constexpr double BE_MAX_CONFIDENCE_AGREEMENT = 0.95;

/* Dataset paths */

/* The levels of subdirectories that are searched for a label file or an image, as in labels/val/video/. */
constexpr size_t BE_SEARCH_DEPTH = 3;
/* The lines of an image list that are searched for a label file. Each costs several system calls. */
constexpr size_t BE_IMAGE_LIST_SAMPLE_LINES = 100;
/* The levels, from a directory upwards, that can contain its dataset file, class names or image lists. */
constexpr size_t BE_DATASET_FILE_LEVELS = 2;
/* The last components of a path in which a split's name is never dropped: `images/val` and `val/images`. */
constexpr size_t BE_SPLIT_PATH_COMPONENTS = 2;
/* Directories down to this depth, such as /content or /data, exist on unrelated machines. */
constexpr size_t BE_MAX_GENERIC_DIRECTORY_DEPTH = 1;

/* ---- Join ---- */

/* Sample sizes. They bound the cost of detection for any input size. */
constexpr size_t BE_BOX_SAMPLE_SIZE = 512;       /* rows; a fraction of 1% is still 5 rows */
constexpr size_t BE_OVERLAP_SAMPLE_SIZE = 512;   /* objects; several for each of COCO's 80 classes */
constexpr size_t BE_OVERLAP_PAIR_BUDGET = 50000; /* IoU computations; ends the sample on dense images */
constexpr size_t BE_MIN_SAMPLE_SIZE = 32;        /* overrides a pair budget, to reach the minimums below */
constexpr size_t BE_OBJECTS_PER_IMAGE = 16;      /* spreads the sample, unless there are few images */
constexpr size_t BE_PREDICTIONS_PER_OBJECT = 2;  /* lower-ranked predictions overlap mostly by chance */
constexpr size_t BE_MAX_CHECKED_SHARDS = 256;    /* each costs a pass over the images */

/* Overlap. A win is an object that one hypothesis matches with a higher IoU than its alternative. */
constexpr double BE_MATCH_IOU = 0.5;                  /* the lowest IoU threshold of the usual protocols */
constexpr double BE_CLOSE_IOU = 0.75;                 /* rarely reached by chance */
constexpr double BE_EXACT_IOU = 0.95;                 /* practically never reached by chance */
constexpr double BE_WIN_MARGIN = 0.02;                /* a smaller IoU difference can come from rounding */
constexpr size_t BE_DECISIVE_FACTOR = 10;             /* wins per loss that a noisy model does not produce */
constexpr double BE_CHANCE_CLOSE_FRACTION = 1.0 / 10; /* random boxes give fewer close matches */

/* Box units and bounds. */
constexpr double BE_MAX_NORMALIZED_VALUE = 1.5;    /* unclipped normalized boxes exceed 1 */
constexpr double BE_MAX_LARGE_FRACTION = 1.0 / 50; /* a few corrupt rows do not change the unit */
constexpr double BE_PIXEL_FRACTION = 1.0 / 2;      /* pixels need a majority of large rows */
constexpr double BE_BOUNDS_TOLERANCE = 0.1;        /* of the box's side; annotators overshoot the border */
constexpr double BE_BOUNDS_TOLERANCE_PIXELS = 2;   /* rounding, and coordinates that start at 1 */

/* Choosing a box format that nothing declares. */
constexpr double BE_MAX_NEGATIVE_FRACTION = 1.0 / 20; /* models emit a few negative sizes */
constexpr size_t BE_BOUNDS_FACTOR = 3; /* of the best candidate's out-of-bounds rows: unclipped boxes vary */
constexpr size_t BE_BOUNDS_SLACK_ROWS = 1;            /* added to that, so that one row never decides */
constexpr double BE_BOUNDS_SLACK_FRACTION = 1.0 / 20; /* added too, for when the best has none */
constexpr size_t BE_MIN_FORMAT_WINS = 3;              /* one or two can be chance */
constexpr size_t BE_FORMAT_WIN_FACTOR = 5; /* below BE_DECISIVE_FACTOR: no declaration is overruled */
constexpr size_t BE_MIN_XYXY_ROWS = 8;     /* offset boxes without a negative size; xywh would give one */

/* Rejecting a declared box format by its coordinates. */
constexpr size_t BE_MIN_OUT_OF_BOUNDS_ROWS = 3; /* one or two are label errors */
constexpr size_t BE_MIN_NON_XYXY_ROWS = 20; /* the same where the alternative is not xyxy, a rarer mistake */
constexpr double BE_OUT_OF_BOUNDS_FRACTION = 1.0 / 5; /* far more than truncated objects explain */
constexpr double BE_MAX_INVALID_FRACTION = 1.0 / 100; /* the alternative has only stray label errors */
constexpr double BE_BETTER_BOUNDS_FRACTION = 1.0 / 4; /* unclipped predictions leave some out of bounds */
constexpr size_t BE_MIN_ORDERED_ROWS = 20;            /* fewer can all have size >= offset by chance */
constexpr double BE_OFFSET_SPREAD_FACTOR = 2; /* below it, the boxes may all be large and near the origin */
constexpr double BE_XYXY_OFFSET_FRACTION = 1.0 / 2; /* as xyxy, the boxes must spread over the image */
constexpr size_t BE_MIN_NEGATIVE_ROWS = 10;         /* fewer are reported as individual rows */
constexpr double BE_NEGATIVE_FRACTION = 1.0 / 2;    /* no model inverts most of its boxes */

/* Rejecting a declared box format by overlap. */
constexpr size_t BE_MIN_CLOSE_WINS = 10;          /* a bad model has a few by chance */
constexpr size_t BE_MIN_EXACT_WINS = 3;           /* stands in for BE_MIN_CLOSE_WINS on small inputs */
constexpr double BE_CLOSE_WIN_FRACTION = 1.0 / 4; /* above chance on dense images */
constexpr size_t BE_MIN_LOOSE_WINS = 20;          /* at BE_MATCH_IOU, where chance gives more */
constexpr double BE_LOOSE_WIN_FRACTION = 1.0 / 3; /* the same, on dense images */
/* The alternatives are not measured if all four hold. */
constexpr size_t BE_MIN_TRUSTED_OBJECTS = 100;          /* makes the fractions reliable */
constexpr double BE_TRUSTED_CLOSE_FRACTION = 1.0 / 3;   /* misread boxes overlap less */
constexpr double BE_TRUSTED_BOUNDS_FRACTION = 1.0 / 10; /* misread boxes leave the image more often */
constexpr double BE_TRUSTED_OFFSET_FRACTION = 1.0 / 4;  /* xyxy read as xywh has no offset boxes */

/* Shards. */
constexpr size_t BE_MIN_SHARD_CLOSE_MATCHES = 3; /* to establish a shard's layout; fewer can be chance */
constexpr size_t BE_MIN_SHARD_UNIT_ROWS = 10;    /* to establish its unit, which needs no overlap */
/* Shards that were concatenated. */
constexpr size_t BE_MIN_SECOND_LAYOUT_IMAGES = 3; /* one or two can have a regular grid of objects */
/* The significance level: the probability that a model's confusions fill as many consecutive images. */
constexpr double BE_MAX_CHANCE_RANGE_PROBABILITY = 1e-4;

/* Image keys. */
constexpr double BE_KNOWN_STEM_FRACTION = 1.0 / 2; /* of the known ids; fewer stems are a coincidence */
constexpr size_t BE_STEM_WIN_FACTOR = 2; /* on dense images, chance gives ids and stems similar wins */
constexpr double BE_STEM_WIN_FRACTION = 1.0 / 5;      /* of the findable objects; above chance */
constexpr size_t BE_MIN_STEM_WINS = 2;                /* one match does not overrule the ids */
constexpr double BE_RENAMED_IMAGE_FRACTION = 1.0 / 2; /* unpredicted per unknown image; suggests renaming */
constexpr double BE_MAX_UNPREDICTED_RATIO = 1.0 / 3;  /* per predicted image; a superset covers most */
constexpr double BE_MIN_LABELED_RATIO = 1.0 / 3;      /* per unknown image; fewer means another image set */

/* Class mappings. A match is a sampled object and the top prediction that overlaps it. */
constexpr size_t BE_MIN_FAVORING_WINS = 3;    /* one or two can be misclassifications */
constexpr size_t BE_MIN_UNMAPPED_WINS = 2;    /* suffice for one class, if the alternative cannot map it */
constexpr size_t BE_MIN_OVERTURNING_WINS = 5; /* more, because a format's definition is overruled */
constexpr double BE_MIN_AGREEMENT = 1.0 / 4;  /* even a weak model agrees with the correct mapping */
constexpr double BE_OVERTURNING_AGREEMENT = 1.0 / 2;  /* a format's definition yields only to a majority */
constexpr double BE_CONFIRMING_AGREEMENT = 2.0 / 3;   /* more than a guess between two classes */
constexpr double BE_DOMINANT_PAIR_FRACTION = 3.0 / 4; /* of both classes' matches; confusion is diffuse */
constexpr size_t BE_MIN_CONSISTENT_MATCHES = 3;       /* of a class pair that causes an error */
constexpr size_t BE_MIN_MISMAPPED_MATCHES = 2;        /* of a class pair that only withholds a suggestion */
constexpr size_t BE_MIN_MISMAPPED_CLASSES = 2;        /* a model can confuse one class with another */
constexpr size_t BE_LEADING_FACTOR = 2;           /* wins per loss that make an inherited mapping doubtful */
constexpr size_t BE_MIN_REFUTING_MATCHES = 12;    /* fewer can be a bad model's errors */
constexpr double BE_REORDERED_FRACTION = 1.0 / 4; /* of all matches; fewer can be rare, confused classes */
constexpr size_t BE_CONTRADICTION_FACTOR = 2;     /* matches of another class per match of the target */
constexpr double BE_OTHER_CLASS_FRACTION = 1.0 / 4; /* more than a specialist model's misclassifications */

/* Predictions in a network's input coordinates, or without overlap. */
constexpr size_t BE_PREDICTION_SAMPLE_SIZE = 256;   /* each is tested against 60 resizes */
constexpr size_t BE_PREDICTION_PAIR_BUDGET = 20000; /* IoU computations for each resize */
constexpr size_t BE_PREDICTIONS_PER_IMAGE = 8;      /* spreads the sample, unless there are few images */
constexpr size_t BE_MIN_SAMPLED_PREDICTIONS = 10;   /* fewer can all miss by chance */
constexpr double BE_MIN_MATCH_RATE = 1.0 / 20;      /* below it, AP50 is under about 0.05 */
constexpr size_t BE_DECISIVE_MATCH_COUNT = 100; /* in the sample: a rate under that minimum gives about 13 */
constexpr double BE_RESIZE_WIN_MARGIN = 0.1;    /* a resize near the identity changes the IoU less */
constexpr double BE_NETWORK_STRIDE = 32;        /* Ultralytics pads its input to a multiple of it */
constexpr double BE_NARROW_PADDING_MARGIN = 0.05; /* such padding changes the IoU less than a resize */
constexpr size_t BE_PADDED_SIDE_FACTOR = 2;       /* masks that are merely too small gain on both sides */
constexpr double BE_MIN_CENTER_DISTANCE = 0.25; /* of the side; noise in the labels reorders nearer objects */
constexpr double BE_MIN_PADDING_FRACTION = 0.004;       /* over 2 pixels of 640: resizing can be off by 1 */
constexpr double BE_MIN_PADDING_Z_SCORE = 4.5;          /* a chance of 1 in 300,000 */
constexpr size_t BE_MIN_RESIZE_WINS = 6;                /* the best of 60 resizes has a few by chance */
constexpr double BE_RESIZE_WIN_FRACTION = 1.0 / 3;      /* the same, in a large sample */
constexpr double BE_UNRESIZED_CLOSE_FRACTION = 2.0 / 3; /* above it, too few samples are left to win */

/* Masks in the wrong order or at the wrong scale. */
constexpr double BE_MASK_BOX_MARGIN = 2; /* pixels; a mask exceeds its box by rounding */
constexpr double BE_MIN_FRACTION_IN_BOX =
    0.75; /* of the tight box; a mask may be much smaller than its box */
constexpr double BE_MAX_OUTSIDE_BOX_FRACTION = 1.0 / 4; /* of the masks; stray pixels enlarge tight boxes */
constexpr double BE_FAR_MASK_FRACTION = 1.0 / 2; /* of the smaller box, which stray pixels do not reduce */
constexpr double BE_MIN_MASK_OVERLAP_IOU = 0.1;  /* even a poor mask in the correct box reaches it */
constexpr double BE_COMPACT_MASK_FACTOR = 2;     /* of tight box areas; the wrong order spreads a mask */
constexpr size_t BE_MIN_ROW_MAJOR_WINS = 3;      /* one or two can be chance */
constexpr double BE_ROW_MAJOR_WIN_FRACTION = 1.0 / 3; /* the same, in a large sample */

/* Angles of rotated boxes. */
constexpr double BE_MAX_RADIANS = 6.284;            /* twice pi, rounded up to Ultralytics' 3 decimals */
constexpr size_t BE_ANGLE_SAMPLE_SIZE = 4096;       /* rows; enough where few boxes are rotated */
constexpr size_t BE_MIN_ANGLE_ROWS = 5;             /* fewer can all be large or small by chance */
constexpr double BE_LARGE_ANGLE_FRACTION = 1.0 / 2; /* a regression head exceeds a full turn only rarely */
constexpr double BE_ANGLE_WIN_MARGIN = 0.1; /* noise in a nearly axis-aligned box changes the IoU less */
constexpr size_t BE_MIN_ANGLE_WINS = 10;    /* random angles give as many wins as losses */

/* Keypoints in another scale or layout. */
constexpr double BE_MAX_VISIBILITY = 2;         /* COCO's largest flag; confidences are lower */
constexpr double BE_DISTANT_POINT_MARGIN = 0.5; /* of the box's longer side; a pose model's crop is smaller */
constexpr double BE_DISTANT_POINT_FRACTION = 1.0 / 2; /* of a pose; a truncated object has some outside */
constexpr size_t BE_MIN_MISREAD_POSES = 5;            /* fewer can be label errors or false positives */
constexpr double BE_MISREAD_POSE_FRACTION = 1.0 / 2;  /* an exporter's error affects every pose */

/* Labels copied into the predictions. */
constexpr double BE_COPY_IOU = 0.99;        /* allows for rounded coordinates */
constexpr size_t BE_COPY_SAMPLE_SIZE = 128; /* estimates a fraction to within about 10% */
constexpr size_t BE_MIN_COPY_ROWS = 5;      /* of the copies and of the other rows; fewer can be chance */
constexpr double BE_COPIED_OBJECT_FRACTION = 1.0 / 2; /* an exporter copies most labels */
constexpr double BE_MODEL_ROW_RATIO = 1.0 / 4; /* per copy; a few stray boxes are not a model's output */

/* Frame numbers that are off by one. */
constexpr size_t BE_FRAME_PAIR_BUDGET =
    200000;                                 /* thousands of predictions in a crowd, in about a millisecond */
constexpr size_t BE_MIN_FRAME_WINS = 5;     /* without a loss; the right frame loses less often than 1 in 2 */
constexpr double BE_FRAME_WIN_SIGMAS = 3;   /* noise on static objects exceeds it once in 700 runs */
constexpr double BE_FRAME_WIN_FACTOR = 1.2; /* a detector's bias is significant in a large sample too */

/* The field order of a PredictionString. */
constexpr size_t BE_FIELD_SAMPLE_ROWS = 32; /* more if they leave several orders */

/* Scores and coverage. */
constexpr size_t BE_SCORE_SAMPLE_SIZE = 1024; /* scores with two digits give at most 10% distinct values */
constexpr size_t BE_MIN_SCORE_ROWS = 20;      /* fewer can all be high by chance */
constexpr double BE_TIED_SCORE_FRACTION = 1.0 / 8; /* distinct values; at or below it, tie order affects AP */
constexpr double BE_HIGH_MIN_SCORE = 0.1;          /* validation uses 0.001, and inference 0.25 */
constexpr double BE_LOW_COVERAGE_FRACTION = 3.0 / 4; /* a model predicts on nearly every labeled image */

#endif

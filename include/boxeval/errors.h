/* Error analysis: the AP lost to each error type, confused classes, calibration, and the images and labels to
 * review. docs/errors.md has the definitions. */
#ifndef BOXEVAL_ERRORS_H
#define BOXEVAL_ERRORS_H

#include <boxeval/evaluation.h>
#include <boxeval/table.h>

typedef struct boxeval_diagnosis boxeval_diagnosis;

/* Analyzes each IoU type. A table's name may start with one, as "segm.costs" does, and otherwise means the
 * first. The evaluation has to outlive the diagnosis. */
BOXEVAL_API boxeval_diagnosis *boxeval_diagnose(const boxeval_evaluation *evaluation, boxeval_error *error);
BOXEVAL_API void boxeval_diagnosis_free(boxeval_diagnosis *diagnosis);

/* The number of images in the error browser of `boxeval errors --html`. */
#define BOXEVAL_DEFAULT_BROWSER_IMAGES 200

/* Text and Markdown show the first `max_rows` rows of each list, and JSON all of them. CSV has a row for
 * every object and prediction, with its error type (`verdict`), match (`partner`) and IoU. HTML is the
 * error browser, with up to `max_rows` images. Each text is for
 * boxeval_text_free. */
BOXEVAL_API char *boxeval_diagnosis_render(const boxeval_diagnosis *diagnosis, boxeval_format format,
                                           size_t max_rows, boxeval_error *error);
/* Writes that CSV as boxeval_write_file does, without keeping it in memory. */
BOXEVAL_API bool boxeval_diagnosis_write_csv(const boxeval_diagnosis *diagnosis, const char *path,
                                             boxeval_error *error);
/* The count and delta AP (`cost`) of each error type, overall and for each class, as CSV. */
BOXEVAL_API char *boxeval_diagnosis_classes(const boxeval_diagnosis *diagnosis, boxeval_error *error);
/* The PCK, mean error and error classes of all keypoints and of each, as CSV. An error without keypoints. */
BOXEVAL_API char *boxeval_diagnosis_render_keypoint_csv(const boxeval_diagnosis *diagnosis,
                                                        boxeval_error *error);
/* The images with confident predictions on background by the first IoU type, one per line, most confident
 * first: by absolute path where the image was found, else by name. */
BOXEVAL_API char *boxeval_diagnosis_hard_negatives(const boxeval_diagnosis *diagnosis, boxeval_error *error);

/* Writes the delta AP of each error type, AP by class, the reliability diagram and the confusion matrix, as
 * boxeval_plot does.
 */
BOXEVAL_API bool boxeval_diagnosis_plot(const boxeval_diagnosis *diagnosis, const char *directory,
                                        const boxeval_plot_options *options, boxeval_error *error);

/* `note` is valid during the call. */
typedef void boxeval_note_handler(void *user, const boxeval_note *note);

/* Writes JPEG files into `directory`, with the true positives, false positives and false negatives drawn on
 * them: the `max_images` worst images, or every image for SIZE_MAX. It replaces only files that it wrote.
 * Unless it is NULL, `on_note` is called on this thread with `user` and each warning. */
BOXEVAL_API bool boxeval_diagnosis_draw(const boxeval_diagnosis *diagnosis, const char *directory,
                                        size_t max_images, boxeval_note_handler *on_note, void *user,
                                        boxeval_error *error);
/* Whether `path` has an image extension, as every file has that drawing or an HTML page reads or draws. */
BOXEVAL_API bool boxeval_is_image_path(const char *path);

/* The result table name at `index`, or NULL if out of range; and a table by name, for boxeval_table_free. */
BOXEVAL_API const char *boxeval_diagnosis_get_table_name(const boxeval_diagnosis *diagnosis, size_t index);
BOXEVAL_API boxeval_table *boxeval_diagnosis_get_table(const boxeval_diagnosis *diagnosis, const char *name,
                                                       boxeval_error *error);

#endif

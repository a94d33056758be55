#include "report/images/image_directory.h"

#include "base/error.h"
#include "base/path.h"

bool be_open_image_directory(be_image_directory *directory, const char *path, boxeval_error *error) {
    if (!path)
        return true;
    be_listing *listing = &directory->listing;
    if (!be_list_directory(listing, path, true, error))
        return false;
    be_image *files = be_arena_alloc(&listing->arena, listing->count, sizeof *files);
    if (!files)
        return be_fail_memory(error);
    directory->files.images = files;
    for (size_t i = 0; i < listing->count; i++)
        if (be_path_is_image(listing->paths[i]))
            files[directory->files.count++] =
                (be_image){.name = listing->paths[i] + listing->prefix_length, .path = listing->paths[i]};
    directory->files.directories_given = true;
    return true;
}

void be_image_directory_free(be_image_directory *directory) {
    be_image_finder_free(&directory->files);
    be_image_finder_free(&directory->dataset_images);
    be_listing_free(&directory->listing);
}

const char *be_find_image_in_directory(be_image_directory *directory, const be_eval_set *eval_set,
                                       uint32_t image) {
    if (!directory->files.images)
        return eval_set->images[image].path;
    const uint32_t file_index = be_find_image_file(&directory->files, &eval_set->images[image]).image;
    if (!be_is_valid_index(file_index))
        return NULL;
    /* Another image may match equally well: both day/1.jpg and night/1.jpg match 1.jpg. */
    const be_image *file = &directory->files.images[file_index];
    be_image_finder *reverse_finder = &directory->dataset_images;
    if (reverse_finder->images != eval_set->images || reverse_finder->count != eval_set->image_count) {
        be_image_finder_free(reverse_finder);
        *reverse_finder = (be_image_finder){
            .images = eval_set->images, .count = eval_set->image_count, .directories_given = true};
    }
    const uint32_t reverse_match = be_find_image_file(reverse_finder, file).image;
    directory->files.failed |= reverse_finder->failed;
    return reverse_match == image || reverse_match == BE_NONE ? file->path : NULL;
}

/* What the examples share: stopping on an error, and loading files. Run them from the root of the
 * checkout. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "karakuri.h"

#include <stdio.h>
#include <stdlib.h>

static inline void check(kkr_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", kkr_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Reads a file into the buffer at `user`, in place of the last one. */
static inline bool read_into(void *user, const char *path, const char **text, size_t *size) {
    enum { LARGEST_FILE = 1 << 16 };
    char **buffer = (char **)user;
    FILE *file = fopen(path, "rb");
    if (file) {
        *text = *buffer = (char *)realloc(*buffer, LARGEST_FILE);
        *size = fread(*buffer, 1, LARGEST_FILE, file);
        fclose(file);
    }
    return file != NULL;
}

static inline void print_fault(void *user, const kkr_fault *fault) {
    (void)user;
    puts(fault->text);
}

/* A file's text, and the options to load it and the files that it names. */
typedef struct {
    const char *text;
    size_t size;
    kkr_load_options options;
    char *buffers[2];
} File;

static inline bool try_open_file(File *file, const char *path) {
    file->buffers[0] = file->buffers[1] = NULL;
    kkr_load_options_init(&file->options, sizeof file->options);
    file->options.file_name = path;
    file->options.resolver = read_into;
    file->options.on_fault = print_fault;
    file->options.user = &file->buffers[1];
    return read_into(&file->buffers[0], path, &file->text, &file->size);
}

static inline void open_file(File *file, const char *path) {
    if (!try_open_file(file, path)) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

static inline void close_file(File *file) {
    free(file->buffers[0]);
    free(file->buffers[1]);
}

static inline kkr_animset load_animset(const char *path) {
    File file;
    kkr_animset animset;
    open_file(&file, path);
    check(kkr_animset_load(file.text, file.size, &file.options, &animset));
    close_file(&file);
    return animset;
}

static inline kkr_ability_set load_ability_set(const char *path) {
    File file;
    kkr_ability_set set;
    open_file(&file, path);
    check(kkr_ability_set_load(file.text, file.size, &file.options, &set));
    close_file(&file);
    return set;
}

static inline kkr_tree_asset load_tree(const char *path, kkr_schema schema) {
    File file;
    kkr_tree_asset asset;
    open_file(&file, path);
    file.options.schema = schema;
    check(kkr_tree_asset_load(file.text, file.size, &file.options, &asset));
    close_file(&file);
    return asset;
}

#endif

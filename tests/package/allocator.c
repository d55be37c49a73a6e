/* A program with an allocator of its own, which the library must use, and pay back in full. */
#include <karakuri.h>

#include <stdlib.h>

#ifdef _WIN32
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define free _aligned_free
#endif

static void *allocate(void *user, size_t size, size_t alignment) {
    *(size_t *)user += size; /* with several threads, make this atomic */
    alignment = alignment < sizeof(void *) ? sizeof(void *) : alignment;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void deallocate(void *user, void *memory, size_t size, size_t alignment) {
    *(size_t *)user -= size;
    free(memory);
}

int main(void) {
    if (kkr_abi_version() < KKR_ABI_VERSION) {
        return EXIT_FAILURE; /* the library is older than the header */
    }
    static size_t bytes_held;
    kkr_set_allocator(allocate, deallocate, &bytes_held);

    kkr_world_options options;
    kkr_world_options_init(&options, sizeof options);
    options.seed = 7;
    kkr_world world;
    kkr_world_create(&options, &world);

    bool was_used = bytes_held > 0;
    kkr_world_destroy(world);
    kkr_shutdown();
    return was_used && bytes_held == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

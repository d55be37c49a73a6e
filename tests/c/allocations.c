/* Counts the process's allocations, the library's included. */
#include "allocations.h"

static size_t count;

static void count_one(void) { __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED); }

size_t allocations(void) { return __atomic_load_n(&count, __ATOMIC_RELAXED); }

#ifdef __SANITIZE_ADDRESS__

void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    count_one();
}

#else

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t number, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size) { return count_one(), __libc_malloc(size); }

void *calloc(size_t number, size_t size) { return count_one(), __libc_calloc(number, size); }

void *realloc(void *memory, size_t size) { return count_one(), __libc_realloc(memory, size); }

int posix_memalign(void **out, size_t alignment, size_t size) {
    count_one();
    *out = __libc_memalign(alignment, size);
    return *out == NULL;
}

#endif

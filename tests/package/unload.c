/* `unload LIBRARY PLUGIN` loads the library and a game's plugin, plays, and unloads both, a hundred
 * times, as an editor does. Each time the library must really go, though threads that have used it
 * live on. Those must then end without a crash, and the process must not have grown. */
#include <karakuri.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) ((condition) || (fprintf(stderr, "not so: %s\n", #condition), exit(1), 0))

#ifdef _WIN32
#include <windows.h>
#define LOAD(path) LoadLibraryA(path)
#define FIND(library, name) GetProcAddress(library, name)
#define UNLOAD(library) FreeLibrary(library)

static bool is_mapped(const void *address) {
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.Type == MEM_IMAGE;
}

static size_t heap_bytes(void) {
    size_t sum = 0;
    PROCESS_HEAP_ENTRY entry = {0};
    while (HeapWalk(GetProcessHeap(), &entry)) {
        sum += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
    }
    return sum;
}
#else
#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#define LOAD(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define UNLOAD(library) dlclose(library)

static bool is_mapped(const void *address) {
    uintptr_t page = (uintptr_t)address & -(uintptr_t)sysconf(_SC_PAGESIZE);
    return msync((void *)page, 1, MS_ASYNC) == 0;
}

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#endif

#define CALL(function, ...) ((__typeof__(&function))FIND(library, #function))(__VA_ARGS__)

enum { ROUNDS = 100, WARM_UP = 20 };

static void *library, *plugin;
static kkr_world earlier_worlds[ROUNDS];

static void *play(void *unused) {
    ((void (*)(void))FIND(plugin, "play"))();
    return unused;
}

/* A host's worker. It plays in each round, between two meetings with the main thread. */
static pthread_barrier_t meeting;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&meeting);
        play(NULL);
        pthread_barrier_wait(&meeting);
    }
    pthread_barrier_wait(&meeting); /* it ends only when the library has gone for good */
    return unused;
}

/* What an editor kept from an earlier load must not stand for something of this one. */
static void expect_new_handles(int round) {
    EXPECT(CALL(kkr_world_create, NULL, &earlier_worlds[round]) == KKR_OK);
    for (int earlier = 0; earlier < round; earlier++) {
        EXPECT(CALL(kkr_world_update, earlier_worlds[earlier], 0.1) == KKR_ERR_HANDLE);
    }
    EXPECT(CALL(kkr_world_destroy, earlier_worlds[round]) == KKR_OK);
}

static void load_play_and_unload(char **paths, int round) {
    EXPECT((library = LOAD(paths[0])) && (plugin = LOAD(paths[1])));
    expect_new_handles(round);

    pthread_t short_lived;
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    EXPECT(pthread_create(&short_lived, NULL, play, NULL) == 0 &&
           pthread_join(short_lived, NULL) == 0);
    play(NULL);

    const void *code = (const void *)FIND(library, "kkr_shutdown");
    EXPECT(CALL(kkr_shutdown, ) == KKR_OK && is_mapped(code));
    UNLOAD(plugin);
    UNLOAD(library);
    EXPECT(!is_mapped(code));
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
#ifdef _WIN32
    /* Wine leaks its search path each time that it has to load this for the library. */
    EXPECT(LOAD("bcryptprimitives.dll"));
#endif
    pthread_t worker;
    EXPECT(pthread_barrier_init(&meeting, NULL, 2) == 0);
    EXPECT(pthread_create(&worker, NULL, work, NULL) == 0);

    size_t warm = 0;
    for (int round = 0; round < ROUNDS; round++) {
        warm = round == WARM_UP ? heap_bytes() : warm;
        load_play_and_unload(argv + 1, round);
    }
    long growth = (long)heap_bytes() - (long)warm;
    pthread_barrier_wait(&meeting);
    EXPECT(pthread_join(worker, NULL) == 0);

    printf("%d loads; in the last %d, the heap grew by %ld bytes\n", ROUNDS, ROUNDS - WARM_UP,
           growth);
    /* A leak would cost at least one smallest block in each round. */
    EXPECT(warm > 0 && growth < 16 * (ROUNDS - WARM_UP));
    return EXIT_SUCCESS;
}

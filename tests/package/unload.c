/* `unload LIBRARY` loads, uses and unloads it, as an editor does with a plugin. It must really go,
 * though a thread that has used it lives on; and that thread must then end without a crash. */
#include <karakuri.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#define LOAD(path) LoadLibraryA(path)
#define FIND(library, name) GetProcAddress(library, name)
#define UNLOAD(library) FreeLibrary(library)
#define IS_LOADED(path) GetModuleHandleA("karakuri.dll")
#else
#include <dlfcn.h>
#include <pthread.h>
#define LOAD(path) dlopen(path, RTLD_NOW)
#define FIND(library, name) dlsym(library, name)
#define UNLOAD(library) dlclose(library)
#define IS_LOADED(path) dlopen(path, RTLD_NOW | RTLD_NOLOAD)
#endif

#define CALL(function, ...) ((__typeof__(&function))FIND(library, #function))(__VA_ARGS__)
#define EXPECT(condition) ((condition) || (fprintf(stderr, "not so: %s\n", #condition), exit(1), 0))

static const char ANIMSET[] = "default_clip = 'idle'\n[clips]\nidle = 1.0\n";
static const char *path;

static void *use_and_unload(void *unused) {
    void *library = LOAD(path);
    EXPECT(library);
    kkr_world world;
    kkr_animset animset;
    kkr_puppet puppet;
    kkr_binder binder;
    kkr_snapshot snapshot;
    EXPECT(CALL(kkr_animset_load, "[clisp]", 7, NULL, &animset) == KKR_ERR_LOAD);
    EXPECT(CALL(kkr_animset_load, ANIMSET, strlen(ANIMSET), NULL, &animset) == KKR_OK);
    EXPECT(CALL(kkr_world_create, NULL, &world) == KKR_OK);
    EXPECT(CALL(kkr_puppet_create, world, animset, &puppet) == KKR_OK);
    EXPECT(CALL(kkr_binder_create, world, 2, NULL, &binder) == KKR_OK);
    EXPECT(CALL(kkr_binder_post_request, binder, 1) == KKR_OK);
    EXPECT(CALL(kkr_snapshot_create, world, &snapshot) == KKR_OK);
    EXPECT(CALL(kkr_world_update, world, 0.1) == KKR_OK);
    EXPECT(CALL(kkr_world_destroy, world) == KKR_OK);
    EXPECT(CALL(kkr_shutdown, ) == KKR_OK);
    UNLOAD(library);
    EXPECT(!IS_LOADED(path));
    return unused;
}

static void on_a_thread(void *(*work)(void *)) {
#ifdef _WIN32
    WaitForSingleObject(CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)work, NULL, 0, NULL),
                        INFINITE);
#else
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
#endif
}

int main(int argc, char **argv) {
    EXPECT(argc == 2);
    path = argv[1];
    for (int round = 0; round < 3; round++) {
        on_a_thread(use_and_unload);
        use_and_unload(NULL);
    }
    return EXIT_SUCCESS;
}

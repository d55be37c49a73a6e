/* Creating and starting a tree, beside cloning one of bonsai-bt's. Both reuse freed memory. */
#include "peers.h"

BENCHMARK(spawn) {
    enum { COUNT = 10000 };
    static kkr_tree trees[COUNT];
    Crowd crowd = crowd_create(COUNT, &PATROL);
    void *originals = bonsai_create(crowd.agents, 1, later_idle_frames, false);
    kkr_tree_asset asset = load_patrol_tree(false);
    kkr_world world;
    check(kkr_world_create(NULL, &world));

    double cloning = 0, starting = 0;
    for (int pass = 0; pass < 3 * BEST_OF; pass++) {
        double start = now();
        bonsai_keep_clones(originals, COUNT);
        keep_best(&cloning, (now() - start) / COUNT);
        bonsai_keep_clones(originals, 0);

        start = now();
        for (size_t at = 0; at < COUNT; at++) {
            start_patrol_tree(world, asset, &crowd.agents[at], &trees[at]);
        }
        keep_best(&starting, (now() - start) / COUNT);
        for (size_t at = 0; at < COUNT; at++) {
            expect(kkr_tree_is_active(trees[at], "Idle"), "each tree has started");
            check(kkr_tree_destroy(trees[at]));
        }
    }
    printf("\nSpawn, %d trees\n  %-40s %9s\n", COUNT, "", "ns/tree");
    printf("  %-40s %9.1f\n  %-40s %9.1f\n", "bonsai-bt: clone", cloning, "trees: create and start",
           starting);
    target("create and start / bonsai-bt's clone", starting / cloning, 1);
    check(kkr_world_destroy(world));
    check(kkr_tree_asset_release(asset));
    bonsai_destroy(originals);
    free(crowd.agents);
}

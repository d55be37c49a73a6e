// A callback that resumes on another thread.
#include "support.hpp"

#ifdef __GLIBC__

#include <pthread.h>
#include <ucontext.h>

namespace {

ucontext_t fiber, caller;
kkr::World fiber_world;
bool yields = false;

// AddressSanitizer intercepts swapcontext and warns of it, but leaves these two calls alone.
void switch_context(ucontext_t &from, const ucontext_t &to) {
    volatile bool has_switched = false;
    getcontext(&from);
    if (!has_switched) {
        has_switched = true;
        setcontext(&to);
    }
}

struct Job {
    void tick() {
        note("tick");
        if (std::exchange(yields, false)) {
            switch_context(fiber, caller);
        }
    }
};

} // namespace

TEST(a_task_that_cannot_run_after_a_change_of_threads_is_reported) {
    const auto owner = kkr::World::create();
    fiber_world = owner;
    const auto schema = kkr::Schema::create();
    schema.add_task<Job>("job");
    const auto asset = tree_of("root.tasks = [{ task = 'job' }]", schema);
    const auto first = fiber_world.create_tree(asset), second = fiber_world.create_tree(asset);
    DONE(first.start());
    DONE(second.start());
    DONE(fiber_world.update(FRAME));
    DONE(fiber_world.update(FRAME));
    clear_story();

    std::vector<char> stack(1 << 20);
    getcontext(&fiber);
    fiber.uc_stack.ss_sp = stack.data();
    fiber.uc_stack.ss_size = stack.size();
    fiber.uc_link = &caller;
    makecontext(
        &fiber, [] { DONE(fiber_world.update(FRAME)); }, 0);
    kkr::set_exception_handler([](const char *what) {
        CHECK_CONTAINS(what, "the thread on which it yielded");
        note("reported");
    });
    yields = true;
    switch_context(caller, fiber);
    const auto resume = [](void *unused) {
        switch_context(caller, fiber);
        return unused;
    };
    pthread_t thread;
    CHECK_INT(pthread_create(&thread, nullptr, resume, nullptr), 0);
    pthread_join(thread, nullptr);
    kkr::set_exception_handler(nullptr);
    CHECK_STORY("tick, reported");

    DONE(fiber_world.update(FRAME));
    CHECK_STORY("tick, tick");
}

#endif

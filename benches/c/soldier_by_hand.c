/* The soldier as hand-written C. It plays no animation, and only counts the frames of a one-shot.
 */
#include "soldier.h"

#include <math.h>

/* The library's unit of time. Waits must be drawn and rounded as the library does. */
#define SECOND 705600000ll
#define FRAME_TIME (SECOND / 60)
enum { ONE_SHOT_FRAMES = 48, SIGHT = 12, REACH = 2, FULL_MAGAZINE = 6 };
enum { HUNGER, TIRED, BORED, NEED_COUNT };

/* The steps of a sequence are neighbours. */
typedef enum {
    FLEE_RUN,
    FLEE_HEAL,
    STRIKE,
    CLOSE,
    RELOAD,
    AIM,
    SHOOT,
    ERRAND_GO,
    ERRAND_DO,
    ERRAND_STAY,
    PATROL_LEG_0,
    PATROL_LOOK_0,
    PATROL_LEG_1,
    PATROL_LOOK_1,
    SEARCH_GO,
    SEARCH_LOOK,
    STAGGER
} State;

typedef struct {
    uint64_t random;
    double needs[NEED_COUNT], alarm;
    /* A soldier who walks has a speed, and any other soldier waits for a frame. */
    double speed, distance;
    uint32_t done_at, can_strike_at, gives_up_at;
    uint8_t state, need, ammo;
} Mind;

typedef struct {
    Army army;
    Mind *minds;
    uint32_t frame;
} ByHand;

static uint32_t frames_of_wait(Mind *mind, double seconds) {
    uint64_t bits = mind->random += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    __extension__ int64_t offset = (unsigned __int128)(bits ^ bits >> 31) * (SECOND + 1) >> 64;
    return (uint32_t)((llround(seconds * SECOND) + offset - SECOND / 2 - 1) / FRAME_TIME + 1);
}

static void enter(Mind *mind, State state, uint32_t now) {
    mind->state = (uint8_t)state;
    mind->speed = mind->distance = 0;
    mind->done_at = now + ONE_SHOT_FRAMES;
    switch (state) {
    case FLEE_RUN:
    case CLOSE:
        mind->speed = 3;
        break;
    case ERRAND_GO:
    case PATROL_LEG_0:
    case PATROL_LEG_1:
    case SEARCH_GO:
        mind->speed = 1.5;
        break;
    case RELOAD:
        mind->ammo = FULL_MAGAZINE;
        break;
    case SHOOT:
        mind->ammo--;
        break;
    case ERRAND_DO:
        mind->needs[mind->need] = 0;
        break;
    case AIM:
        mind->done_at = now + frames_of_wait(mind, 0.8);
        break;
    case PATROL_LOOK_0:
    case PATROL_LOOK_1:
        mind->done_at = now + frames_of_wait(mind, 1.5);
        break;
    case SEARCH_LOOK:
        mind->alarm = 0.5;
        /* fall through */
    case ERRAND_STAY:
        mind->done_at = now + frames_of_wait(mind, 2);
        break;
    default:
        break;
    }
}

static State choose_attack(const Soldier *soldier, const Mind *mind, uint32_t now) {
    double melee = fmax(1 - soldier->foe / 6, 0), ranged = fmin(soldier->foe / SIGHT, 1) * 0.8;
    if (1 - soldier->health >= fmax(melee, ranged)) {
        return FLEE_RUN;
    }
    if (melee >= ranged) {
        return soldier->foe < REACH && now >= mind->can_strike_at ? STRIKE : CLOSE;
    }
    return mind->ammo == 0 ? RELOAD : AIM;
}

static State choose_errand(Mind *mind) {
    mind->need = HUNGER;
    for (uint8_t need = TIRED; need < NEED_COUNT; need++) {
        mind->need = mind->needs[need] > mind->needs[mind->need] ? need : mind->need;
    }
    if (mind->needs[mind->need] >= 0.55) {
        return ERRAND_GO;
    }
    mind->needs[HUNGER] += 0.2, mind->needs[TIRED] += 0.1, mind->needs[BORED] += 0.3;
    return PATROL_LEG_0;
}

static bool has_next_step(State state) {
    return state == FLEE_RUN || state == AIM || state == ERRAND_GO || state == ERRAND_DO ||
           state == SEARCH_GO || (state >= PATROL_LEG_0 && state < PATROL_LOOK_1);
}

static void think(Soldier *soldier, Mind *mind, uint32_t now) {
    bool is_done = now >= mind->done_at;
    if (mind->speed > 0) {
        double step = (mind->speed + mind->alarm) * DT;
        soldier->walked += step;
        is_done = (mind->distance += step) > 3;
    }
    State state = mind->state;
    bool fights = state <= SHOOT, sees_foe = soldier->foe < SIGHT;
    bool has_lost_foe = fights && soldier->foe > SIGHT * 1.5;
    mind->gives_up_at = !has_lost_foe ? 0 : mind->gives_up_at ? mind->gives_up_at : now + 60;
    bool gives_up = has_lost_foe && now >= mind->gives_up_at;
    bool engages = sees_foe && !fights && state != STAGGER;
    uint32_t event = soldier->event;
    if (!is_done && !gives_up && !engages && event == NO_EVENT) {
        return;
    }
    soldier->event = NO_EVENT;
    bool searches = gives_up || (event == NOISE && !fights && !engages);
    if (!is_done && !engages && !searches && event != HURT) {
        return;
    }
    if (state == STRIKE) {
        mind->can_strike_at = now + 60;
    }
    if (event == HURT) {
        enter(mind, STAGGER, now);
    } else if (searches) {
        enter(mind, SEARCH_GO, now);
    } else if (!engages && has_next_step(state)) {
        enter(mind, state + 1, now);
    } else {
        enter(mind, sees_foe ? choose_attack(soldier, mind, now) : choose_errand(mind), now);
    }
}

static void *create(size_t count, const void *settings) {
    (void)settings;
    ByHand *self = malloc(sizeof *self);
    *self = (ByHand){army_create(count), malloc(count * sizeof(Mind)), 0};
    for (size_t at = 0; at < count; at++) {
        Mind *mind = &self->minds[at];
        *mind = (Mind){.random = at, .needs = {0.2, 0.1, 0.5}, .ammo = FULL_MAGAZINE};
        enter(mind, choose_errand(mind), 0);
    }
    return self;
}

static void frame(void *side) {
    ByHand *self = side;
    army_surprise(&self->army, army_store_event);
    uint32_t now = ++self->frame;
    for (size_t at = 0; at < self->army.count; at++) {
        think(&self->army.soldiers[at], &self->minds[at], now);
    }
}

static void destroy(void *side) {
    ByHand *self = side;
    free(self->army.soldiers), free(self->minds);
    free(self);
}

const Side soldiers_by_hand = {"hand-written C", create, frame, army_checksum, destroy};

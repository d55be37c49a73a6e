// The numbers of karakuri.h as scoped enums. No name here is a macro of Windows, X11 or Unreal.
#ifndef KARAKURI_ENUMS_HPP
#define KARAKURI_ENUMS_HPP

#include "../karakuri.h"

namespace kkr {

enum class LogLevel : int32_t {
    info = KKR_LOG_INFO,
    warning = KKR_LOG_WARNING,
};

enum class Path : int32_t {
    straight = KKR_PATH_STRAIGHT,
    towards = KKR_PATH_TOWARDS,
    waiting = KKR_PATH_WAITING,
    arrived = KKR_PATH_ARRIVED,
    unreachable = KKR_PATH_UNREACHABLE,
};

enum class FileFormat : int32_t {
    animset = KKR_FILE_ANIMSET,
    tree = KKR_FILE_TREE,
    ability_set = KKR_FILE_ABILITY_SET,
};

enum class Layer : int32_t {
    none = KKR_LAYER_NONE,
    loop = KKR_LAYER_LOOP,
    once = KKR_LAYER_ONCE,
};

enum class PuppetEventKind : int32_t {
    started = KKR_PUPPET_STARTED,
    cue = KKR_PUPPET_CUE,
    closed = KKR_PUPPET_CLOSED,
    looped = KKR_PUPPET_LOOPED,
    finished = KKR_PUPPET_FINISHED,
    interrupted = KKR_PUPPET_INTERRUPTED,
};

enum class DifferenceKind : int32_t {
    appeared = KKR_DIFFERENCE_APPEARED,
    vanished = KKR_DIFFERENCE_VANISHED,
    changed = KKR_DIFFERENCE_CHANGED,
};

enum class Type : int32_t {
    none = KKR_TYPE_NONE,
    boolean = KKR_TYPE_BOOL,
    integer = KKR_TYPE_INT,
    number = KKR_TYPE_FLOAT,
    vec2 = KKR_TYPE_VEC2,
    vec3 = KKR_TYPE_VEC3,
    name = KKR_TYPE_NAME,
    choice = KKR_TYPE_ENUM,
    object = KKR_TYPE_OBJECT,
    tags = KKR_TYPE_TAGS,
    targets = KKR_TYPE_TARGETS,
    list = KKR_TYPE_LIST,
};

enum class TargetKind : int32_t {
    hit = KKR_TARGET_HIT,
    location = KKR_TARGET_LOCATION,
    objects = KKR_TARGET_OBJECTS,
};

enum class RunStatus : int32_t {
    unset = KKR_UNSET,
    running = KKR_RUNNING,
    stopped = KKR_STOPPED,
    succeeded = KKR_SUCCEEDED,
    failed = KKR_FAILED,
};

enum class Priority : int32_t {
    low = KKR_PRIORITY_LOW,
    normal = KKR_PRIORITY_NORMAL,
    medium = KKR_PRIORITY_MEDIUM,
    high = KKR_PRIORITY_HIGH,
    critical = KKR_PRIORITY_CRITICAL,
};

enum class Fallback : int32_t {
    none = KKR_FALLBACK_NONE,
    next = KKR_FALLBACK_NEXT,
};

enum class NodeKind : int32_t {
    task = KKR_NODE_TASK,
    condition = KKR_NODE_CONDITION,
    consideration = KKR_NODE_CONSIDERATION,
    evaluator = KKR_NODE_EVALUATOR,
    function = KKR_NODE_FUNCTION,
};

enum class Visit : int32_t {
    next = KKR_VISIT_NEXT,
    stop = KKR_VISIT_STOP,
    consume = KKR_VISIT_CONSUME,
};

enum class NextTick : int32_t {
    never = KKR_TICK_NEVER,
    next_frame = KKR_TICK_NEXT_FRAME,
    every_frame = KKR_TICK_EVERY_FRAME,
    after = KKR_TICK_AFTER,
};

enum class Force : int32_t {
    off = KKR_FORCE_OFF,
    to_true = KKR_FORCE_TRUE,
    to_false = KKR_FORCE_FALSE,
};

enum class Source : int32_t {
    code = KKR_SOURCE_CODE,
    player = KKR_SOURCE_PLAYER,
    player_replacing_aim = KKR_SOURCE_PLAYER_REPLACING_AIM,
    client = KKR_SOURCE_CLIENT,
};

enum class Refusal : int32_t {
    none = KKR_REFUSAL_NONE,
    not_granted = KKR_REFUSAL_NOT_GRANTED,
    active = KKR_REFUSAL_ACTIVE,
    cooldown = KKR_REFUSAL_COOLDOWN,
    missing_tag = KKR_REFUSAL_MISSING_TAG,
    blocked_tag = KKR_REFUSAL_BLOCKED_TAG,
    aiming = KKR_REFUSAL_AIMING,
    game = KKR_REFUSAL_GAME,
    unable = KKR_REFUSAL_UNABLE,
    commit = KKR_REFUSAL_COMMIT,
    target = KKR_REFUSAL_TARGET,
    cost = KKR_REFUSAL_COST,
    authority_only = KKR_REFUSAL_AUTHORITY_ONLY,
};

enum class Ending : int32_t {
    ended = KKR_ENDING_ENDED,
    cancelled = KKR_ENDING_CANCELLED,
    rejected = KKR_ENDING_REJECTED,
};

enum class Commit : int32_t {
    automatic = KKR_COMMIT_AUTO,
    on_activation = KKR_COMMIT_ON_ACTIVATION,
    on_target = KKR_COMMIT_ON_TARGET,
    manual = KKR_COMMIT_MANUAL,
};

enum class TaskReport : int32_t {
    succeeded = KKR_TASK_SUCCEEDED,
    failed = KKR_TASK_FAILED,
    cancelled = KKR_TASK_CANCELLED,
    ended = KKR_TASK_ENDED,
};

enum class ReticleChange : int32_t {
    show = KKR_RETICLE_SHOW,
    move = KKR_RETICLE_MOVE,
    hide = KKR_RETICLE_HIDE,
};

enum class NoticeKind : int32_t {
    activated = KKR_NOTICE_ACTIVATED,
    committed = KKR_NOTICE_COMMITTED,
    ended = KKR_NOTICE_ENDED,
    taken_back = KKR_NOTICE_TAKEN_BACK,
};

enum class Confirmation : int32_t {
    instant = KKR_CONFIRM_INSTANT,
    player = KKR_CONFIRM_PLAYER,
    custom = KKR_CONFIRM_CUSTOM,
    custom_multi = KKR_CONFIRM_CUSTOM_MULTI,
};

enum class Verdict : int32_t {
    no_target = KKR_VERDICT_NO_TARGET,
    valid = KKR_VERDICT_VALID,
    beyond = KKR_VERDICT_BEYOND,
    out_of_range = KKR_VERDICT_OUT_OF_RANGE,
    no_floor = KKR_VERDICT_NO_FLOOR,
    blocked = KKR_VERDICT_BLOCKED,
};

enum class Shape : int32_t {
    custom = KKR_SHAPE_CUSTOM,
    line = KKR_SHAPE_LINE,
    ground = KKR_SHAPE_GROUND,
    radius = KKR_SHAPE_RADIUS,
    placement = KKR_SHAPE_PLACEMENT,
    object = KKR_SHAPE_OBJECT,
};

enum class Beyond : int32_t {
    clamp = KKR_BEYOND_CLAMP,
    refuse = KKR_BEYOND_REFUSE,
    report = KKR_BEYOND_REPORT,
};

enum class SelfRule : int32_t {
    allow = KKR_SELF_ALLOW,
    exclude = KKR_SELF_EXCLUDE,
    demand = KKR_SELF_DEMAND,
};

enum class TargeterStep : int32_t {
    create = KKR_TARGETER_CREATE,
    init = KKR_TARGETER_INIT,
    start = KKR_TARGETER_START,
    aim = KKR_TARGETER_AIM,
    stop = KKR_TARGETER_STOP,
    destroy = KKR_TARGETER_DESTROY,
    restore = KKR_TARGETER_RESTORE,
};

enum class Role : int32_t {
    both = KKR_ROLE_BOTH,
    client = KKR_ROLE_CLIENT,
    authority = KKR_ROLE_AUTHORITY,
    observer = KKR_ROLE_OBSERVER,
};

enum class SaveScope : int32_t {
    world = KKR_SAVE_WORLD,
    instances = KKR_SAVE_INSTANCES,
};

enum class SaveChangeKind : int32_t {
    renamed = KKR_SAVE_RENAMED,
    dropped = KKR_SAVE_DROPPED,
    added = KKR_SAVE_ADDED,
};

enum class CasterChangeKind : int32_t {
    attribute = KKR_CHANGED_ATTRIBUTE,
    reached_min = KKR_CHANGED_REACHED_MIN,
    reached_max = KKR_CHANGED_REACHED_MAX,
    instant_effect = KKR_CHANGED_INSTANT_EFFECT,
    effect_began = KKR_CHANGED_EFFECT_BEGAN,
    effect_renewed = KKR_CHANGED_EFFECT_RENEWED,
    effect_ended = KKR_CHANGED_EFFECT_ENDED,
    tag = KKR_CHANGED_TAG,
    charge = KKR_CHANGED_CHARGE,
};

enum class ChangeCause : int32_t {
    host = KKR_CAUSE_HOST,
    cost = KKR_CAUSE_COST,
    effect_applied = KKR_CAUSE_EFFECT_APPLIED,
    effect_period = KKR_CAUSE_EFFECT_PERIOD,
    effect_ended = KKR_CAUSE_EFFECT_ENDED,
};

enum class Break : int32_t {
    enter = KKR_BREAK_ENTER,
    exit = KKR_BREAK_EXIT,
    transition = KKR_BREAK_TRANSITION,
};

} // namespace kkr

#endif

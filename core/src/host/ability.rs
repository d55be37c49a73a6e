//! Casters, abilities, their tasks and targeting.

pub use crate::ability::{
    Ability, AbilityId, Activation, Aim, Audience, Beyond, Body, Cast, Caster, CasterHost,
    CasterOptions, Catalog, ClassId, Commit, Confirmation, Cue, Ending, Filter, Hit, Listener,
    ListenerFallback, MAX_MESSAGE_BYTES, Nearby, Notice, NoticeKind, RecordRef, Refusal, Report,
    Reticle, Role, SelfRule, Settings, Shape, Source, Sphere, Step, Stored, Targeter,
    TargeterClass, Targeting, Task, TaskEvent, Verdict, check_targets, tag_list,
};

//! The tasks of an active ability.

use super::{kkr_activation, with_activation, with_record};
use crate::boundary::*;
use crate::caster::kkr_caster;
use crate::given::{items, pin_numbers, text_or_empty};
use crate::library::kkr_result;
use crate::puppet::kkr_once_options;
use crate::schema::{kkr_schema, schema_of};
use crate::target::{kkr_verdict, read_targets, targets_to_c};
use crate::value::{ScratchPool, kkr_event, kkr_field, kkr_target, kkr_value, take_value};
use karakuri_core::host::ability::{Activation, Cue, Listener, Report, Task, TaskEvent};
use karakuri_core::host::puppet::Play;
use karakuri_core::host::value::Field;
use karakuri_core::host::{Error, NameId, Result, flicks};
use smallvec::SmallVec;
use std::ffi::{c_char, c_void};

/// Something that an active ability waits for. Create it, give it a listener if you like, and
/// then call `kkr_task_start`; it reports nothing before that. It ends exactly once.
///
/// Each function that creates a task takes an instance `name`, which may be null. The function
/// answers `KKR_IGNORED`, with a null handle, if the activation is over or `on_activate` is yet to
/// come.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_task {
    pub id: u64,
}

impl From<Task<'_>> for kkr_task {
    fn from(task: Task<'_>) -> Self {
        Self { id: task.handle().id }
    }
}

/// What a task reports: at most one result, or in `KKR_CONFIRM_CUSTOM_MULTI` many, and then its end.
pub type kkr_task_report = i32;

/// What the task waited for has come: valid data, the spawn, the cue or the time.
pub const KKR_TASK_SUCCEEDED: kkr_task_report = 0;
/// The spawn failed, the one-shot was interrupted, or the cue did not come.
pub const KKR_TASK_FAILED: kkr_task_report = 1;
/// The task was cancelled. A wait for a target carries the best data so far.
pub const KKR_TASK_CANCELLED: kkr_task_report = 2;
/// Always a task's last report, and its only report if the ability ends first.
pub const KKR_TASK_ENDED: kkr_task_report = 3;

/// A task's report, valid with all it points to until the callback returns. Fields may be added.
#[repr(C)]
pub struct kkr_task_event {
    pub report: kkr_task_report,
    /// In a wait for a target, `KKR_VERDICT_BEYOND` tells that the aim was out of range.
    pub verdict: kkr_verdict,
    pub task: kkr_task,
    pub activation: kkr_activation,
    pub caster: kkr_caster,
    /// The task's instance name, or "".
    pub name: *const c_char,
    /// The task's target data. Valid data has at least one entry.
    pub targets: *const kkr_target,
    pub target_count: usize,
    /// The event that a wait for an event has received. Otherwise null.
    pub event: *const kkr_event,
}

/// Receives a task's reports.
pub type kkr_task_fn = Option<extern "C" fn(user: *mut c_void, event: *const kkr_task_event)>;

pub(super) fn deliver(callback: kkr_task_fn, user: *mut c_void, event: &TaskEvent<'_>) {
    let Some(callback) = callback else { return };
    let (task, targets) = (event.task, targets_to_c(event.data));
    let pool = ScratchPool::of(task.caster.runtime());
    let mut scratch = event.event.map(|_| pool.open());
    let event = kkr_task_event {
        event: scratch.as_mut().map_or(std::ptr::null(), |scratch| scratch.event(event.event)),
        report: event.report as kkr_task_report,
        verdict: event.verdict as kkr_verdict,
        task: task.into(),
        activation: Some(task.activation()).into(),
        caster: task.caster.into(),
        name: task.name().as_ptr(),
        targets: targets.as_ptr(),
        target_count: targets.len(),
    };
    callback(user, &event);
    scratch.into_iter().for_each(|scratch| pool.close(scratch));
}

pub(crate) fn with_task<R>(task: kkr_task, work: impl FnOnce(Task<'_>) -> Result<R>) -> Result<R> {
    with_record(task.id, work)
}

impl kkr_task {
    /// The body of a function that creates a task.
    ///
    /// # Safety
    /// `name` is null or a C string, and `out` is null or writable.
    pub(crate) unsafe fn create(
        activation: kkr_activation,
        name: *const c_char,
        out: *mut kkr_task,
        create: impl for<'w> FnOnce(Activation<'w>, &str) -> Result<Option<Task<'w>>>,
    ) -> Result {
        // SAFETY: the caller meets this function's safety conditions.
        let (out, name) = unsafe { (Out::required(out, "out")?, text_or_empty(name, "name")?) };
        with_activation(activation, |it| Ok(out.set_some(create(it, name)?.map(Into::into))))
    }
}

pin_numbers! {
    KKR_TASK_SUCCEEDED = Report::Succeeded,
    KKR_TASK_FAILED = Report::Failed,
    KKR_TASK_CANCELLED = Report::Cancelled,
    KKR_TASK_ENDED = Report::Ended,
}

/// Creates a task that succeeds in the first update by which `seconds` have passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_wait(
    activation: kkr_activation,
    name: *const c_char,
    seconds: f64,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| {
            it.wait(name, flicks(seconds, "seconds")?)
        })
    })
}

/// Creates a task that succeeds when `kkr_caster_send` brings this tag, or a tag below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_wait_event(
    activation: kkr_activation,
    name: *const c_char,
    tag: *const c_char,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| it.wait_event(name, text(tag, "tag")?))
    })
}

/// Creates a task that succeeds on `kkr_caster_confirm`, and is cancelled by `kkr_caster_cancel`. A
/// client's input reaches the authority and the observers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_wait_input(
    activation: kkr_activation,
    name: *const c_char,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe { kkr_task::create(activation, name, out, |it, name| it.wait_input(name)) })
}

/// Creates a task that succeeds on `kkr_caster_report_overlap`, with the hit as its target data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_wait_overlap(
    activation: kkr_activation,
    name: *const c_char,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe { kkr_task::create(activation, name, out, |it, name| it.wait_overlap(name)) })
}

/// Creates a task whose `begin_spawn` hook makes an object at the targets. Set the properties of
/// `kkr_task_spawned`, then start the task, and `finish_spawn` puts the object in play. The task
/// succeeds with the object, or fails. It always fails on a side that is not the authority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_spawn(
    activation: kkr_activation,
    name: *const c_char,
    class_name: *const c_char,
    targets: *const kkr_target,
    target_count: usize,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| {
            let at = read_targets(targets, target_count, &it.caster.runtime().lists)?;
            it.spawn(name, text(class_name, "class_name")?, &at)
        })
    })
}

/// The object that a spawn has begun, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_spawned(task: kkr_task) -> u64 {
    getter(0, || with_task(task, |it| Ok(it.spawned().0)))
}

/// Creates a task that plays a one-shot on the caster's puppet. The task succeeds when the one-shot
/// finishes, and fails if the one-shot is interrupted. Ending the task stops this one-shot and no
/// other. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_play(
    activation: kkr_activation,
    name: *const c_char,
    clip: *const c_char,
    options: *const kkr_once_options,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| {
            it.play_once(name, Play::Clip(text(clip, "clip")?), read_options(options)?.checked()?)
        })
    })
}

/// As `kkr_task_play`, for the clip that the puppet's anim map gives an intent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_play_intent(
    activation: kkr_activation,
    name: *const c_char,
    intent: *const c_char,
    options: *const kkr_once_options,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| {
            let play = Play::Intent(text(intent, "intent")?);
            it.play_once(name, play, read_options(options)?.checked()?)
        })
    })
}

/// Creates a task that succeeds in the update after the caster's puppet raises the cue named `cue`,
/// or with a null `cue` a cue with this `flag`. The task fails if the one-shot ends without the
/// cue. That is the one-shot which this activation plays, now or next, or else the running
/// one-shot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_wait_cue(
    activation: kkr_activation,
    name: *const c_char,
    cue: *const c_char,
    flag: i32,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| match text_or_empty(cue, "cue")? {
            "" => it.wait_cue(name, Cue::Flag(flag)),
            cue => it.wait_named_cue(name, cue),
        })
    })
}

/// Creates a task of a type that you have added to a schema, as trees do. Its callbacks get the
/// caster's `user`, and it finishes by its status, its node or its token. An input that `inputs`
/// leaves out gets its default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_host(
    activation: kkr_activation,
    name: *const c_char,
    schema: kkr_schema,
    type_name: *const c_char,
    inputs: *const kkr_field,
    input_count: usize,
    out: *mut kkr_task,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        kkr_task::create(activation, name, out, |it, name| {
            let (schema, type_name) = (schema_of(schema)?, text(type_name, "type_name")?);
            let node = schema.node(type_name).filter(|_| schema.builtin_task(type_name).is_none());
            let node = node.ok_or_else(|| {
                Error::argument(format!("you have added no task \"{type_name}\" to this schema"))
            })?;
            let take = |given: &kkr_field| {
                let name = NameId::of(text(given.name, "an input's name")?);
                Ok(Field { name, value: take_value(&given.value, &it.caster.runtime().lists)? })
            };
            let inputs: Result<SmallVec<[Field; 8]>> =
                items(inputs, input_count, "inputs")?.iter().map(take).collect();
            it.host_task(name, node, &inputs?)
        })
    })
}

/// An output of a host task. It can be read until the task's last report has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_task_output(task: kkr_task, output: *const c_char) -> kkr_value {
    getter(kkr_value::default(), || {
        // SAFETY: the header requires valid pointers.
        let name = unsafe { text(output, "output") }?;
        with_task(task, |it| Ok(ScratchPool::of(it.caster.runtime()).read(&it.output(name)?)))
    })
}

/// Sends the task's reports to `listener` in place of the ability's `on_task`; null undoes this. A
/// snapshot keeps both pointers, so under rollback `user` must outlive the task's end.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_listen(
    task: kkr_task,
    listener: kkr_task_fn,
    user: *mut c_void,
) -> kkr_result {
    fn relay([listener, user]: [u64; 2], event: &TaskEvent<'_>) {
        let [listener, user] =
            [listener, user].map(|word| std::ptr::with_exposed_provenance_mut(word as usize));
        // SAFETY: the first word was made below, from a function of this type.
        deliver(unsafe { std::mem::transmute::<*mut c_void, kkr_task_fn>(listener) }, user, event);
    }
    let words =
        listener.map(|it| [it as *mut c_void, user].map(|it| it.expose_provenance() as u64));
    guard(|| with_task(task, |it| Ok(it.listen(words.map(|words| Listener { relay, words })))))
}

/// Starts the task. The task may report, and even end, before this returns.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_start(task: kkr_task) -> kkr_result {
    guard(|| with_task(task, |it| it.start()))
}

/// The oldest task with this instance name that has not ended, or a null handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_activation_task(
    activation: kkr_activation,
    name: *const c_char,
) -> kkr_task {
    getter(kkr_task::default(), || {
        // SAFETY: the header requires valid pointers.
        let name = NameId::of(unsafe { text(name, "name") }?);
        with_activation(activation, |it| {
            Ok(it.task_named(name).map(Into::into).unwrap_or_default())
        })
    })
}

/// The activation that owns the task.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_activation(task: kkr_task) -> kkr_activation {
    getter(kkr_activation::default(), || with_task(task, |it| Ok(Some(it.activation()).into())))
}

/// Confirms a wait for a target, in any mode, or a wait for input. `KKR_IGNORED` if the targeter
/// refuses and goes on aiming, or if this side does not produce the data. From one of the task's
/// own callbacks, the confirm waits until the callback returns.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_confirm(task: kkr_task) -> kkr_result {
    guard(|| with_task(task, |it| Ok(it.confirm())))
}

/// Makes the task report `KKR_TASK_CANCELLED` and end. The ability goes on.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_cancel(task: kkr_task) -> kkr_result {
    guard(|| with_task(task, |it| Ok(it.cancel())))
}

/// Ends the task with no result.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_task_end(task: kkr_task) -> kkr_result {
    guard(|| with_task(task, |it| Ok(it.end())))
}

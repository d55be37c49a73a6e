//! The C arena, and the few calls of karakuri that a rollback needs.

use std::ffi::{CStr, c_char, c_void};

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Handle(u64);

#[derive(Clone, Copy)]
#[repr(transparent)]
struct ArenaPointer(*mut c_void);

/// `ArenaInput`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Input {
    pub aim_and_move: [i8; 4],
    pub buttons: u32,
}

// An `ArenaPointer` only ever comes from `the_arena`, and karakuri checks every handle.
unsafe extern "C" {
    safe fn the_arena() -> ArenaPointer;
    safe fn arena_open(arena: ArenaPointer, is_narrated: bool);
    safe fn arena_step(arena: ArenaPointer, input: Input);
    safe fn arena_close(arena: ArenaPointer);
    safe fn arena_autopilot(arena: ArenaPointer) -> Input;
    safe fn arena_is_decided(arena: ArenaPointer) -> bool;
    safe fn arena_disturb(arena: ArenaPointer);
    safe fn arena_world(arena: ArenaPointer) -> Handle;
    safe fn arena_state(arena: ArenaPointer) -> *mut u8;
    safe fn arena_state_size() -> usize;

    safe fn kkr_snapshot_create(world: Handle, out: &mut Handle) -> i32;
    safe fn kkr_snapshot_retake(snapshot: Handle) -> i32;
    safe fn kkr_snapshot_restore(snapshot: Handle) -> i32;
    safe fn kkr_snapshot_diff(snapshot: Handle) -> *const c_char;
    safe fn kkr_world_hash(world: Handle) -> u64;
    safe fn kkr_last_error() -> *const c_char;
}

fn text(from_karakuri: *const c_char) -> String {
    // SAFETY: karakuri returns no null string, and this one is copied before the next call.
    unsafe { CStr::from_ptr(from_karakuri) }.to_string_lossy().into_owned()
}

fn check(result: i32) {
    assert!(result >= 0, "{}", text(kkr_last_error()));
}

pub struct Arena(ArenaPointer);

/// Its world destroys it.
pub struct Snapshot(Handle);

impl Arena {
    pub fn open() -> Self {
        arena_open(the_arena(), false);
        Self(the_arena())
    }

    pub fn step(&mut self, input: Input) {
        arena_step(self.0, input);
    }

    pub fn autopilot(&self) -> Input {
        arena_autopilot(self.0)
    }

    pub fn is_decided(&self) -> bool {
        arena_is_decided(self.0)
    }

    pub fn disturb(&mut self) {
        arena_disturb(self.0);
    }

    /// The game's own state: the frame and the positions.
    pub fn state(&mut self) -> &mut [u8] {
        // SAFETY: it is plain bytes with no padding, and C does not run while they are borrowed.
        unsafe { std::slice::from_raw_parts_mut(arena_state(self.0), arena_state_size()) }
    }

    pub fn world_hash(&self) -> u64 {
        kkr_world_hash(arena_world(self.0))
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut handle = Handle::default();
        check(kkr_snapshot_create(arena_world(self.0), &mut handle));
        Snapshot(handle)
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        arena_close(self.0);
    }
}

impl Snapshot {
    pub fn retake(&self) {
        check(kkr_snapshot_retake(self.0));
    }

    pub fn restore(&self) {
        check(kkr_snapshot_restore(self.0));
    }

    /// The first field in which the world now differs from it, or nothing.
    pub fn diff(&self) -> String {
        text(kkr_snapshot_diff(self.0))
    }
}

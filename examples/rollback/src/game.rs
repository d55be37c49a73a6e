//! What a rollback library asks of a game: save this frame, load that one, advance by one.

use crate::arena::{Arena, Input, Snapshot};
use ggrs::{Frame, GameStateCell};
use std::hash::{DefaultHasher, Hash, Hasher};

/// More than the frames that can ever be rolled back.
const RING: usize = 16;
const FRAMES_BEFORE_REMATCH: u32 = 60;

/// The game's own half of a frame. ggrs keeps these; karakuri's half is in the ring.
#[derive(Clone, Hash)]
pub struct HostState {
    arena: Vec<u8>,
    score: Score,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Score {
    pub fights: u32,
    frames_since_decided: u32,
}

pub struct Game {
    pub arena: Arena,
    pub score: Score,
    /// Made once, and retaken from then on, which allocates nothing.
    ring: [(Frame, Snapshot); RING],
    opening: (Vec<u8>, Snapshot),
    /// The first way in which a replayed frame has differed from its first run.
    pub first_difference: Option<String>,
}

impl Game {
    pub fn new() -> Self {
        let mut arena = Arena::open();
        let ring = std::array::from_fn(|_| (ggrs::NULL_FRAME, arena.snapshot()));
        let opening = (arena.state().to_vec(), arena.snapshot());
        Self { arena, score: Score::default(), ring, opening, first_difference: None }
    }

    pub fn save(&mut self, cell: &GameStateCell<HostState>, frame: Frame) {
        let (taken_at, snapshot) = &mut self.ring[frame as usize % RING];
        // Only for a sync test, in which a frame must come out the same every time.
        if *taken_at == frame && self.first_difference.is_none() {
            let diff = Some(snapshot.diff()).filter(|diff| !diff.is_empty());
            self.first_difference = diff.map(|diff| format!("frame {frame}: {diff}"));
        }
        snapshot.retake();
        *taken_at = frame;

        let host = HostState { arena: self.arena.state().to_vec(), score: self.score };
        let mut hasher = DefaultHasher::new();
        host.hash(&mut hasher);
        let checksum = u128::from(self.arena.world_hash()) << 64 | u128::from(hasher.finish());
        cell.save(frame, Some(host), Some(checksum));
    }

    pub fn load(&mut self, cell: &GameStateCell<HostState>, frame: Frame) {
        let host = cell.load().expect("ggrs loads only what was saved");
        self.ring[frame as usize % RING].1.restore();
        self.arena.state().copy_from_slice(&host.arena);
        self.score = host.score;
    }

    pub fn advance(&mut self, input: Input) {
        self.arena.step(input);
        self.score.frames_since_decided += u32::from(self.arena.is_decided());
        if self.score.frames_since_decided == FRAMES_BEFORE_REMATCH {
            self.arena.state().copy_from_slice(&self.opening.0);
            self.opening.1.restore();
            self.score = Score { fights: self.score.fights + 1, frames_since_decided: 0 };
        }
    }
}

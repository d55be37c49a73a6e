//! The game's data and work, as in `benches/c/patrol.h`. The checksum proves that they agree.

pub const DT: f32 = (1.0f64 / 60.0) as f32;
pub const WALK_FRAMES: u32 = 120;
const TURN_FRAMES: u32 = 120;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Agent {
    position: [f32; 2],
    ahead: [f32; 2],
    heading: f32,
    pub frames: u32,
    pub idle_frames: u32,
    turns: u16,
    unused: u8,
    looks: u8,
}

impl Agent {
    #[inline]
    pub fn walk(&mut self, dt: f32) {
        self.position[0] += self.ahead[0] * 1.5 * dt;
        self.position[1] += self.ahead[1] * 1.5 * dt;
    }

    #[inline]
    pub fn sees_enemy(&mut self) -> bool {
        self.looks = self.looks.wrapping_add(1);
        self.heading < 0.0
    }

    /// Returns whether the turn is over.
    #[inline]
    pub fn turn(&mut self, later_idle_frames: u32) -> bool {
        self.frames += 1;
        let t = self.frames as f32 * (1.0 / TURN_FRAMES as f32);
        self.heading =
            (f32::from(self.turns) + t * t * (3.0 - 2.0 * t)) * std::f32::consts::FRAC_PI_2;
        if self.frames < TURN_FRAMES {
            return false;
        }
        self.ahead = [-self.ahead[1], self.ahead[0]];
        self.turns = self.turns.wrapping_add(1);
        self.idle_frames = later_idle_frames;
        true
    }
}

//! The soldier of `benches/c/soldier.tree.toml` as a bonsai-bt tree. It plays no animation, and only
//! counts the frames of a one-shot.

use bonsai_bt::Behavior::{self, Action, AlwaysSucceed, If, Sequence, WaitForever, While};
use bonsai_bt::{BT, Event, RUNNING, Status, UpdateArgs};

const DT: f64 = 1.0 / 60.0;
/// The library's unit of time. Waits must be drawn and rounded as the library does.
const SECOND: i64 = 705_600_000;
const ONE_SHOT_FRAMES: u32 = 48;
const SIGHT: f64 = 12.0;
const NOISE: u32 = 1;
const HURT: u32 = 2;

#[repr(C)]
pub struct Soldier {
    foe: f64,
    health: f64,
    walked: f64,
    event: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Calm,
    Combat,
    Search,
    React,
}

#[derive(Clone, Copy)]
enum Step {
    Test(fn(&Soldier, &mut Mind) -> bool),
    Do(fn(&mut Mind)),
    Go(f64),
    Play,
    Wait(f64),
}

#[derive(Clone, Default)]
struct Mind {
    random: u64,
    needs: [f64; 3],
    alarm: f64,
    distance: f64,
    now: u32,
    done_at: u32,
    can_strike_at: u32,
    gives_up_at: Option<u32>,
    mode: Mode,
    /// The mode that an interruption has asked for.
    next_mode: Option<Mode>,
    is_running: bool,
    is_striking: bool,
    need: usize,
    ammo: u8,
}

fn choose(
    test: fn(&Soldier, &mut Mind) -> bool,
    yes: Behavior<Step>,
    no: Behavior<Step>,
) -> Behavior<Step> {
    If(Box::new(Action(Step::Test(test))), Box::new(yes), Box::new(no))
}

fn steps<const N: usize>(steps: [Step; N]) -> Behavior<Step> {
    Sequence(steps.map(Action).into())
}

fn melee_and_ranged_scores(soldier: &Soldier) -> [f64; 2] {
    [(1.0 - soldier.foe / 6.0).max(0.0), (soldier.foe / SIGHT).min(1.0) * 0.8]
}

fn combat() -> Behavior<Step> {
    use Step::{Do, Go, Play, Wait};
    let melee = choose(
        |soldier, mind| soldier.foe < 2.0 && mind.now >= mind.can_strike_at,
        steps([Do(|mind| mind.is_striking = true), Play]),
        Action(Go(3.0)),
    );
    let ranged = choose(
        |_, mind| mind.ammo == 0,
        steps([Do(|mind| mind.ammo = 6), Play]),
        steps([Wait(0.8), Do(|mind| mind.ammo -= 1), Play]),
    );
    choose(
        |soldier, _| melee_and_ranged_scores(soldier).iter().all(|&it| 1.0 - soldier.health >= it),
        steps([Go(3.0), Play]),
        choose(|it, _| melee_and_ranged_scores(it).is_sorted_by(|a, b| a >= b), melee, ranged),
    )
}

fn calm() -> Behavior<Step> {
    use Step::{Do, Go, Play, Wait};
    let tire = |mind: &mut Mind| {
        mind.needs.iter_mut().zip([0.2, 0.1, 0.3]).for_each(|(need, more)| *need += more);
    };
    choose(
        |_, mind| {
            let greater = |a: usize, b: usize| if mind.needs[b] > mind.needs[a] { b } else { a };
            mind.need = greater(greater(0, 1), 2);
            mind.needs[mind.need] >= 0.55
        },
        steps([Go(1.5), Do(|mind| mind.needs[mind.need] = 0.0), Play, Wait(2.0)]),
        steps([Do(tire), Go(1.5), Wait(1.5), Go(1.5), Wait(1.5)]),
    )
}

fn behavior() -> Behavior<Step> {
    let search = steps([Step::Go(1.5), Step::Do(|mind| mind.alarm = 0.5), Step::Wait(2.0)]);
    let by_sight = choose(|_, mind| mind.mode == Mode::Combat, combat(), calm());
    let root = choose(
        |soldier, mind| {
            let by_sight = if soldier.foe < SIGHT { Mode::Combat } else { Mode::Calm };
            mind.mode = mind.next_mode.take().unwrap_or(by_sight);
            mind.mode == Mode::React
        },
        Action(Step::Play),
        choose(|_, mind| mind.mode == Mode::Search, search, by_sight),
    );
    While(Box::new(WaitForever), vec![AlwaysSucceed(Box::new(root))])
}

impl Mind {
    fn frames_of_wait(&mut self, seconds: f64) -> u32 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let offset = ((u128::from(bits ^ bits >> 31) * (SECOND as u128 + 1)) >> 64) as i64;
        let time = (seconds * SECOND as f64).round() as i64 + offset - SECOND / 2;
        ((time - 1) / (SECOND / 60) + 1) as u32
    }

    fn interruption(&mut self, soldier: &mut Soldier) -> Option<Mode> {
        let (event, fights) = (std::mem::take(&mut soldier.event), self.mode == Mode::Combat);
        let has_lost_foe = fights && soldier.foe > SIGHT * 1.5;
        self.gives_up_at = has_lost_foe.then(|| self.gives_up_at.unwrap_or(self.now + 60));
        if event == HURT {
            Some(Mode::React)
        } else if soldier.foe < SIGHT && matches!(self.mode, Mode::Calm | Mode::Search) {
            Some(Mode::Combat)
        } else {
            let gives_up = self.gives_up_at.is_some_and(|at| self.now >= at);
            (gives_up || event == NOISE && !fights).then_some(Mode::Search)
        }
    }

    #[inline]
    fn act(&mut self, step: Step, soldier: &mut Soldier) -> (Status, f64) {
        let result = |succeeds| (if succeeds { Status::Success } else { Status::Failure }, 0.0);
        let is_done = match step {
            Step::Test(test) => return result(test(soldier, self)),
            Step::Do(work) => {
                work(self);
                return result(true);
            }
            _ if !self.is_running => {
                let wait = if let Step::Wait(time) = step { Some(time) } else { None };
                self.done_at =
                    self.now + wait.map_or(ONE_SHOT_FRAMES, |it| self.frames_of_wait(it));
                (self.is_running, self.distance) = (true, 0.0);
                return RUNNING;
            }
            Step::Go(speed) => {
                let length = (speed + self.alarm) * DT;
                soldier.walked += length;
                self.distance += length;
                self.distance > 3.0
            }
            Step::Play | Step::Wait(_) => self.now >= self.done_at,
        };
        self.next_mode = self.interruption(soldier);
        if !is_done && self.next_mode.is_none() {
            return RUNNING;
        }
        self.is_running = false;
        if std::mem::take(&mut self.is_striking) {
            self.can_strike_at = self.now + 60;
        }
        result(self.next_mode.is_none())
    }
}

pub struct Army(Vec<BT<Step, Mind>>);

impl Army {
    /// # Safety
    /// `soldiers` has an entry for each tree.
    unsafe fn tick(&mut self, soldiers: *mut Soldier, frames: u32) {
        // SAFETY: the caller's promise.
        let soldiers = unsafe { std::slice::from_raw_parts_mut(soldiers, self.0.len()) };
        let event = Event::from(UpdateArgs { dt: DT });
        for (tree, soldier) in self.0.iter_mut().zip(soldiers) {
            tree.blackboard_mut().now += frames;
            tree.tick(&event, &mut |args, mind| mind.act(*args.action, soldier));
        }
    }
}

/// # Safety
/// `soldiers` has `count` entries.
#[unsafe(no_mangle)]
unsafe extern "C" fn bonsai_soldiers_create(soldiers: *mut Soldier, count: usize) -> Box<Army> {
    let mind = |random| Mind { random, needs: [0.2, 0.1, 0.5], ammo: 6, ..Mind::default() };
    let mut army = Army((0..count as u64).map(|seed| BT::new(behavior(), mind(seed))).collect());
    // SAFETY: the caller's promise.
    unsafe { army.tick(soldiers, 0) };
    Box::new(army)
}

/// # Safety
/// `soldiers` is the array that the army was created with.
#[unsafe(no_mangle)]
unsafe extern "C" fn bonsai_soldiers_frame(army: &mut Army, soldiers: *mut Soldier) {
    // SAFETY: the caller's promise.
    unsafe { army.tick(soldiers, 1) };
}

#[unsafe(no_mangle)]
extern "C" fn bonsai_soldiers_destroy(_: Box<Army>) {}

//! Runs the arena under the sync test of ggrs, which in every frame rolls back, replays, and
//! compares checksums. `--plant` adds a bug, to show how the diff finds it.

mod arena;
mod game;

use arena::Input;
use game::{Game, HostState};
use ggrs::{GgrsError, GgrsRequest, SessionBuilder};
use std::process::ExitCode;

const FRAMES: u32 = 10_000;
const FRAMES_ROLLED_BACK: usize = 7;
const PLANTED_AT: u32 = 300;

struct Config;

impl ggrs::Config for Config {
    type Input = ([i8; 4], u32);
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = HostState;
    type Address = ();
}

/// The autopilot, with a player who now and then wanders off or mashes a button.
fn read_player(game: &Game, frame: u32) -> ([i8; 4], u32) {
    let noise =
        |seed: u32| seed.wrapping_mul(0x9e37_79b9).rotate_left(15).wrapping_mul(0x85eb_ca6b) >> 16;
    let Input { aim_and_move: [x, y, ..], buttons } = game.arena.autopilot();
    let [move_x, move_y] =
        [0, 1].map(|axis| [0, 0, 0, -1, 1][noise(frame / 30 * 2 + axis) as usize % 5]);
    let mashed = if noise(!frame) % 40 == 0 { 1 << (noise(frame) % 8) } else { 0 };
    ([x, y, move_x, move_y], buttons | mashed)
}

fn play(game: &mut Game, plants_a_bug: bool) -> Result<(), GgrsError> {
    let builder = SessionBuilder::<Config>::new().with_num_players(1)?;
    let mut session = builder.with_check_distance(FRAMES_ROLLED_BACK).start_synctest_session()?;
    for frame in 0..FRAMES {
        session.add_local_input(0, read_player(game, frame))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => game.save(&cell, frame),
                GgrsRequest::LoadGameState { cell, frame: earlier } => {
                    game.load(&cell, earlier);
                    if plants_a_bug && frame == PLANTED_AT {
                        game.arena.disturb();
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let (aim_and_move, buttons) = inputs[0].0;
                    game.advance(Input { aim_and_move, buttons });
                }
            }
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let mut game = Game::new();
    match (play(&mut game, std::env::args().any(|it| it == "--plant")), &game.first_difference) {
        (Ok(()), None) => {
            let fights = game.score.fights;
            println!(
                "{FRAMES} frames, {fights} fights, {FRAMES_ROLLED_BACK} rolled back in each frame: no mismatch"
            );
            ExitCode::SUCCESS
        }
        (played, difference) => {
            played.err().into_iter().for_each(|error| println!("ggrs: {error}"));
            difference.iter().for_each(|difference| println!("karakuri: {difference}"));
            ExitCode::FAILURE
        }
    }
}

//! The tests of multiplayer: a server and two clients, as processes on loopback.

use super::log::Tally;
use super::project::Project;
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

/// The test takes seconds. This only ends one that hangs.
const PATIENCE: Duration = Duration::from_secs(120);

struct Peer {
    side: &'static str,
    process: Child,
    log: PathBuf,
}

impl Peer {
    fn start(project: &Project, scene: &str, side: &'static str, port: &str) -> Result<Self> {
        let log = crate::shell::target().join(format!("godot-{scene}-{side}.log"));
        let mut godot = project.godot();
        godot.args(["--headless", "--no-header", &format!("res://tests/network/{scene}.tscn")]);
        let file = File::create(&log)?;
        godot.args(["--", side, port]).stdout(file.try_clone()?).stderr(file);
        Ok(Self { side, process: godot.spawn().context("starting Godot")?, log })
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// The system has chosen it.
    fn port(&self) -> Option<String> {
        Some(self.log().split_once("@port ")?.1.split_once('\n')?.0.trim().into())
    }

    /// `None` while it runs.
    fn has_exited_well(&mut self) -> Option<bool> {
        self.process.try_wait().ok()?.map(|status| status.success())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn test(project: &Project, tally: &mut Tally) -> Result<()> {
    ["peer", "comings_and_goings", "arena_peer"]
        .iter()
        .try_for_each(|scene| play(project, scene, tally))
}

/// The watcher starts when the server asks for it.
fn play(project: &Project, scene: &str, tally: &mut Tally) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    let wait_until = |is_time: &mut dyn FnMut() -> bool| {
        while !is_time() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    let mut peers = vec![Peer::start(project, scene, "server", "")?];
    wait_until(&mut || peers[0].port().is_some() || peers[0].has_exited_well().is_some());
    if let Some(port) = peers[0].port() {
        peers.push(Peer::start(project, scene, "player", &port)?);
        wait_until(&mut || {
            peers[0].log().contains("@watcher")
                || peers.iter_mut().any(|it| it.has_exited_well().is_some())
        });
        peers.push(Peer::start(project, scene, "watcher", &port)?);
    }
    // The others would wait in vain for one that has crashed.
    wait_until(&mut || {
        let exits: Vec<_> = peers.iter_mut().map(Peer::has_exited_well).collect();
        exits.contains(&Some(false)) || !exits.contains(&None)
    });
    for peer in &mut peers {
        let has_exited_well = peer.has_exited_well() == Some(true);
        tally.count(peer.side, &peer.log(), has_exited_well);
    }
    Ok(())
}

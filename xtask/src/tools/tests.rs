//! What is listed and what is installed, with made-up tools.

use super::*;
use anyhow::bail;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const PRESENT: Tool = Tool { name: "saw", source: Source::Debian("saws"), is_present: || true };
const ABSENT: [Tool; 3] = [
    Tool { name: "drill", source: Source::Debian("drills bits"), is_present: || false },
    Tool { name: "lathe", source: Source::PyPi("lathe==2"), is_present: || false },
    Tool { name: "bit", source: Source::Debian("bits"), is_present: || false },
];

#[test]
fn a_system_that_installs_nothing_lists_every_missing_tool_once() {
    let needed = ABSENT.iter().chain([&PRESENT]).chain(&ABSENT);
    assert_eq!(
        provide(needed, |_| Ok(())).unwrap_err().to_string(),
        "these tools are missing:\n  drill: on Debian, apt-get install drills bits\n  \
         lathe: pip install 'lathe==2'\n  bit: on Debian, apt-get install bits"
    );
}

#[test]
fn nothing_is_installed_when_nothing_is_missing() {
    provide([&PRESENT], |_| bail!("the installer ran")).unwrap();
}

#[test]
fn only_the_missing_tools_are_installed() {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    let is_present = || IS_INSTALLED.load(Relaxed);
    let file = Tool { name: "file", source: Source::Debian("files"), is_present };
    let install = |missing: &[&Tool]| {
        assert_eq!(debian_packages(missing), ["files"].into());
        IS_INSTALLED.store(true, Relaxed);
        Ok(())
    };
    provide([&PRESENT, &file], install).unwrap();
    assert!(is_present());
}

#[test]
fn a_failed_installation_gives_its_cause_and_the_whole_list() {
    let message = format!("{:#}", provide(&ABSENT, |_| bail!("no network")).unwrap_err());
    for part in ["drill", "lathe", "bit:", "no network"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn a_probe_tells_present_from_absent() {
    assert!(probe::has_program("sh") && !probe::has_program("no-such-program"));
    assert!(probe::links_with("-O1") && !probe::links_with("-lno-such-library"));
}

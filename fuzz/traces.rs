//! Traces, as `karakuri view` and `karakuri why` read them. A module of the command.

use crate::console::Out;
use crate::trace::Trace;
use crate::{Command, execute, why};
use clap::CommandFactory;

fn karakuri(arguments: &[&str]) {
    if let Ok(matches) =
        Command::command().try_get_matches_from([&["karakuri"], arguments].concat())
    {
        _ = execute(&matches, &mut Out::new());
    }
}

#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn try_input(bytes: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer gives that many bytes, and never a null pointer.
    let bytes = unsafe { std::slice::from_raw_parts(bytes, size) };
    let path = std::env::current_exe().unwrap().with_file_name("input.jsonl");
    std::fs::write(&path, bytes).unwrap();
    let Ok(trace) = Trace::open(&path) else { return 0 };
    let path = path.to_str().unwrap();
    karakuri(&["view", path, "-o", "-"]);

    let subjects =
        trace.instances.iter().flat_map(|it| it.paths().into_iter().chain(why::event::tags(it)));
    let subjects: Vec<_> = subjects.chain(["unknown"]).collect();
    let (first, last) = trace.frames.clone().into_inner();
    let frames = [first, first.midpoint(last), last, u64::MAX];
    let subject = subjects[size % subjects.len()];
    karakuri(&["why", path, subject]);
    karakuri(&["why", path, subject, "--frame", &frames[size / 3 % frames.len()].to_string()]);
    0
}

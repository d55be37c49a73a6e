//! The keys of a scenario file, as data: the reader checks against it, and `schema` describes it.

use karakuri_core::host::task::Status;
use karakuri_core::host::tree::file::keys::{Key, Takes, key};
use karakuri_explore::FindingKind;

pub const NEWEST_FORMAT: u32 = 1;

pub const FILE: &[Key] = &[
    key("$schema", Takes::Text, "The JSON Schema that an editor should use."),
    key("format", Takes::Int, "The version of the format. 1 by default."),
    key("tree", Takes::Text, "The tree file to test."),
    key("schema", Takes::Text, "The file with the game's own node types."),
    key("animset", Takes::Text, "Gives the tree a puppet with this animset."),
    key(
        "stand_in_puppet",
        Takes::Bool,
        "Makes the puppet's tasks stand-ins, in place of an animset.",
    ),
    key("hz", Takes::Number, "Ticks in a second. 60 by default."),
    key("scenario", Takes::Tables(SCENARIO), "Each runs a new instance of the tree."),
];

pub const SCENARIO: &[Key] = &[
    key("name", Takes::Text, "What it shows."),
    key("seed", Takes::Int, "Seeds the tree's random choices. 0 by default."),
    key("steps", Takes::Tables(STEP), "By rising frame."),
];

pub const STEP: &[Key] = &[
    key("frame", Takes::Int, "0 is the start. Inputs come before its tick, expectations after."),
    key("set", Takes::Literal, "Values for variables, and answers for the game's nodes."),
    key("send", Takes::Text, "The tag of an event to send."),
    key("payload", Takes::Literal, "The fields of that event."),
    key("keep", Takes::Seconds, "How long that event waits to be taken."),
    key("request", Takes::Text, "A state to request."),
    key("broadcast", Takes::Text, "A delegate to broadcast, as node.delegate."),
    key("expect", Takes::Table(EXPECT), "What must be so after the frame."),
];

pub const EXPECT: &[Key] = &[
    key("active", Takes::Literal, "A state, or a list of them, that must be active."),
    key("inactive", Takes::Literal, "A state, or a list of them, that must not be."),
    key("status", Takes::Word(|| Status::ALL.map(Status::as_str).into()), "Of the tree."),
    key("values", Takes::Literal, "What variables and parameters must hold."),
    key("entered", Takes::Literal, "Every state entered since the last expectation, in order."),
    key("events", Takes::Literal, "Every event that the tree or its puppet has sent since then."),
    key("unhandled", Takes::Literal, "Every event that nobody has taken since then."),
    key("logs", Takes::Literal, "Every text logged since then."),
    key("no_finding", Takes::Table(NO_FINDING), "What `karakuri explore` must not find."),
];

pub const NO_FINDING: &[Key] = &[
    key(
        "kind",
        Takes::Word(|| FindingKind::ALL.map(FindingKind::as_str).into()),
        "The finding's kind.",
    ),
    key("state", Takes::Text, "The state that the finding is about. Any state by default."),
    key("expression", Takes::Text, "For the kind `never`, the condition that must stay false."),
    key("steps", Takes::Int, "The bound of the search."),
];

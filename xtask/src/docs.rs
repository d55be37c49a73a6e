//! Keeps the manual true: each example in it is an excerpt of a file that a test runs, each link
//! leads somewhere, and each C name is in the header.

use crate::shell::{files, root};
use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::path::Path;

const LANGUAGES: [&str; 5] = ["c", "cpp", "toml", "json", "gdscript"];

pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    let header = std::fs::read_to_string(root().join("include/karakuri.h"))?;
    for page in files(".", &["md"])? {
        let text = std::fs::read_to_string(&page)?;
        let name = page.strip_prefix(root()).unwrap_or(&page).display();
        let found = stale_examples(&text).into_iter().chain(dead_links(&page, &text));
        let found = found.chain(unknown_names(&header, &text));
        faults.extend(found.map(|(line, fault)| format!("{name}:{}: {fault}", line + 1)));
    }
    ensure!(faults.is_empty(), "the manual has faults:\n{}", faults.join("\n"));
    println!("the manual's examples, links and names ... ok");
    Ok(())
}

fn stale_examples(text: &str) -> Vec<(usize, String)> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let is_example =
        |line: &str| line.strip_prefix("```").is_some_and(|it| LANGUAGES.contains(&it));
    let fault = |at: usize| {
        let marker = lines[at.saturating_sub(1)].strip_prefix("<!-- from: ");
        let Some(path) = marker.and_then(|it| it.strip_suffix(" -->")) else {
            return Some("an example needs `<!-- from: PATH -->` on the line before it".into());
        };
        let excerpt: Vec<&str> =
            lines[at + 1..].iter().copied().take_while(|it| *it != "```").collect();
        let source = std::fs::read_to_string(root().join(path)).unwrap_or_default();
        let source: Vec<&str> = source.lines().map(str::trim).collect();
        let is_there = source.windows(excerpt.len().max(1)).any(|window| window == excerpt);
        (!is_there).then(|| format!("this example does not stand in {path}"))
    };
    (0..lines.len())
        .filter(|&at| is_example(lines[at]))
        .filter_map(|at| Some((at, fault(at)?)))
        .collect()
}

fn dead_links(page: &Path, text: &str) -> Vec<(usize, String)> {
    let links = text.lines().enumerate().flat_map(|(at, line)| {
        line.split("](").skip(1).filter_map(move |rest| Some((at, rest.split(')').next()?)))
    });
    links
        .filter(|(_, link)| !link.contains("://") && !leads_somewhere(page, link))
        .map(|(at, link)| (at, format!("{link} does not exist")))
        .collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let is_wanted = |line: &str| {
        let heading = line.trim_start_matches('#').trim().replace(' ', "-").to_lowercase();
        let characters = heading.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it));
        line.starts_with('#') && characters.eq(anchor.chars())
    };
    match anchor {
        "" => file.exists(),
        _ => std::fs::read_to_string(file).is_ok_and(|text| text.lines().any(is_wanted)),
    }
}

fn c_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    words.filter(|word| word.starts_with("kkr_") || word.starts_with("KKR_"))
}

/// A name that ends in `_` stands for all that begin so.
fn unknown_names(header: &str, text: &str) -> Vec<(usize, String)> {
    let known: BTreeSet<&str> = c_names(header).collect();
    let is_known = |name: &str| {
        known.contains(name) || name.ends_with('_') && known.iter().any(|it| it.starts_with(name))
    };
    let names =
        text.lines().enumerate().flat_map(|(at, line)| c_names(line).map(move |it| (at, it)));
    names
        .filter(|(_, name)| !is_known(name))
        .map(|(at, name)| (at, format!("the header has no {name}")))
        .collect()
}

//! Keeps the manual true: each example in it is an excerpt of a file that a test runs.

use crate::shell::{files, root};
use anyhow::{Result, ensure};
use std::path::Path;

const LANGUAGES: [&str; 5] = ["c", "cpp", "toml", "json", "gdscript"];

pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    for page in files(".", &["md"])? {
        let text = std::fs::read_to_string(&page)?;
        let name = page.strip_prefix(root()).unwrap_or(&page).display();
        let found = stale_examples(&text).into_iter().chain(dead_links(&page, &text));
        faults.extend(found.map(|(line, fault)| format!("{name}:{}: {fault}", line + 1)));
    }
    ensure!(faults.is_empty(), "the manual has faults:\n{}", faults.join("\n"));
    println!("the manual's examples and links ... ok");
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
        line.split("](").skip(1).filter_map(move |rest| Some((at, rest.split([')', '#']).next()?)))
    });
    links
        .filter(|(_, link)| {
            !link.is_empty() && !link.contains("://") && !page.with_file_name(link).exists()
        })
        .map(|(at, link)| (at, format!("{link} does not exist")))
        .collect()
}

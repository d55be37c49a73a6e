//! Guards the speed without a clock: allocations, bytes and instructions against their budgets.

use crate::bench;
use crate::shell::{self, command, root, target};
use anyhow::{Context, Result, ensure};
use std::fmt::Write;

const BUDGETS: &str = "benches/budgets.txt";
const HEADING: &str = "\
# What `cargo xtask test costs` allows, less its margins. `cargo xtask bench --budgets` rewrites this.
# workload         instructions per agent and frame (x86-64), bytes per agent, allocations in all
";
const INSTRUCTION_MARGIN: f64 = 0.15;
const BYTE_MARGIN: f64 = 0.10;

struct Costs {
    workload: String,
    instructions: f64,
    bytes: f64,
    allocations: u64,
}

pub fn check() -> Result<()> {
    let budgets = std::fs::read_to_string(root().join(BUDGETS))?;
    let mut faults = Vec::new();
    for Costs { workload, instructions, bytes, allocations } in measure()? {
        let mut rows = budgets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let row = rows.find(|row| row.len() == 4 && row[0] == workload);
        let row = row.with_context(|| format!("{BUDGETS} has no line for {workload}"))?;
        let mut hold = |what: &str, cost: f64, budget: f64, margin: f64| {
            if cost > budget * (1.0 + margin) {
                faults.push(format!("{workload}: {cost:.2} {what}, and the budget is {budget}"));
            }
        };
        if cfg!(target_arch = "x86_64") {
            hold("instructions", instructions, row[1].parse()?, INSTRUCTION_MARGIN);
        }
        hold("bytes", bytes, row[2].parse()?, BYTE_MARGIN);
        hold("allocations", allocations as f64, row[3].parse()?, 0.0);
        println!("{workload:<18} {instructions:>8.2} instructions {bytes:>6.0} bytes");
    }
    ensure!(
        faults.is_empty(),
        "{}\nif that price is meant, run `cargo xtask bench --budgets`",
        faults.join("\n")
    );
    Ok(())
}

pub fn write_budgets() -> Result<()> {
    let mut text = String::from(HEADING);
    for Costs { workload, instructions, bytes, allocations } in measure()? {
        writeln!(text, "{workload:<18} {instructions:>8.2} {bytes:>7.0} {allocations:>3}")?;
    }
    Ok(std::fs::write(root().join(BUDGETS), text)?)
}

/// Two runs, because under valgrind the program sees neither its allocations nor its heap.
fn measure() -> Result<Vec<Costs>> {
    let (program, folder) = (bench::build()?, target().join("callgrind"));
    let printed = shell::output(command(&program).arg("--costs"))?;

    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder)?;
    let mut callgrind = command("valgrind");
    callgrind.args(["--quiet", "--tool=callgrind", "--instr-atstart=no"]);
    callgrind.arg(format!("--callgrind-out-file={}/pass", folder.display()));
    shell::output(callgrind.arg(&program).arg("--costs"))?;

    let read = |(at, line): (usize, &str)| {
        let fields: Vec<&str> = line.split(' ').collect();
        let [workload, steps, bytes, allocations] = fields[..] else {
            anyhow::bail!("the benchmark printed \"{line}\"");
        };
        let dump = std::fs::read_to_string(folder.join(format!("pass.{}", at + 1)))?;
        let total = dump.lines().find_map(|line| line.strip_prefix("totals: "));
        let total: f64 = total.context("callgrind wrote no total")?.trim().parse()?;
        ensure!(total > 0.0, "callgrind counted nothing for {workload}");
        Ok(Costs {
            workload: workload.into(),
            instructions: total / steps.parse::<f64>()?,
            bytes: bytes.parse()?,
            allocations: allocations.parse()?,
        })
    };
    printed.lines().enumerate().map(read).collect()
}

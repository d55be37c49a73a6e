//! Runs the search of `karakuri explore` on the text as it stands.

use crate::{Error, File, Lines, Problem, Result};
use karakuri_core::host::text::{Fault, Severity};
use karakuri_explore::{Finding, Options, explore_text};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Exploration {
    /// Each message has the finding on its first line, then the steps that show it, then advice.
    pub problems: Vec<Problem>,
    /// Says how far the search has gone.
    pub summary: String,
}

impl File<'_> {
    /// Searches briefly for the inputs that break a tree. None of the game's own code runs.
    pub fn explore(&self) -> Result<Exploration> {
        let (bytes, schema) = (self.document.text.as_bytes(), self.context.schema);
        let report = explore_text(bytes, self.load_options(), schema, None, &Options::quick())
            .map_err(|why| Error::Refused(format!("The tree cannot be explored: {why}")))?;
        let lines = Lines::new(&self.document.text);
        let problem = |finding: &Finding| {
            let steps: String = finding.steps.iter().map(|step| format!("\n{step}")).collect();
            let fault = Fault {
                severity: Severity::Warning,
                place: finding.place.clone(),
                code: finding.kind.as_str(),
                message: format!("{}{steps}\n{}", finding.message, finding.kind.advice()),
                suggestion: None,
            };
            self.problem(&fault, &lines)
        };
        let summary = [report.summary()].into_iter().chain(report.doubts.iter().cloned());
        let summary = summary.collect::<Vec<_>>().join(" ");
        Ok(Exploration { problems: report.findings.iter().map(problem).collect(), summary })
    }
}

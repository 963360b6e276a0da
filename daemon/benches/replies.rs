//! Measures what replies keep and cut on the project's own captures, for single runs and for reruns.

#[path = "../src/compress/tests/captures.rs"]
mod captures;

use captures::Case;
use shellkeep::compress::{Compressor, Digest, Extras, Filters, Request, Shown};

/// The default, and what Claude Code passes on of a failed call.
const BUDGETS: [usize; 2] = [24_000, 10_000];

#[derive(Default)]
struct Tally {
    facts: usize,
    kept: usize,
    raw_bytes: usize,
    shown_bytes: usize,
    /// The share of its bytes that each run lost.
    cuts: Vec<f64>,
}

impl Tally {
    fn add(&mut self, case: &Case, shown: &Shown) {
        let facts = case.facts();
        let lost: Vec<_> = facts.iter().filter(|fact| !shown.text.contains(**fact)).collect();
        if !lost.is_empty() {
            println!("{} lost {lost:?}", case.folder.display());
        }
        (self.facts, self.kept) = (self.facts + facts.len(), self.kept + facts.len() - lost.len());
        (self.raw_bytes, self.shown_bytes) = (self.raw_bytes + case.output.len(), self.shown_bytes + shown.text.len());
        self.cuts.push(1.0 - shown.text.len() as f64 / case.output.len().max(1) as f64);
    }

    fn print(mut self, name: &str, budget: usize) {
        self.cuts.sort_by(f64::total_cmp);
        let (runs, median) = (self.cuts.len(), 100.0 * self.cuts[self.cuts.len() / 2]);
        let cut = 100.0 - 100.0 * self.shown_bytes as f64 / self.raw_bytes as f64;
        let kept = format!("{} of {}", self.kept, self.facts);
        println!("{name:<26}{budget:>8}{runs:>6}{kept:>14}{:>10}{cut:>7.0}%{median:>7.0}%", self.raw_bytes);
    }
}

fn reply(case: &Case, budget: usize, earlier: Option<&Digest>) -> Shown {
    let request = Request { command: &case.command, budget, max_lines: None, compress: true, on_terminal: false };
    let mut compressor = Compressor::new(&Filters::builtin(), request);
    compressor.feed(1, &case.output);
    compressor.finish_with(Some(case.exit_code), Extras { remembers: true, earlier, explains: false })
}

fn main() {
    println!("{:<26}{:>8}{:>6}{:>14}{:>10}{:>8}{:>8}", "", "budget", "runs", "facts kept", "bytes", "cut", "median");
    for budget in BUDGETS {
        let [mut logs, mut long_logs, mut reruns, mut as_first] = std::array::from_fn(|_| Tally::default());
        for case in captures::cases().iter().filter(|case| case.kind == "log") {
            let shown = reply(case, budget, None);
            logs.add(case, &shown);
            if case.output.len() > BUDGETS[1] {
                long_logs.add(case, &shown);
            }
        }
        for steps in captures::sequences() {
            let mut digest = reply(&steps[0], budget, None).digest;
            for step in &steps[1..] {
                let shown = reply(step, budget, digest.as_ref());
                reruns.add(step, &shown);
                as_first.add(step, &reply(step, budget, None));
                digest = shown.digest;
            }
        }
        logs.print("logs", budget);
        long_logs.print("logs over 10 KB", budget);
        reruns.print("reruns", budget);
        as_first.print("the same as first runs", budget);
    }
}

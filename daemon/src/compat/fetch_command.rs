//! `shellkeep output ID`, sent as a command to a dialect that has no tool for reading output.
//!
//! It is answered from the history and not run, so that it works under an allow list and with no `shellkeep` on PATH.

use std::io;

use clap::Parser;

use crate::model::RunId;
use crate::output::{Goal, Part, Resume, Room};
use crate::report::{Excerpt, Occasion, Reply, Report, Style};
use crate::text::PushLines;
use crate::tools::{Call, RpcError};

#[derive(Clone, Copy, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub(super) struct FetchCommand {
    id: RunId,
    #[arg(long)]
    raw: bool,
    #[arg(long, short)]
    follow: bool,
    #[command(flatten)]
    part: Part,
}

impl FetchCommand {
    /// `None` for any other command, a pipeline that starts this way included.
    pub fn of(command: &str) -> Option<Self> {
        let words = command.trim().strip_prefix("shellkeep output ").filter(|rest| !rest.contains('\n'))?;
        Self::try_parse_from(words.split_whitespace()).ok()
    }

    /// `lay_out` is the dialect's layout. With `--follow` it reports on the run, as if this call had started it.
    pub async fn answer(
        self,
        call: &Call,
        lay_out: impl Fn(&Report, &Excerpt) -> Reply + Send + 'static,
    ) -> Result<Reply, RpcError> {
        let (scope, entry) = call.find(self.id).await.map_err(RpcError::bad_argument)?;
        let mut occasion = Occasion::Read;
        if self.follow {
            call.wait(&entry, Goal::END, &call.deadline(scope.settings.reply_within.0)).await;
            occasion = Occasion::Update;
        }
        let answer = move |call: &Call| {
            let report = call.report(entry, occasion, scope.settings)?;
            report.reply(|budget| self.read(&report, budget), |excerpt| lay_out(&report, excerpt))
        };
        Ok(call.blocking(answer).await?)
    }

    fn read(self, report: &Report, budget: usize) -> io::Result<Excerpt> {
        if self.follow && !self.raw && self.part == Part::default() {
            let summary = report.summary(Style { streams_apart: true, ..report.update_style(0, None) }, budget)?;
            return Ok(Excerpt { is_summary: false, ..summary });
        }
        let (id, selection) = (self.id, self.part.selection());
        let Excerpt { mut stdout, detail: next, omission, endings, .. } =
            report.page(selection, Room::bytes(budget), self.raw)?;
        if let Some(Resume { line, offset }) = next {
            let lines = format!("--lines {line}-{}", selection.last_line.min(report.record.extent.lines));
            let (raw, part) =
                (if self.raw { " --raw" } else { "" }, offset.map_or(lines, |it| format!("--offset {it}")));
            stdout.push_note(&format!("executionId {id}: run `shellkeep output {id}{raw} {part}` to go on"));
        }
        Ok(Excerpt { omission, endings, ..Excerpt::of(stdout) })
    }
}

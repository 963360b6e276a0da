//! `shellkeep history`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use chrono::{TimeDelta, Utc};

use super::connection::Connection;
use crate::control::Request;
use crate::model::{RunId, Status};
use crate::report::Row;
use crate::shells::paths;
use crate::store::Query;

const DEFAULT_LIMIT: usize = 20;

/// List, search or delete runs from every session, newest first
#[derive(clap::Args)]
pub struct History {
    /// Only runs with this text in their command or their output, in any case
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// running, completed, failed, timed_out, stopped, blocked or lost
    #[arg(long)]
    status: Option<Status>,
    /// Only runs in this folder or below
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Only runs younger than this, such as 90s, 15m, 2h or 7d
    #[arg(long, value_name = "AGE", value_parser = first_id_younger_than)]
    since: Option<RunId>,
    /// Only runs older than this
    #[arg(long, value_name = "AGE", value_parser = first_id_younger_than)]
    older_than: Option<RunId>,
    /// At most this many [default: 20, or with --delete all]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<usize>,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    /// Delete these runs, or else the finished ones that the filters find
    #[arg(long, value_name = "ID", num_args = 0..)]
    delete: Option<Vec<RunId>>,
    /// No limit; with --delete and no filter, the whole history
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl History {
    pub fn run(self) -> anyhow::Result<()> {
        let directory = self.directory.map(std::path::absolute).transpose().context("--directory")?;
        ensure!(self.delete.is_none() || self.search.as_deref() != Some(""), "the text to --search for is empty");
        let is_unlimited = self.all || self.delete.is_some();
        let query = Query {
            search: self.search.filter(|text| !text.is_empty()),
            status: self.status.into_iter().collect(),
            within: directory.iter().map(|folder| vec![paths::real(folder)]).collect(),
            since: self.since,
            before: self.older_than,
            limit: self.limit.unwrap_or(if is_unlimited { usize::MAX } else { DEFAULT_LIMIT }),
        };
        if let Some(ids) = self.delete {
            let is_filtered = query.search.is_some()
                || self.status.is_some()
                || directory.is_some()
                || query.since.or(query.before).is_some();
            ensure!(ids.is_empty() || !is_filtered, "give --delete either ids or filters, not both");
            ensure!(!ids.is_empty() || is_filtered || self.all, "say what to delete: ids, a filter, or --all");
            let deleted: usize = Connection::reach()?.ask(&Request::Delete { ids, query })?;
            return super::print(&format!("Deleted {deleted} {}.", if deleted == 1 { "run" } else { "runs" }));
        }
        let rows: Vec<Row> = Connection::reach()?.ask(&Request::History(query))?;
        super::print(&match &rows[..] {
            _ if self.json => without_controls(&serde_json::to_string_pretty(&rows)?),
            [] => "No runs found.".to_owned(),
            rows => rows.iter().map(|row| row.words(Utc::now()) + "\n").collect(),
        })
    }
}

/// JSON leaves DEL and the C1 controls as they are, and some terminals obey those.
fn without_controls(json: &str) -> String {
    let escape = |c: char| if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.into() };
    json.chars().map(escape).collect()
}

fn first_id_younger_than(age: &str) -> Result<RunId, String> {
    let age = age.trim().to_lowercase();
    let units = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400), ('w', 604_800)];
    let seconds = units
        .iter()
        .find_map(|(unit, seconds)| Some(i64::from(age.strip_suffix(*unit)?.trim().parse::<u32>().ok()?) * seconds));
    let time = seconds.and_then(|seconds| Utc::now().checked_sub_signed(TimeDelta::try_seconds(seconds)?));
    time.map(|time| RunId::first_at(time.max(chrono::DateTime::UNIX_EPOCH)))
        .ok_or_else(|| "give a whole number and one of s, m, h, d or w".to_owned())
}

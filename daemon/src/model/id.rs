//! Execution ids, such as `20251125-143022-a8f3`.

use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, NaiveDateTime, Utc};
use serde::{Deserialize, Serialize};

const TIME_FORMAT: &str = "%Y%m%d-%H%M%S";

/// The UTC second in the high bits and a 16-bit suffix, so that ids sort by start and serve as row ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct RunId(pub i64);

impl RunId {
    /// Sorts before the id of any run that started at or after `time`.
    pub fn first_at(time: DateTime<Utc>) -> Self {
        Self(time.timestamp() << 16)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::from_timestamp(self.0 >> 16, 0).unwrap_or_default();
        write!(formatter, "{}-{:04x}", time.format(TIME_FORMAT), self.0 & 0xffff)
    }
}

impl FromStr for RunId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (time, suffix) = text.trim().rsplit_once('-').filter(|(_, suffix)| suffix.len() == 4)?;
            let time = NaiveDateTime::parse_from_str(time, TIME_FORMAT).ok()?.and_utc();
            Some(Self(Self::first_at(time).0 | i64::from(u16::from_str_radix(suffix, 16).ok()?)))
        };
        parse().ok_or_else(|| format!("Unknown executionId {text:.60?}: an id looks like 20251125-143022-a8f3."))
    }
}

impl From<RunId> for String {
    fn from(id: RunId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for RunId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Hands out ids that only ever rise, even if the clock steps back.
pub struct IdSource {
    pub last: RunId,
}

impl IdSource {
    /// Each second starts at a random suffix, so that two daemons are unlikely to share an id.
    pub fn next(&mut self, now: DateTime<Utc>, random: u16) -> RunId {
        let second = RunId::first_at(now);
        self.last = if second > self.last { RunId(second.0 | i64::from(random / 2)) } else { RunId(self.last.0 + 1) };
        self.last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_back_as_written() {
        let id: RunId = " 20251125-143022-A8F3 ".parse().unwrap();
        assert_eq!(id.to_string(), "20251125-143022-a8f3");
        assert!("20251325-143022-a8f3".parse::<RunId>().is_err());
    }

    #[test]
    fn ids_rise_when_the_clock_steps_back() {
        let mut ids = IdSource { last: RunId(0) };
        let at = |second| DateTime::from_timestamp(second, 0).unwrap();
        let given = [ids.next(at(100), 900), ids.next(at(100), 2), ids.next(at(50), 2), ids.next(at(101), 2)];
        assert!(given.is_sorted_by(|earlier, later| earlier < later), "{given:?}");
    }
}

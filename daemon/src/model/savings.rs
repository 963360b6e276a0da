//! What shortening replies has saved, or cost.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", into = "WithNet")]
pub struct Savings {
    /// The output that replies stood for.
    pub raw_bytes: u64,
    /// Those replies, with every marker, hint and footer.
    pub shown_bytes: u64,
    /// What agents read afterwards.
    pub fetched_bytes: u64,
}

impl Savings {
    /// Negative when agents read more than the raw output would have been.
    pub fn net(self) -> i64 {
        self.raw_bytes as i64 - self.shown_bytes as i64 - self.fetched_bytes as i64
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WithNet {
    raw_bytes: u64,
    shown_bytes: u64,
    fetched_bytes: u64,
    saved_bytes: i64,
}

impl From<Savings> for WithNet {
    fn from(savings: Savings) -> Self {
        let Savings { raw_bytes, shown_bytes, fetched_bytes } = savings;
        Self { raw_bytes, shown_bytes, fetched_bytes, saved_bytes: savings.net() }
    }
}

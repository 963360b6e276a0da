//! Where a session is, and why it is there.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shellkeep_link::hello::OsText;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Folders {
    /// Where commands run.
    pub directory: OsText,
    /// Nobody has chosen `directory`, so it moves with the client's root.
    #[serde(default)]
    pub follows_root: bool,
    /// The client's roots, as it last spelled them.
    #[serde(default)]
    pub roots: Vec<OsText>,
    /// The one among them that was followed.
    pub root: Option<OsText>,
    /// Where that led at the time. Without it, the project is where the client started us.
    pub project: Option<OsText>,
    /// The first root that held the folder where the client started us.
    pub start_root: Option<OsText>,
    pub news: Option<RootNews>,
}

/// What a change of roots has done, which the agent is yet to be told. Each folder is spelled as the user knows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RootNews {
    Followed {
        directory: String,
    },
    /// The session's folder was chosen, so it stays.
    Stayed {
        root: String,
        directory: String,
    },
    Forbidden {
        root: String,
        directory: String,
    },
}

impl Folders {
    pub fn starting_in(directory: PathBuf) -> Self {
        let directory = OsText(directory.into());
        Self {
            directory,
            follows_root: true,
            roots: Vec::new(),
            root: None,
            project: None,
            start_root: None,
            news: None,
        }
    }

    pub fn choose(&mut self, directory: PathBuf) {
        (self.directory, self.follows_root, self.news) = (OsText(directory.into()), false, None);
    }
}

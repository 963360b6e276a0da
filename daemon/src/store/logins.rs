//! The cache of what users' shells have.

use rusqlite::params;
use serde_json::json;

use super::{Result, Store, Writer, time};
use crate::model::Login;

/// One for each shell and home in use, so only throwaway homes reach this.
const MAX_ENTRIES: i64 = 64;

impl Store {
    pub fn logins(&self) -> Result<Vec<Login>> {
        self.read(|connection| {
            let mut statement = connection.prepare(
                "SELECT key, fingerprint, path, source, detected_at, variables, definitions FROM login_paths",
            )?;
            let entries = statement.query_map([], |row| {
                Ok(Login {
                    key: row.get(0)?,
                    fingerprint: row.get(1)?,
                    path: row.get(2)?,
                    source: row.get(3)?,
                    detected_at: time(row.get(4)?),
                    variables: serde_json::from_str(&row.get::<_, String>(5)?).unwrap_or_default(),
                    definitions: serde_json::from_str(&row.get::<_, String>(6)?).unwrap_or_default(),
                    withheld: Default::default(),
                })
            })?;
            Ok(entries.collect::<rusqlite::Result<_>>()?)
        })
    }
}

impl Writer {
    pub fn save_login(&mut self, entry: &Login) -> Result<()> {
        self.begin()?;
        let Login { key, fingerprint, path, variables, definitions, source, detected_at, withheld: _ } = entry;
        let (variables, definitions) = (json!(variables).to_string(), json!(definitions).to_string());
        let values = params![key, fingerprint, path, source, detected_at.timestamp_millis(), variables, definitions];
        self.connection.execute("INSERT OR REPLACE INTO login_paths VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
        let trim =
            "DELETE FROM login_paths WHERE key NOT IN (SELECT key FROM login_paths ORDER BY detected_at DESC LIMIT ?)";
        self.connection.execute(trim, [MAX_ENTRIES])?;
        Ok(())
    }
}

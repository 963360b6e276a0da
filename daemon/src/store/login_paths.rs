//! The PATH cache.

use rusqlite::params;

use super::{Result, Store, Writer, time};
use crate::model::LoginPath;

/// One for each shell and home in use, so only throwaway homes reach this.
const MAX_ENTRIES: i64 = 64;

impl Store {
    pub fn login_paths(&self) -> Result<Vec<LoginPath>> {
        self.read(|connection| {
            let mut statement =
                connection.prepare("SELECT key, fingerprint, path, source, detected_at FROM login_paths")?;
            let entries = statement.query_map([], |row| {
                Ok(LoginPath {
                    key: row.get(0)?,
                    fingerprint: row.get(1)?,
                    path: row.get(2)?,
                    source: row.get(3)?,
                    detected_at: time(row.get(4)?),
                })
            })?;
            Ok(entries.collect::<rusqlite::Result<_>>()?)
        })
    }
}

impl Writer {
    pub fn save_login_path(&mut self, entry: &LoginPath) -> Result<()> {
        self.begin()?;
        let LoginPath { key, fingerprint, path, source, detected_at } = entry;
        let values = params![key, fingerprint, path, source, detected_at.timestamp_millis()];
        self.connection.execute("INSERT OR REPLACE INTO login_paths VALUES (?, ?, ?, ?, ?)", values)?;
        let trim =
            "DELETE FROM login_paths WHERE key NOT IN (SELECT key FROM login_paths ORDER BY detected_at DESC LIMIT ?)";
        self.connection.execute(trim, [MAX_ENTRIES])?;
        Ok(())
    }
}

//! The channel on which a shell reports its pipeline's statuses and final state. It is a file, which every shell
//! can write to, even inside WSL. Marked as temporary, it stays in memory unless memory is short.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_TEMPORARY;

const MAX_REPORT: u64 = 4 << 20;

pub struct ReportChannel(PathBuf);

impl ReportChannel {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join("report");
        super::private_file().attributes(FILE_ATTRIBUTE_TEMPORARY).open(&path)?;
        Ok(Self(path))
    }

    /// The file that the shell writes to.
    pub fn path(&self) -> String {
        self.0.display().to_string()
    }

    /// Call once the shell has ended, when the file holds all that it ever will.
    pub fn finish(self, _is_whole: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut report = Vec::new();
        let _ = File::open(&self.0).and_then(|file| file.take(MAX_REPORT).read_to_end(&mut report));
        report
    }
}

impl Drop for ReportChannel {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

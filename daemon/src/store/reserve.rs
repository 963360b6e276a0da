//! Room on the disk that is kept for history: a file that gives way when the disk is full.

use std::io;
use std::path::{Path, PathBuf};

use crate::sys;

/// The reserve is this, or a quarter of what is free if that is less.
const WHOLE: u64 = 4 << 20;
/// It is given up in such parts, since whatever filled the disk may take each at once.
const PART: u64 = 128 << 10;
/// With less than this free, the disk counts as full.
const FULL: u64 = 512 << 10;

pub struct Reserve {
    pub(super) folder: PathBuf,
}

impl Reserve {
    pub(super) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn file(&self) -> io::Result<std::fs::File> {
        sys::private_file().open(self.folder.join("reserve"))
    }

    /// The bytes that are free beside the reserve. A disk that does not tell is taken to have room.
    pub fn room(&self) -> u64 {
        fs4::available_space(&self.folder).unwrap_or(u64::MAX)
    }

    pub fn is_disk_full(&self) -> bool {
        self.room() < FULL
    }

    pub fn refill(&self) -> io::Result<()> {
        let (file, room) = (self.file()?, self.room());
        let held = file.metadata()?.len();
        let wanted = WHOLE.min(room.saturating_add(held) / 4);
        if room >= FULL && wanted >= held + PART { fs4::FileExt::allocate(&file, wanted) } else { Ok(()) }
    }

    /// Returns false if nothing was left.
    pub(super) fn spend(&self) -> bool {
        let Ok((file, held)) = self.file().and_then(|file| file.metadata().map(|it| (file, it.len()))) else {
            return false;
        };
        held > 0 && file.set_len(held.saturating_sub(PART)).is_ok()
    }
}

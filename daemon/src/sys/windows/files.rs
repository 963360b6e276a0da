//! Files that only their owner can read.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use shellkeep_link::sys::account;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, READ_CONTROL};

use super::security;

/// The system and the administrators, who own what an elevated process creates and can read everything anyway.
const TRUSTED_OWNERS: [&str; 2] = ["S-1-5-18", "S-1-5-32-544"];

/// Creates the folder, or closes an existing one to other users.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    let folder = File::options().access_mode(READ_CONTROL).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    let owner = account::owner(folder)?;
    if owner != account::user()? && !TRUSTED_OWNERS.contains(&owner.as_str()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("it belongs to another user ({owner})")));
    }
    security::close_to_others(path)
}

/// Options for writing a file, which is as private as its folder.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true).create(true);
    options
}

/// Differs between two files, even if one has replaced the other under the same name.
pub fn file_identity(file: &Metadata) -> (u64, u64) {
    // NTFS hands a file's creation time on to its replacement, so that alone would not do.
    (file.creation_time(), file.last_write_time())
}

/// A path or variable as a shell printed it. Shells are asked for UTF-8.
pub fn os_text(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

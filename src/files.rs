//! Writes that leave either the old file or the whole new one.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// Before the umask is applied.
pub const ORDINARY: u32 = 0o666;
pub const PRIVATE: u32 = 0o600;
pub const EXECUTABLE: u32 = 0o777;

/// An empty file in the folder of `path`, deleted when dropped.
pub fn temporary_beside(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    tempfile::Builder::new()
        .prefix(".verify-chain-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder.unwrap_or(Path::new(".")))
        // The bare kind, because the full error names the temporary file.
        .map_err(|error| error.kind().into())
}

/// Whether the disk that holds `path` has too little room to trust a write that failed silently.
pub fn is_on_a_full_disk(path: &Path) -> bool {
    const LEAST_BYTES: u64 = 128 << 10;
    let space = path.ancestors().find_map(|path| rustix::fs::statvfs(path).ok());
    space.is_some_and(|space| {
        space.f_blocks > 0 && space.f_bavail.saturating_mul(space.f_frsize) < LEAST_BYTES
    })
}

/// Replaces `path` in one step. A symbolic link there is replaced, not followed.
pub fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let mut file = temporary_beside(path, mode)?;
    if mode == ORDINARY
        && let Ok(old) = fs::symlink_metadata(path)
        && old.is_file()
    {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Removes whatever is at `path`, even folders that a child made read-only.
pub fn remove_all(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => fs::remove_file(path),
        Ok(_) => fs::remove_dir_all(path).or_else(|_| {
            fs::set_permissions(path, Permissions::from_mode(0o700))?;
            fs::read_dir(path)?.try_for_each(|entry| remove_all(&entry?.path()))?;
            fs::remove_dir(path)
        }),
    }
}

/// Like [`replace`], and it is on the disk when this returns.
pub fn replace_durably(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = temporary_beside(path, ORDINARY)?;
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    path.parent().map_or(Ok(()), |folder| fs::File::open(folder)?.sync_all())
}

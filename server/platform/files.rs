//! Files and the file systems that hold them.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use tempfile::NamedTempFile;

/// Tells a file from another that later takes its name.
pub type FileId = Option<(u64, u64)>;

#[cfg(unix)]
pub fn id(metadata: &Metadata) -> FileId {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

/// On Windows a file cannot be moved or deleted while SQLite has it open.
#[cfg(not(unix))]
pub fn id(_: &Metadata) -> FileId {
    None
}

/// `None` where files have no such bit.
#[cfg(unix)]
pub fn executable_bit(metadata: &Metadata) -> Option<bool> {
    Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn executable_bit(_: &Metadata) -> Option<bool> {
    None
}

/// A file that was moved keeps its time of modification, but not its time of change.
#[cfg(unix)]
pub fn changed_at(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_1970 =
        std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + since_1970)
}

#[cfg(not(unix))]
pub fn changed_at(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

/// Fails if the file exists.
pub fn create(
    file: &Path,
    #[cfg_attr(not(unix), expect(unused_variables))] is_program: bool,
) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_program { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(file)
}

/// Puts `temporary` in the place of `file`. Unlike `persist`, this works on Windows while `file` is being read.
pub fn replace(temporary: NamedTempFile, file: &Path) -> io::Result<()> {
    let (_, path) = temporary.keep()?;
    fs::rename(&path, file).inspect_err(|_| drop(fs::remove_file(&path)))
}

/// Whether another kernel may use the folder too, as the host of a container or a file server does.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn is_shared(folder: &Path) -> bool {
    let Ok(name) = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()) else { return false };
    // SAFETY: zeros are a valid `statfs`, and both pointers outlive the call.
    let (found, info) = unsafe {
        let mut info: libc::statfs = std::mem::zeroed();
        (libc::statfs(name.as_ptr(), &raw mut info) == 0, info)
    };
    #[cfg(target_os = "linux")]
    return found && is_shared_linux_type(info.f_type as u32);
    #[cfg(target_os = "macos")]
    return found && info.f_flags & libc::MNT_LOCAL as u32 == 0;
}

/// On Windows, a canonical path on a network drive or inside WSL starts with the name of its server.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_shared(folder: &Path) -> bool {
    use std::path::{Component, Prefix};
    matches!(folder.components().next(), Some(Component::Prefix(prefix))
        if matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..)))
}

/// Other ways to share a folder keep appearing, so this lists the file systems that belong to one kernel.
#[cfg(target_os = "linux")]
fn is_shared_linux_type(magic: u32) -> bool {
    const LOCAL: [u32; 14] = [
        0xEF53,      // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x2FC1_2FC1, // ZFS
        0xF2F5_2010, // F2FS
        0xCA45_1A4E, // bcachefs
        0x0102_1994, // tmpfs
        0x8584_58F6, // ramfs
        0x794C_7630, // overlayfs
        0xF15F,      // eCryptfs
        0x3153_464A, // JFS
        0x4D44,      // FAT
        0x2011_BAB0, // exFAT
        0x7366_746E, // NTFS
    ];
    !LOCAL.contains(&magic)
}

/// A name that is the same for all processes that see each other's file locks in this folder.
pub fn lock_domain(folder: &Path) -> String {
    let device = fs::metadata(folder).ok().as_ref().and_then(id).map_or(0, |(device, _)| device);
    let kernel = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_else(|_| host_name());
    format!("{}-{}-{device}", std::env::consts::OS, kernel.trim())
}

#[cfg(unix)]
fn host_name() -> String {
    let mut name = [0_u8; 256];
    // SAFETY: the buffer is as long as the call is told.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned()
}

#[cfg(not(unix))]
fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn virtiofs_9p_nfs_and_smb_are_shared_and_a_local_disk_is_not() {
        assert!([0x6573_5546, 0x0102_1997, 0x6969, 0xFE53_4D42].into_iter().all(is_shared_linux_type));
        assert!(!is_shared_linux_type(0xEF53));
        assert!(!is_shared(Path::new("/dev/shm")));
    }
}

//! What differs between Linux, macOS and Windows. It knows nothing of the rest of Elbow.
//!
//! Rules that need no system call take the [`System`] as a value, so that each is tested everywhere.

pub mod files;
pub mod paths;
pub mod process;
pub mod process_group;
pub mod watches;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Also any other Unix.
    Linux,
    MacOs,
    Windows,
}

pub const SYSTEM: System = if cfg!(windows) {
    System::Windows
} else if cfg!(target_os = "macos") {
    System::MacOs
} else {
    System::Linux
};

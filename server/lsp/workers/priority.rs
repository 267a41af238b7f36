//! Keeps the sweeper's thread out of the way, where the system allows it.

/// Lets keystrokes go first on a busy core. Only on Linux does this concern one thread and not the process.
pub fn give_way() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no precondition.
    unsafe {
        libc::nice(5);
    }
}

/// A sweep may parse a file of every lane, and glibc would keep the memory of those trees for good.
pub fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no precondition, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

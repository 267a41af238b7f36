//! Child processes, and this process's share of the machine.

use std::process::{Child, Command};

/// Makes a child independent of whatever started Elbow. It gets no terminal to prompt on, is spared the
/// signals sent to our process group, and holds none of our pipes open.
pub fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    // SAFETY: `setsid` is safe to call between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setsid();
            Ok(())
        });
    }
    #[cfg(windows)]
    {
        use std::io::{stderr, stdin, stdout};
        use std::os::windows::io::{AsRawHandle, RawHandle};
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
        }
        const HANDLE_FLAG_INHERIT: u32 = 1;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        const CREATE_NO_WINDOW: u32 = 0x800_0000;
        // A child inherits these whatever its own streams are, and a host would wait for it to close them.
        for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
            // SAFETY: the call only fails if the handle is not valid.
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
        }
        std::os::windows::process::CommandExt::creation_flags(
            command,
            CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW,
        );
    }
    command
}

/// Asks a child to end, with all that it started if it leads a process group. Git then removes its lock files.
pub fn terminate(child: &Child) {
    #[cfg(unix)]
    if let Ok(id) = libc::pid_t::try_from(child.id()) {
        // SAFETY: the child has not been waited for, so its id still names it.
        let _ = unsafe { libc::kill(-id, libc::SIGTERM) == 0 || libc::kill(id, libc::SIGTERM) == 0 };
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output();
}

/// Lets keystrokes go first on a busy core. Only on Linux does this concern one thread and not the process.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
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

/// Completes on Ctrl+C, or when a service manager asks the process to end.
pub async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    let _ = tokio::signal::ctrl_c().await;
}

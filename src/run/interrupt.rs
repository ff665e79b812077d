//! Turns Ctrl-C into a flag, so that children can be ended and finished work kept.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;

use crate::error::{Error, Result};

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// While this lives, a signal is recorded instead of ending the process.
pub struct Deferred(());

impl Deferred {
    pub fn begin() -> Self {
        static HANDLERS: Once = Once::new();
        FATAL.store(false, Ordering::SeqCst);
        HANDLERS.call_once(|| {
            let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
            for signal in [SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hangup) {
                // A handler that cannot be installed leaves the default, which ends the process.
                let _ = flag::register_conditional_default(signal, Arc::clone(&FATAL));
                let _ = flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize);
            }
        });
        Self(())
    }

    /// Fails if a signal arrived meanwhile.
    pub fn end(self) -> Result<()> {
        drop(self);
        received().map_or(Ok(()), |signal| Err(Error::Interrupted { signal }))
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        FATAL.store(true, Ordering::SeqCst);
    }
}

pub fn received() -> Option<i32> {
    i32::try_from(RECEIVED.load(Ordering::SeqCst)).ok().filter(|signal| *signal != 0)
}

/// True under `nohup`, which a handler would defeat.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

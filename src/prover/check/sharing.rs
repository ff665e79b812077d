//! What the two threads of one check tell each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Receiver, Sender};

use crate::prover::paths::TreePath;
use crate::prover::resolve::{Survey, User};

/// It is set once, by either thread.
#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    /// Returns whether this was the first to set it.
    pub fn set(&self) -> bool {
        !self.0.swap(true, Ordering::Relaxed)
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A file that uses what changed, and how much of it is concerned.
pub type Waiting = (TreePath, User);

/// What the thread that finds the users of a commit has of the other.
pub struct Partner {
    pub surveys: Sender<Arc<Survey>>,
    /// The users that wait for whichever thread is free.
    pub queue: (Sender<Waiting>, Receiver<Waiting>),
    /// The commit has failed in the files that it changed, so nothing else is wanted.
    pub called_off: Arc<Flag>,
}

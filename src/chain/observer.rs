//! The way by which long work reports its progress.

use crate::git::ObjectId;

pub trait Observer {
    /// Adds to the work that is expected.
    fn planned(&mut self, tasks: usize);
    fn started(&mut self, commit: ObjectId);
    /// `what` is "proof", "build" or "check".
    fn finished(&mut self, what: &str, commit: ObjectId, passed: bool, cached: bool);
    /// Some work ended that needs no line of its own.
    fn advanced(&mut self, commit: ObjectId);
    fn note(&mut self, message: &str);
}

//! What a commit's message declares.

pub mod accepted;
pub mod scripted_diff;
pub mod trailer;
pub mod word;

//! Values in, text out: a file for each format, and the places where text goes.

pub mod console;
pub mod destination;
pub mod github;
pub mod json;
pub mod junit;
pub mod label;
pub mod landing;
pub mod markdown;
pub mod progress;
pub mod prove;
pub mod refusal;
pub mod review;
pub mod study;
pub mod terminal;

/// For each commit that a person must read, how much of it: "12 of 300 lines to read".
pub type LeftToRead = std::collections::HashMap<crate::git::ObjectId, String>;

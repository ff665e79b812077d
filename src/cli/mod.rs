//! The command line. Everything here derives from the one table of commands and options.

pub mod assets;
mod completions;
pub mod help;
mod man;
pub mod options;
pub mod parse;
pub mod settings;
pub mod table;

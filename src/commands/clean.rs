//! `clean`: deletes the scratch checkouts.

use super::Outcome;
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::report::console;
use crate::run::scratch;
use crate::text;

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (deleted, in_use) = scratch::delete_all(settings.repository)?;
    let kept = if in_use == 0 { String::new() } else { format!("; {in_use} still in use") };
    console::print(&format!("deleted {}{kept}\n", text::count(deleted, "scratch checkout")))?;
    Ok(Outcome::of(in_use == 0))
}

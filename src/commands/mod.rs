//! A file for each command: wiring only.

mod chain_settings;
mod clean;
mod hook;
mod label;
mod land;
mod outcome;
mod prove;
mod reconcile;
mod review;
mod setup;
mod study;
mod verify;

use std::path::Path;

use crate::cli::help;
use crate::cli::options::{HELP, REPO_ROOT, VERSION};
use crate::cli::parse::Invocation;
use crate::cli::settings::Settings;
use crate::cli::table::Action;
use crate::error::{Fault, Result};
use crate::files;
use crate::git::Repository;
use crate::report::console;
pub use outcome::Outcome;

pub fn run(invocation: &Invocation) -> Result<Outcome> {
    if invocation.value(&HELP).is_some() {
        return console::print(&help::render(invocation.command)).map(|()| Outcome::Holds);
    }
    if invocation.value(&VERSION).is_some() {
        let version = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), "\n");
        return console::print(version).map(|()| Outcome::Holds);
    }
    let in_repository = |command: fn(&Settings) -> Result<Outcome>| {
        let repository = Repository::discover(invocation.value(&REPO_ROOT).map(Path::new))?;
        command(&Settings { invocation, repository: &repository }).map_err(|error| {
            // git often leaves the cause out when a write fails.
            let is_full = files::is_on_a_full_disk(&repository.common_dir);
            if is_full {
                error.hint("the repository's disk is full").caused_by(Some(Fault::FullDisk))
            } else {
                error
            }
        })
    };
    match invocation.command.action {
        Action::Verify => in_repository(verify::run),
        Action::Prove => in_repository(prove::run),
        Action::Review => in_repository(review::run),
        Action::Label => in_repository(label::run),
        Action::Reconcile => in_repository(reconcile::run),
        Action::Land => in_repository(land::run),
        Action::Study => in_repository(study::run),
        Action::Clean => in_repository(clean::run),
        Action::InstallHook => in_repository(hook::install),
        Action::UninstallHook => in_repository(hook::uninstall),
        Action::PrePush => in_repository(hook::pre_push),
        Action::Setup => setup::run(invocation),
    }
}

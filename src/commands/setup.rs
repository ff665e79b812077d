//! `setup`: the manual page and completions.

use std::path::Path;
use std::{fs, io};

use super::Outcome;
use crate::cli::assets::{self, ASSETS};
use crate::cli::options::{PREFIX, PRINT, UNINSTALL};
use crate::cli::parse::Invocation;
use crate::error::{Context, Error, Result};
use crate::report::console;
use crate::{files, text};

pub fn run(invocation: &Invocation) -> Result<Outcome> {
    let prefix = invocation.value(&PREFIX).map(assets::with_home).transpose()?;
    let (prefix, uninstall) = (prefix.as_deref(), invocation.value(&UNINSTALL).is_some());
    if let Some(text) = invocation.value(&PRINT).and_then(assets::named) {
        if prefix.is_some() || uninstall {
            return Err(Error::new("--print changes no files").hint("leave out --prefix and --uninstall"));
        }
        return console::print(&text).map(|()| Outcome::Holds);
    }
    let mut advice = String::new();
    for asset in &ASSETS {
        let path = asset.destination(prefix)?;
        let changed = if uninstall { remove(&path) } else { install(&path, &(asset.render)()) };
        let done = (changed.context(|| format!("cannot change {}", path.display())))
            .map_err(|error| error.hint("pass --prefix with a folder that you can write to"))?;
        console::print(&format!("{done} {}\n", text::line(path.display())))?;
        if !uninstall {
            advice += &advice_for(asset.name, &path).unwrap_or_default();
        }
    }
    console::print(&advice).map(|()| Outcome::Holds)
}

fn install(path: &Path, content: &str) -> io::Result<&'static str> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    files::replace(path, content.as_bytes(), files::ORDINARY).map(|()| "installed")
}

fn remove(path: &Path) -> io::Result<&'static str> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok("already absent:"),
        removed => removed.map(|()| "removed"),
    }
}

/// What the user must still do for the file at `path` to be found.
fn advice_for(asset: &str, path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok()?;
    let folder = |levels: usize| Some(text::shell_word(&path.ancestors().nth(levels)?.to_string_lossy()));
    match asset {
        "man" => {
            let bin = path.ancestors().nth(4)?.join("bin");
            let is_found = std::env::split_paths(&std::env::var_os("PATH")?).any(|folder| folder == bin);
            let line = format!(
                "\nFor `git verify-chain --help`, add to your profile:\n  export MANPATH={}:\"$MANPATH\"\n",
                folder(2)?
            );
            (!is_found).then_some(line)
        }
        "zsh" => Some(format!(
            "\nCompletion starts in a new shell. For zsh, add to ~/.zshrc, before compinit:\n  fpath=({} $fpath)\n",
            folder(1)?
        )),
        _ => None,
    }
}

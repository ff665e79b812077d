//! The files that `setup` installs, and where each one's reader looks for it.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::completions::{bash, fish, zsh};
use super::man;
use crate::error::{Error, Result};

pub struct Asset {
    /// Its name for `setup --print`.
    pub name: &'static str,
    pub render: fn() -> String,
    /// Its place under a `share` folder.
    place: &'static str,
}

pub static ASSETS: [Asset; 5] = [
    Asset { name: "man", render: man::render, place: "man/man1/git-verify-chain.1" },
    Asset { name: "bash", render: bash::render, place: "bash-completion/completions/git-verify-chain" },
    Asset { name: "zsh", render: zsh::render, place: "zsh/site-functions/_git-verify-chain" },
    Asset { name: "zsh-git", render: zsh::render_adapter, place: "zsh/site-functions/_git_verify_chain" },
    Asset { name: "fish", render: fish::render, place: "fish/vendor_conf.d/git-verify-chain.fish" },
];

/// The guide for authors, as a coding agent loads it.
const SKILL: &str = concat!(
    "---\nname: verify-chain\ndescription: Write a refactor as commits that git verify-chain proves, so that a reviewer \
     reads only the rest. Use it before moving, renaming, extracting or splitting code across files.\n---\n\n",
    include_str!("../../docs/authors.md")
);

/// What `setup --print` prints.
pub fn named(name: &OsStr) -> Option<String> {
    let asset = ASSETS.iter().find(|asset| name == asset.name).map(|asset| (asset.render)());
    asset.or_else(|| (name == "skill").then(|| SKILL.to_owned()))
}

/// A shell leaves `~` alone in quotes and after `=`.
pub fn with_home(path: &OsStr) -> Result<PathBuf> {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => user_folder("HOME", "").map(|home| home.join(rest)),
        Err(_) => Ok(path.into()),
    }
}

impl Asset {
    /// Under `prefix`, or else where it is found for this user.
    pub fn destination(&self, prefix: Option<&Path>) -> Result<PathBuf> {
        let share = match (prefix, self.name) {
            (Some(prefix), _) => prefix.join("share"),
            // `man` finds `<prefix>/share/man` for each `<prefix>/bin` on PATH.
            (None, "man") if let Some(prefix) = writable_prefix_of_this_program() => prefix.join("share"),
            (None, "fish") => {
                return Ok(
                    user_folder("XDG_CONFIG_HOME", ".config")?.join("fish/conf.d/git-verify-chain.fish")
                );
            }
            (None, _) => user_folder("XDG_DATA_HOME", ".local/share")?,
        };
        Ok(share.join(self.place))
    }
}

fn writable_prefix_of_this_program() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folder = env::split_paths(&path).find(|folder| folder.join("git-verify-chain").is_file())?;
    let prefix = folder.parent().filter(|_| folder.is_absolute() && folder.ends_with("bin"))?;
    access(prefix, Access::WRITE_OK).is_ok().then(|| prefix.to_path_buf())
}

fn user_folder(variable: &str, under_home: &str) -> Result<PathBuf> {
    let absolute = |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    (absolute(variable).or_else(|| Some(absolute("HOME")?.join(under_home))))
        .ok_or_else(|| Error::new("HOME is not set").hint("set it, or pass --prefix DIR"))
}

//! An option's value: from the command line, else from git config.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use globset::{Glob, GlobSet};

use super::options::{COLOR, Flag};
use super::parse::Invocation;
use crate::error::{Context, Error, Result};
use crate::git::{Repository, parse_boolean};

pub struct Settings<'a> {
    pub invocation: &'a Invocation,
    pub repository: &'a Repository,
}

/// A value, and where it came from.
struct Setting<'a> {
    flag: &'a Flag,
    /// `None` for a config key with no `=`.
    value: Option<&'a OsStr>,
    /// `None` if it was on the command line.
    key: Option<&'static str>,
}

impl<'a> Setting<'a> {
    fn parse<T>(&self, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.value.and_then(OsStr::to_str).and_then(parse).ok_or_else(|| self.invalid(expected))
    }

    fn invalid(&self, expected: &str) -> Error {
        let value = self.value.unwrap_or_default().display();
        match self.key {
            None => Error::new(format!("--{} must be {expected}, not '{value}'", self.flag.name)),
            Some(key) => Error::new(format!("{key} must be {expected}, not '{value}'"))
                .hint(format!("`git config --show-origin {key}` shows where it is set")),
        }
    }

    /// An empty config value switches off one from a wider scope.
    fn non_empty(&self) -> Result<Option<&'a OsStr>> {
        let value = self.value.ok_or_else(|| self.invalid("given a value"))?;
        Ok(Some(value).filter(|value| !value.is_empty()))
    }
}

impl<'a> Settings<'a> {
    fn find(&self, flag: &'a Flag) -> Option<Setting<'a>> {
        match self.invocation.value(flag) {
            Some(value) => Some(Setting { flag, value: Some(value), key: None }),
            None => self.configured(flag, flag.config?),
        }
    }

    fn configured(&self, flag: &'a Flag, key: &'static str) -> Option<Setting<'a>> {
        Some(Setting { flag, value: self.repository.config.get(key)?, key: Some(key) })
    }

    pub fn text(&self, flag: &'a Flag) -> Result<Option<&'a OsStr>> {
        self.find(flag).map_or(Ok(None), |setting| setting.non_empty())
    }

    /// A blank one is none, since a shell would run nothing and report success.
    pub fn shell_command(&self, flag: &'a Flag, opposite: &Flag) -> Result<Option<&'a OsStr>> {
        let is_blank = |command: &OsStr| command.as_encoded_bytes().trim_ascii().is_empty();
        Ok(self.text(flag)?.filter(|command| !is_blank(command) && self.invocation.value(opposite).is_none()))
    }

    /// Every value on the command line or, if there is none, every value in config.
    fn all(&self, flag: &'a Flag) -> Vec<Setting<'a>> {
        let given = self.invocation.values(flag).map(|value| Setting { flag, value: Some(value), key: None });
        let mut settings: Vec<Setting> = given.collect();
        if let (true, Some(key)) = (settings.is_empty(), flag.config) {
            settings.extend(self.repository.config.all(key).map(|value| Setting {
                flag,
                value,
                key: Some(key),
            }));
        }
        settings
    }

    /// An empty value in config cancels those before it.
    pub fn list(&self, flag: &'a Flag) -> Result<Vec<String>> {
        let values = self
            .all(flag)
            .into_iter()
            .map(|setting| setting.parse("text", |text| Some(text.to_owned())))
            .collect::<Result<Vec<_>>>()?;
        Ok(values.rsplit(String::is_empty).next().unwrap_or_default().to_vec())
    }

    pub fn globs(&self, flag: &'a Flag) -> Result<GlobSet> {
        let mut globs = GlobSet::builder();
        for setting in self.all(flag) {
            globs.add(setting.parse("a valid glob", |text| Glob::new(text).ok())?);
        }
        globs.build().context(|| format!("cannot use the globs of --{}", flag.name))
    }

    pub fn choice(&self, flag: &'a Flag) -> Result<Option<&'static str>> {
        let choices = flag.value.choices().unwrap_or_default();
        let (expected, find) = (format!("one of {}", choices.join(", ")), |text: &str| {
            choices.iter().copied().find(|choice| *choice == text)
        });
        self.find(flag).map(|setting| setting.parse(&expected, find)).transpose()
    }

    /// A list of the flag's words, which `T` parses. An empty value in config is none.
    pub fn words<T: FromStr>(&self, flag: &'a Flag) -> Result<Option<T>> {
        let expected = format!("a list of {}", flag.value.suggestions().unwrap_or_default().join(", "));
        let setting = self.find(flag).filter(|setting| setting.value != Some(OsStr::new("")));
        setting.map(|setting| setting.parse(&expected, |text| text.parse().ok())).transpose()
    }

    pub fn boolean(&self, flag: &'a Flag) -> Result<Option<bool>> {
        let read = |setting: Setting| match setting.value {
            None => Ok(true),
            Some(_) => setting.parse("true or false", parse_boolean),
        };
        self.find(flag).map(read).transpose()
    }

    pub fn number(&self, flag: &'a Flag) -> Result<Option<usize>> {
        self.find(flag).map(|setting| setting.parse("a whole number", |text| text.parse().ok())).transpose()
    }

    pub fn seconds(&self, flag: &'a Flag) -> Result<Option<Duration>> {
        let parse = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
        self.find(flag).map(|setting| setting.parse("a number of seconds", parse)).transpose()
    }

    /// A path from config is relative to the worktree's root, and may start with `~`.
    pub fn path(&self, flag: &'a Flag) -> Result<Option<PathBuf>> {
        let Some(value) = self.text(flag)? else { return Ok(None) };
        let Some(key) = self.find(flag).and_then(|setting| setting.key) else {
            return Ok(Some(value.into()));
        };
        let path = match value.as_encoded_bytes() {
            [b'~', ..] => self.repository.expanded_path(key).context(|| format!("cannot expand {key}"))?,
            _ => value.into(),
        };
        Ok(Some(self.repository.root.join(path)))
    }

    /// A bare name is left for PATH. A path is made absolute, since children run elsewhere.
    pub fn program(&self, flag: &'a Flag) -> Result<Option<OsString>> {
        match self.text(flag)? {
            Some(name) if name.as_encoded_bytes().contains(&b'/') => {
                let path = self.path(flag)?.unwrap_or_default();
                let absolute =
                    std::path::absolute(&path).context(|| format!("cannot find {}", Path::display(&path)))?;
                Ok(Some(absolute.into()))
            }
            name => Ok(name.map(OsStr::to_owned)),
        }
    }

    /// Each one that is given on the command line.
    pub fn programs(&self, flag: &'a Flag) -> Result<Vec<OsString>> {
        let absolute = |name: &OsStr| match name.as_encoded_bytes().contains(&b'/') {
            true => std::path::absolute(name)
                .map(OsString::from)
                .context(|| format!("cannot find {}", name.display())),
            false => Ok(name.to_owned()),
        };
        self.invocation.values(flag).map(absolute).collect()
    }

    /// Whether to use colour; `None` leaves it to whether the stream is a terminal.
    pub fn colour(&self) -> Result<Option<bool>> {
        let setting = self.find(&COLOR).or_else(|| self.configured(&COLOR, "color.ui"));
        let forbidden = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let wanted = match &setting {
            Some(setting) if setting.value.is_some() => {
                setting.parse("auto, always or never", |text| match text.to_ascii_lowercase().as_str() {
                    "always" => Some(Some(true)),
                    "never" => Some(Some(false)),
                    "auto" => Some(None),
                    // To git, `true` means auto.
                    other => parse_boolean(other).map(|on| (!on).then_some(false)),
                })?
            }
            _ => None,
        };
        let insisted = wanted.is_some() && setting.is_some_and(|setting| setting.key.is_none());
        Ok(if forbidden && !insisted { Some(false) } else { wanted })
    }
}

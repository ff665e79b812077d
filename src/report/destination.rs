//! The files that a report is saved to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use crate::error::{Context, Error, Result, Source};
use crate::files;

pub struct Destination {
    pub path: PathBuf,
    /// A device or a pipe is written to. Anything else is replaced, so a link is never followed.
    is_stream: bool,
    /// The option that chooses the path.
    option: &'static str,
    mode: u32,
}

impl Destination {
    /// The usual file in `folder`, which may have come from the chain's author.
    pub fn within(folder: &Path) -> Result<Self> {
        Self {
            path: folder.join("chain_report.md").components().collect(),
            is_stream: false,
            option: "report",
            mode: files::ORDINARY,
        }
        .checked()
    }

    pub fn named(path: PathBuf, option: &'static str) -> Result<Self> {
        let is_stream = fs::symlink_metadata(&path).is_ok_and(|found| match found.file_type() {
            kind if kind.is_symlink() => path.starts_with("/dev") || path.starts_with("/proc"),
            kind => !kind.is_file() && !kind.is_dir(),
        });
        Self { path, is_stream, option, mode: files::ORDINARY }.checked()
    }

    /// Only its owner will be able to read it.
    pub fn private(self) -> Self {
        Self { mode: files::PRIVATE, ..self }
    }

    /// Finds out now, and not after the proofs have run, whether the report can be written.
    fn checked(self) -> Result<Self> {
        let probe = || -> io::Result<()> {
            match fs::symlink_metadata(&self.path) {
                Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(found) if found.is_file() || self.is_stream => access(&self.path, Access::WRITE_OK)?,
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                Err(error) if self.path.as_os_str().as_encoded_bytes().ends_with(b"/") => return Err(error),
                _ => {}
            }
            if !self.is_stream {
                files::temporary_beside(&self.path, files::ORDINARY)?;
            }
            Ok(())
        };
        probe().map_err(|error| self.unwritable(&error))?;
        Ok(self)
    }

    pub fn write(&self, report: &str) -> Result<()> {
        let written = if self.is_stream {
            OpenOptions::new()
                .append(true)
                .open(&self.path)
                .and_then(|mut stream| stream.write_all(report.as_bytes()))
        } else {
            files::replace(&self.path, report.as_bytes(), self.mode)
        };
        written.map_err(|cause| match self.unwritable(&cause) {
            error if self.path.is_file() && !self.is_stream => {
                error.hint("the file there is from an earlier run")
            }
            error => error,
        })
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        Error::new(format!("cannot write the report to {}: {cause}", self.path.display()))
            .hint(format!("pass --{} with a file in a folder that exists and is writable", self.option))
            .caused_by(cause.fault())
    }
}

/// The page that GitHub Actions shows for a job.
pub struct StepSummary(File);

impl StepSummary {
    /// GitHub drops a step's whole summary past 1 MiB. The rest is room for the step's own text.
    const MOST_BYTES: usize = 1000 * 1000;

    pub fn open() -> Result<Option<Self>> {
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let file = OpenOptions::new().append(true).create(true).open(&path);
        Ok(Some(Self(file.context(|| format!("cannot write to GITHUB_STEP_SUMMARY ({})", path.display()))?)))
    }

    pub fn append(mut self, report: &str) -> Result<()> {
        let used = self.0.metadata().map_or(0, |metadata| metadata.len() as usize);
        let kept = &report[..report.floor_char_boundary(Self::MOST_BYTES.saturating_sub(used))];
        let text = match kept.rsplit_once('\n').filter(|_| kept.len() < report.len()) {
            Some((whole_lines, _)) => {
                format!("{whole_lines}\n\n(Cut short here. The saved report is whole.)\n")
            }
            None => kept.to_owned(),
        };
        let separator = if used == 0 { "" } else { "\n" };
        write!(self.0, "{separator}{text}").context(|| "cannot write to GITHUB_STEP_SUMMARY".into())
    }
}

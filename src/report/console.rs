//! Standard output and standard error, and their colours.

use std::ffi::OsStr;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use owo_colors::{OwoColorize, Style};
use regex::{Captures, Regex};

use crate::chain::verdict::Verdict;
use crate::error::{Context, Error, Result};
use crate::run::interrupt::Deferred;
use crate::text;

/// Prints a result. A reader that has gone away is no error, so the exit code stays the verdict's.
pub fn print(result: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(result.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context(|| "cannot write to standard output".into()),
    }
}

/// Prints a result through `pager`, a shell command, as git does.
pub fn page(result: &str, pager: &OsStr) -> Result<()> {
    let mut command = Command::new("sh");
    for (name, default) in [("LESS", "FRX"), ("LV", "-c")] {
        command.env(name, std::env::var_os(name).unwrap_or(default.into()));
    }
    let Ok(mut child) =
        command.arg("-c").arg(pager).env("GIT_PAGER_IN_USE", "true").stdin(Stdio::piped()).spawn()
    else {
        return print(result);
    };
    // Ctrl-C is the pager's, and must not leave it with the terminal.
    let _signals = Deferred::begin();
    let _ = child.stdin.take().map(|mut input| input.write_all(result.as_bytes()));
    let is_missing = child.wait().is_ok_and(|status| matches!(status.code(), Some(126 | 127)));
    if is_missing { print(result) } else { Ok(()) }
}

/// Prints a line to standard error. If that fails there is nowhere to say so.
pub fn say(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn say_error(error: &Error) {
    say(&format!("error: {}", text::line(error)));
    for hint in error.hints() {
        say(&format!("hint: {}", text::line(hint)));
    }
}

/// Lines that fit the terminal, or 80 columns where there is none. A long word or a command is left whole,
/// to be copied.
pub fn wrapped(text: &str, start: &str, indent: &str) -> String {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| text::pattern("`git [^`]{0,60}`"));
    const GLUE: &str = "\u{a0}";
    let glued = COMMAND.replace_all(text, |found: &Captures| found[0].replace(' ', GLUE));
    let options = textwrap::Options::with_termwidth()
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&glued, options.initial_indent(start).subsequent_indent(indent)).replace(GLUE, " ") + "\n"
}

/// For a terminal, with each long line wrapped under its own indentation. A pipe gets whole lines.
pub fn fitted(text: String) -> String {
    let fit = |line: &str| {
        let (indent, rest) = line.split_at(line.len() - line.trim_start_matches(' ').len());
        wrapped(rest, indent, &format!("{indent}  "))
    };
    if io::stdout().is_terminal() { text.lines().map(fit).collect() } else { text }
}

pub fn is_capable_terminal(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

#[derive(Clone, Copy)]
pub struct Palette {
    enabled: bool,
}

impl Palette {
    /// `wanted` is the user's choice, if they made one.
    pub fn new(wanted: Option<bool>, stream: &impl IsTerminal) -> Self {
        Self { enabled: wanted.unwrap_or_else(|| is_capable_terminal(stream)) }
    }

    pub fn is_enabled(self) -> bool {
        self.enabled
    }

    pub fn paint(self, text: &str, style: Style) -> String {
        if self.enabled { text.style(style).to_string() } else { text.to_owned() }
    }

    pub fn verdict(self, verdict: Verdict) -> String {
        let style = match verdict {
            Verdict::Pass => Style::new().green(),
            Verdict::HumanReview => Style::new().yellow(),
            _ => Style::new().red().bold(),
        };
        self.paint(verdict.name(), style)
    }
}

//! A line for each finished proof and, on a terminal, a status line below them.

use std::io;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::console::{self, Palette};
use crate::chain::observer::Observer;
use crate::chain::verdict::Verdict;
use crate::git::ObjectId;
use crate::text;

pub struct Progress {
    palette: Palette,
    bar: ProgressBar,
    running: Vec<ObjectId>,
}

impl Progress {
    pub fn new(colour: Option<bool>) -> Self {
        Self { palette: Palette::new(colour, &io::stderr()), bar: ProgressBar::hidden(), running: Vec::new() }
    }

    fn show_running(&self) {
        let names: Vec<String> = self.running.iter().map(|id| id.short()).collect();
        self.bar.set_message(names.join(" "));
    }
}

impl Observer for Progress {
    fn planned(&mut self, tasks: usize) {
        self.bar.set_length(self.bar.length().unwrap_or(0) + tasks as u64);
    }

    fn started(&mut self, commit: ObjectId) {
        // Not before now, so that a fully cached run draws nothing.
        if self.bar.is_hidden()
            && console::is_capable_terminal(&io::stderr())
            && let Ok(style) = ProgressStyle::with_template("{pos}/{len} done, {elapsed}, running {wide_msg}")
        {
            self.bar.set_style(style);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
        if !self.running.contains(&commit) {
            self.running.push(commit);
        }
        self.show_running();
    }

    fn advanced(&mut self, commit: ObjectId) {
        self.running.retain(|id| *id != commit);
        self.bar.inc(1);
        self.show_running();
    }

    fn finished(&mut self, what: &str, commit: ObjectId, passed: bool, cached: bool) {
        self.advanced(commit);
        let cached = if cached { " (cached)" } else { "" };
        let line =
            format!("{what} {}  {}{cached}", commit.short(), self.palette.verdict(Verdict::of(passed)));
        self.bar.suspend(|| console::say(&line));
    }

    fn note(&mut self, message: &str) {
        self.bar.suspend(|| console::say(&format!("note: {}", text::line(message))));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

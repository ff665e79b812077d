//! Every option, defined once with its documentation.
//!
//! In the prose, backticks mark what is typed.

/// What follows an option, which also decides how a shell completes it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    /// Nothing, and there is no `--no-` form.
    Action,
    /// Nothing, and there is a `--no-` form.
    Boolean,
    Revision,
    Folder,
    File,
    Program,
    Number(&'static str),
    Choice(&'static str, &'static [&'static str]),
    /// One of [`WHEN`], `always` if left out. There is a `--no-` form.
    When,
}

pub const WHEN: &[&str] = &["auto", "always", "never"];

impl Value {
    pub fn placeholder(self) -> Option<&'static str> {
        match self {
            Self::Action | Self::Boolean => None,
            Self::Revision => Some("rev"),
            Self::Folder => Some("dir"),
            Self::File | Self::Program => Some("path"),
            Self::Number(name) | Self::Choice(name, _) => Some(name),
            Self::When => Some("when"),
        }
    }

    pub fn is_negatable(self) -> bool {
        matches!(self, Self::Boolean | Self::When)
    }
}

pub struct Flag {
    pub name: &'static str,
    pub short: Option<char>,
    pub value: Value,
    /// The git config key that supplies a default.
    pub config: Option<&'static str>,
    /// One line, for `-h` and the shells.
    pub summary: &'static str,
}

impl Flag {
    const fn new(name: &'static str, value: Value, summary: &'static str) -> Self {
        Self { name, short: None, value, config: None, summary }
    }

    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    const fn config(self, key: &'static str) -> Self {
        Self { config: Some(key), ..self }
    }

    /// Each long spelling, without its dashes.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        let negated = self.value.is_negatable().then(|| format!("no-{}", self.name));
        std::iter::once(self.name.to_owned()).chain(negated)
    }

    /// As git's manuals write it: `-j, --jobs <n>`.
    pub fn usage(&self) -> String {
        let short = self.short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
        let negation = if self.value.is_negatable() { "[no-]" } else { "" };
        let value = match (self.value, self.value.placeholder()) {
            (Value::When, Some(name)) => format!("[=<{name}>]"),
            (_, Some(name)) => format!(" <{name}>"),
            (_, None) => String::new(),
        };
        format!("{short}--{negation}{}{value}", self.name)
    }
}

pub static BASE: Flag =
    Flag::new("base", Value::Revision, "the commit that the chain starts from").config("verifychain.base");

pub static BRANCH: Flag = Flag::new("branch", Value::Revision, "the tip of the chain (default: HEAD)");

pub static MERGE_BASE: Flag =
    Flag::new("merge-base", Value::Boolean, "start where the base and the branch diverged");

pub static PROOF: Flag =
    Flag::new("proof", Value::Folder, "the folder of proof scripts").config("verifychain.proofDir");

pub static PYTHON: Flag =
    Flag::new("python", Value::Program, "the interpreter for scripts (default: python3)")
        .config("verifychain.python");

pub static JOBS: Flag = Flag::new("jobs", Value::Number("n"), "how many proofs run at once (default: 3)")
    .short('j')
    .config("verifychain.jobs");

pub static TIMEOUT: Flag =
    Flag::new("timeout", Value::Number("secs"), "time for each script (default: 1800, 0 for no limit)")
        .config("verifychain.timeout");

pub static SKIP_PASSED: Flag =
    Flag::new("skip-passed", Value::Boolean, "reuse this machine's earlier passes")
        .config("verifychain.skipPassed");

pub static REPORT: Flag = Flag::new("report", Value::File, "where to save the Markdown report");

pub static FORMAT: Flag =
    Flag::new("format", Value::Choice("format", &["markdown", "json"]), "what to print (default: markdown)");

pub static REPO_ROOT: Flag = Flag::new("repo-root", Value::Folder, "use the repository in this folder");

pub static COLOR: Flag =
    Flag::new("color", Value::When, "use colour: auto, always or never").config("color.verifychain");

pub static HELP: Flag = Flag::new("help", Value::Action, "print a summary of the options").short('h');

pub static VERSION: Flag = Flag::new("version", Value::Action, "print the version");

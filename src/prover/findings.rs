//! What the prover reports about a commit.

use serde::Serialize;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub path: String,
    /// `None` for a whole file.
    pub line: Option<usize>,
}

impl std::fmt::Display for Location {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Move {
    /// "file", "function", "class" and so on.
    pub kind: &'static str,
    pub name: String,
    pub from: Location,
    pub to: Location,
    /// Byte for byte, as opposed to reflowed or given forced edits.
    pub verbatim: bool,
    /// It has residue.
    pub edited: bool,
    /// How many lines it has afterwards.
    pub lines: usize,
}

/// Something that no move explains.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Residue {
    #[serde(flatten)]
    pub location: Location,
    pub side: Side,
    pub text: String,
    pub reason: String,
    /// The prover cannot tell, as opposed to having seen a change.
    pub undecided: bool,
    /// If the doubt came true, the commit would not compile.
    pub needs_build: bool,
    #[serde(skip)]
    pub is_plain_in_a_diff: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    pub moves: Vec<Move>,
    pub forced_edits: usize,
    /// What a person may still want to glance at.
    pub notes: Vec<String>,
    pub residue: Vec<Residue>,
}

impl Move {
    /// Inert plain text.
    pub fn line(&self) -> String {
        let name = if self.kind == "file" || self.name.is_empty() {
            String::new()
        } else {
            format!(" {}", self.name)
        };
        let how = if self.edited {
            "with residue"
        } else if self.verbatim {
            "verbatim"
        } else {
            "reflowed"
        };
        text::line(format!("moved {}{name}: {} -> {} ({how})", self.kind, self.from, self.to))
    }
}

impl Findings {
    /// "2 moves, 5 forced edits".
    pub fn tally(&self) -> String {
        format!(
            "{}, {}",
            text::count(self.moves.len(), "move"),
            text::count(self.forced_edits, "forced edit")
        )
    }
}

impl Residue {
    pub fn of_the_commit(reason: &str) -> Self {
        let location = Location { path: String::new(), line: None };
        Self {
            location,
            side: Side::After,
            text: String::new(),
            reason: reason.to_owned(),
            undecided: false,
            needs_build: false,
            is_plain_in_a_diff: false,
        }
    }

    /// Inert plain text: the place and the reason, then the offending line.
    pub fn lines(&self) -> Vec<String> {
        let side = if self.side == Side::Before { " (before)" } else { "" };
        let place =
            if self.location.path.is_empty() { String::new() } else { format!("{}{side}: ", self.location) };
        let quoted = (!self.text.is_empty()).then(|| format!("    {}", text::line(&self.text)));
        [text::line(format!("{place}{}", self.reason))].into_iter().chain(quoted).collect()
    }
}

//! What the prover reports about a commit.

use serde::Serialize;

use super::kinds::{Kinds, RefactoringKind};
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

/// A refactoring other than a move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Refactoring {
    pub kind: RefactoringKind,
    /// Where its subject was.
    #[serde(flatten)]
    pub location: Location,
    /// "function", "parameter" and so on.
    pub subject: &'static str,
    pub from: String,
    pub to: String,
    /// How many other places in code follow it, or how many it changes in a file.
    pub uses: usize,
}

/// An edit that a move makes necessary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ForcedEdit {
    #[serde(flatten)]
    pub location: Location,
    pub side: Side,
    /// Its line, or else what became of the file.
    pub text: String,
}

/// What residue may break, in the order in which that deserves a reader's attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    MissedUse,
    Names,
    StartUp,
    Spelling,
    Context,
    /// What can see a name that changed or went.
    Rename,
    Build,
    Other,
}

/// Something that no refactoring explains.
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
    #[serde(skip)]
    pub cause: Cause,
    /// For a use that a rename left behind, or may have: the old name and the new.
    #[serde(skip)]
    pub missed_by: Option<[String; 2]>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    pub moves: Vec<Move>,
    pub refactorings: Vec<Refactoring>,
    #[serde(serialize_with = "as_a_count")]
    pub forced_edits: Vec<ForcedEdit>,
    /// Every edit is accounted for, so any residue is about what the edits do.
    #[serde(skip)]
    pub are_edits_explained: bool,
    /// What a person may still want to glance at.
    pub notes: Vec<String>,
    pub residue: Vec<Residue>,
}

fn as_a_count<S: serde::Serializer>(edits: &[ForcedEdit], serializer: S) -> Result<S::Ok, S::Error> {
    edits.len().serialize(serializer)
}

impl ForcedEdit {
    /// Inert plain text.
    pub fn line(&self) -> String {
        text::line(format!("{}{}: {}", self.location, self.side.mark(), self.text))
    }
}

impl Side {
    /// What follows a place. Most are in the commit itself.
    fn mark(self) -> &'static str {
        if self == Self::Before { " (before)" } else { "" }
    }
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

impl Refactoring {
    /// For a kind that is told by the file, with how many places it changes there.
    pub fn in_file(kind: RefactoringKind, location: Location, uses: usize) -> Self {
        Self { kind, location, subject: "file", from: String::new(), to: String::new(), uses }
    }

    /// Inert plain text.
    pub fn line(&self) -> String {
        let Self { kind, location, subject, from, to, uses } = self;
        let places = text::count(*uses, "place");
        text::line(match kind {
            RefactoringKind::Move | RefactoringKind::Rename => {
                format!("renamed {subject} {from} -> {to}: {location} ({})", text::count(*uses, "use"))
            }
            RefactoringKind::Comments => format!("changed comments: {location} ({places})"),
            RefactoringKind::Imports => format!("tidied imports: {location} ({places})"),
            RefactoringKind::DeadCode => format!("removed unused {subject} {from}: {location}"),
            RefactoringKind::Format => format!("reformatted: {location} ({places})"),
            RefactoringKind::Extract if from.is_empty() => {
                format!("extracted {subject} {to}: {location} ({places})")
            }
            RefactoringKind::Extract => format!("inlined {subject} {from}: {location} ({places})"),
        })
    }
}

impl Findings {
    /// Whether nothing but a build can stand in the commit's way.
    pub fn is_settled(&self) -> bool {
        self.residue.iter().all(|residue| residue.needs_build)
    }

    pub fn extend(&mut self, more: Self) {
        self.moves.extend(more.moves);
        self.refactorings.extend(more.refactorings);
        self.forced_edits.extend(more.forced_edits);
        self.notes.extend(more.notes);
        self.residue.extend(more.residue);
    }

    /// "2 moves, 1 rename, 5 forced edits".
    pub fn tally(&self) -> String {
        let count = |kind: RefactoringKind| {
            text::count(self.refactorings.iter().filter(|found| found.kind == kind).count(), kind.noun())
        };
        let counts =
            [text::count(self.moves.len(), "move")].into_iter().chain(self.kinds().beyond_moves().map(count));
        counts.chain([text::count(self.forced_edits.len(), "forced edit")]).collect::<Vec<_>>().join(", ")
    }

    /// What a commit must claim in order to have these.
    pub fn kinds(&self) -> Kinds {
        self.refactorings.iter().map(|found| found.kind).collect()
    }

    /// One for each refactoring, and then for each move.
    pub fn lines(&self) -> Vec<String> {
        self.refactorings.iter().map(Refactoring::line).chain(self.moves.iter().map(Move::line)).collect()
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
            cause: Cause::Other,
            missed_by: None,
        }
    }

    /// Inert plain text: the place and the reason, then the offending line.
    pub fn lines(&self) -> Vec<String> {
        let side = self.side.mark();
        let place =
            if self.location.path.is_empty() { String::new() } else { format!("{}{side}: ", self.location) };
        let quoted = (!self.text.is_empty()).then(|| format!("    {}", text::line(&self.text)));
        [text::line(format!("{place}{}", self.reason))].into_iter().chain(quoted).collect()
    }
}

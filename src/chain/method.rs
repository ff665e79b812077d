//! How mechanical commits are proved.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Script,
    Builtin,
    /// A commit's script if it has one, and otherwise the built-in prover.
    Either,
    Both,
    /// The script in the commit's message.
    ScriptedDiff,
    /// For a merge, git's own merge of its parents.
    Merge,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Builtin => "builtin",
            Self::Either => "either",
            Self::Both => "both",
            Self::ScriptedDiff => "scripted-diff",
            Self::Merge => "merge",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Script, Self::Builtin, Self::Either, Self::Both]
            .into_iter()
            .find(|method| method.name() == name)
    }
}

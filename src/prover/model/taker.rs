//! Who takes the exports of a file, other than code of the tree.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taker {
    /// Users outside the repository, if it has any.
    Anyone,
    /// Those who install its package, whose main entry it is.
    Installers,
    /// A router, a host or another tool.
    Tool,
}

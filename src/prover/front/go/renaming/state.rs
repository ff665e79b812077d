//! One side of a rename as Go sees it, with what has been worked out so far.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sinks::{Leak, Reached, Sink};
use super::standard::is_standard;
use crate::prover::front::go::grammar::GRAMMAR;
use crate::prover::front::go::names::Names;
use crate::prover::front::go::native::Native;
use crate::prover::front::go::recovery::masked;
use crate::prover::front::syntax::Syntax;
use crate::prover::front::trees::{Bookmark, Sources, Trees};
use crate::prover::paths;
use crate::prover::project::go::{Package, is_own};
use crate::prover::resolve::Spellers;

/// Each other file adds the methods for one question.
pub struct GoRenaming<'r> {
    pub names: &'r Names<'r>,
    pub spellers: &'r Spellers<'r>,
    pub trees: Trees<'r>,
    pub native: Native,
    package_names: OnceCell<FxHashSet<String>>,
    pub aliases: RefCell<FxHashMap<String, Rc<[Bookmark]>>>,
    pub heirs: RefCell<FxHashMap<Bookmark, Vec<Bookmark>>>,
    pub leaks: OnceCell<Vec<Leak>>,
    pub loose_verbs: OnceCell<Vec<Sink>>,
    pub lists_methods: OnceCell<bool>,
    pub reached: RefCell<FxHashMap<(Sink, Sink), Rc<Reached>>>,
}

fn parse(source: &[u8]) -> Result<Syntax<'static>, String> {
    let syntax = GRAMMAR.parse_copy(source)?;
    if syntax.root().has_error() { GRAMMAR.parse_copy(&masked(source, syntax.root())?.0) } else { Ok(syntax) }
}

impl<'r> GoRenaming<'r> {
    pub fn new(names: &'r Names<'r>, spellers: &'r Spellers<'r>) -> Self {
        let (native, package_names, aliases, heirs, leaks, loose_verbs, lists_methods, reached) =
            Default::default();
        let trees = Trees::new(spellers.side, Sources { ending: ".go", parse, is_own });
        Self {
            names,
            spellers,
            trees,
            native,
            package_names,
            aliases,
            heirs,
            leaks,
            loose_verbs,
            lists_methods,
            reached,
        }
    }

    /// Whether an import that no manifest explains ends as one of the tree's packages is called.
    pub fn may_be_own(&self, source: &str) -> bool {
        let list = || {
            let summaries =
                self.trees.texts().iter().filter_map(|(path, _)| self.spellers.side.summary(path));
            summaries.map(|file| file.package.clone()).collect()
        };
        self.package_names.get_or_init(list).contains(paths::name(source))
    }

    pub fn is_third_party(&self, importer: &str, source: &str) -> bool {
        let package = self.names.packages.project.locate(paths::folder(importer), source);
        !is_standard(source)
            && !matches!(package, Package::Folder(folder, _) if is_own(&format!("{folder}/")))
    }
}

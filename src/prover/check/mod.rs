//! Steps 4 and 5: accounts for every change, or returns the residue.
//!
//! This is the trusted core. Only [`run`] makes a judgement that can be pure, and it does so only
//! when no check found residue.

mod build_lists;
mod bystanders;
mod correspondence;
mod declarations;
mod files;
mod import_rules;
mod imports;
mod items;
mod loading;
mod meanings;
mod names;
mod order;
mod reflection;
mod registries;
mod repath;
mod scope;
mod search;
mod selection;
mod summary;
mod suspects;
mod tokens;
mod trace;
mod words;

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Changes;
use super::findings::{Findings, Location, Residue, Side};
use super::language::{Changed, Language, Resolver, Scope};
use super::pairing::Pairing;
use super::paths::TreePath;
use super::snapshot::{File, ImportRef, ItemRef, Snapshot};
pub(super) use correspondence::Correspondence;

#[derive(Clone, Debug)]
pub struct Judgement(Findings);

impl Judgement {
    /// For a commit that is no candidate at all.
    pub(super) fn refused(reason: &str, undecided: bool) -> Self {
        let residue = vec![Spot::file(Side::After, "").residue(reason, undecided)];
        Self(Findings { residue, ..Findings::default() })
    }

    pub fn is_pure(&self) -> bool {
        self.0.residue.is_empty()
    }

    pub fn findings(&self) -> &Findings {
        &self.0
    }
}

/// What the untrusted steps say happened.
pub(super) struct Claim<'a> {
    pub changes: &'a Changes,
    pub pairing: &'a Pairing,
    pub before: Changed<'a>,
    pub after: Changed<'a>,
    pub notes: Vec<String>,
}

/// What the residue is in, before and after. Whatever is not here was accounted for.
#[derive(Default)]
pub(super) struct Leftovers {
    pub files: Vec<[Option<TreePath>; 2]>,
    pub items: Vec<[Option<ItemRef>; 2]>,
    pub imports: [Vec<ImportRef>; 2],
    /// An import that some code used, and the file where that code now does without it.
    pub stranded: Vec<(ImportRef, Rc<File>)>,
    /// A definition as it was, and a file whose code has lost its way to it.
    pub parted: Vec<(ItemRef, Rc<File>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// Stops short of the rest of the tree once the commit has failed.
    Verdict,
    /// Finds all the residue, for a reader who will skip everything else.
    Everything,
}

pub(super) fn run(claim: Claim, effort: Effort, threads: usize) -> (Judgement, Leftovers) {
    if claim.changes.before.is_empty() && claim.changes.after.is_empty() {
        return (
            Judgement::refused("the commit changes nothing, so there is no move to prove", false),
            Leftovers::default(),
        );
    }
    let map = Correspondence::new(&claim);
    let scope = Rc::new(scope::of(&claim, &map));
    let checker = Checker {
        changes: claim.changes,
        map,
        before: World::new(Side::Before, &claim.before, &scope),
        after: World::new(Side::After, &claim.after, &scope),
        comparing: RefCell::default(),
        asked_members: RefCell::default(),
        leftovers: RefCell::default(),
        findings: RefCell::new(Findings { notes: claim.notes, ..Findings::default() }),
    };
    checker.widen_scope();
    checker.check_files();
    checker.check_faults();
    let uses = checker.check_items();
    let carried = checker.check_imports(&uses);
    checker.check_member_order();

    if effort == Effort::Everything || checker.is_clean() {
        checker.check_bystanders(threads);
    }
    if effort == Effort::Everything || checker.is_clean() {
        checker.check_loading(&carried);
    }
    checker.list_moves();

    let mut findings = checker.findings.into_inner();
    findings.residue.sort();
    findings.residue.dedup();
    findings.notes.sort();
    findings.notes.dedup();
    (Judgement(findings), checker.leftovers.into_inner())
}

struct Checker<'a> {
    changes: &'a Changes,
    map: Correspondence<'a>,
    before: World<'a>,
    after: World<'a>,
    findings: RefCell<Findings>,
    leftovers: RefCell<Leftovers>,
    /// The copies whose comparison is under way.
    comparing: RefCell<FxHashSet<ItemRef>>,
    asked_members: RefCell<FxHashMap<TreePath, Rc<[String]>>>,
}

impl Checker<'_> {
    fn is_clean(&self) -> bool {
        self.findings.borrow().residue.is_empty()
    }

    fn refuse(&self, spot: Spot, reason: impl AsRef<str>) {
        self.findings.borrow_mut().residue.push(spot.residue(reason.as_ref(), false));
    }

    /// Refuses a change that a diff of its place makes plain.
    fn refuse_edit(&self, spot: Spot, reason: impl AsRef<str>) {
        let residue = Residue { is_plain_in_a_diff: true, ..spot.residue(reason.as_ref(), false) };
        self.findings.borrow_mut().residue.push(residue);
    }

    fn leaves_residue(&self, check: impl FnOnce()) -> bool {
        let count = || self.findings.borrow().residue.len();
        let earlier = count();
        check();
        count() > earlier
    }

    fn doubt(&self, spot: Spot, reason: impl AsRef<str>) {
        self.findings.borrow_mut().residue.push(spot.residue(reason.as_ref(), true));
    }

    fn note(&self, note: String) {
        self.findings.borrow_mut().notes.push(note);
    }

    fn count_forced_edit(&self) {
        self.findings.borrow_mut().forced_edits += 1;
    }
}

/// One side of the commit, with its resolvers.
struct World<'a> {
    which: Side,
    side: &'a Snapshot<'a>,
    /// The changed source files.
    files: &'a [Rc<File>],
    scope: Rc<Scope>,
    resolvers: RefCell<FxHashMap<&'static str, Rc<dyn Resolver + 'a>>>,
    loads: RefCell<FxHashMap<TreePath, trace::Edges>>,
    called_needs: RefCell<FxHashMap<TreePath, trace::CalledNeeds>>,
}

impl<'a> World<'a> {
    fn new(which: Side, changed: &Changed<'a>, scope: &Rc<Scope>) -> Self {
        let (resolvers, loads, called_needs) = Default::default();
        Self {
            which,
            side: changed.side,
            files: changed.files,
            scope: Rc::clone(scope),
            resolvers,
            loads,
            called_needs,
        }
    }

    fn resolver(&self, language: &dyn Language) -> Rc<dyn Resolver + 'a> {
        let create = || language.resolver(self.side, Rc::clone(&self.scope)).into();
        Rc::clone(self.resolvers.borrow_mut().entry(language.family()).or_insert_with(create))
    }

    fn items(&self) -> impl Iterator<Item = ItemRef> {
        self.files.iter().flat_map(File::all_items)
    }

    fn conditions(&self, item: &ItemRef) -> Vec<String> {
        let mut conditions =
            [item.conditions.clone(), self.resolver(item.file.language).conditions(item)].concat();
        conditions.sort();
        conditions.dedup();
        conditions
    }

    fn at(&self, file: &File, offset: usize) -> Spot {
        Spot::line(self.which, &file.path, file.line_of(offset), file.line_text(offset))
    }

    fn at_item(&self, item: &ItemRef) -> Spot {
        self.at(&item.file, item.span.start)
    }
}

/// Where a piece of residue is.
struct Spot {
    side: Side,
    location: Location,
    text: String,
}

impl Spot {
    fn file(side: Side, path: &str) -> Self {
        Self { side, location: Location { path: path.to_owned(), line: None }, text: String::new() }
    }

    fn line(side: Side, path: &str, line: usize, text: &[u8]) -> Self {
        Self { side, location: Location { path: path.to_owned(), line: Some(line) }, text: excerpt(text) }
    }

    fn residue(self, reason: &str, undecided: bool) -> Residue {
        let reason = if undecided { format!("cannot be decided: {reason}") } else { reason.to_owned() };
        Residue {
            location: self.location,
            side: self.side,
            text: self.text,
            reason,
            undecided,
            is_plain_in_a_diff: false,
        }
    }
}

/// The start of `text`, for a message.
fn excerpt(text: &[u8]) -> String {
    const MOST_CHARACTERS: usize = 160;
    let mut characters = text.trim_ascii().lines().next().unwrap_or_default().chars();
    let shown: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    if characters.next().is_some() { shown + "…" } else { shown }
}

//! Each occurrence of a name that changes, and of an old or a new name that does not.

use std::cell::LazyCell;

use bstr::ByteSlice;

use super::parallel::Parallel;
use super::references::{Meanings, Resolved, resolved_at};
use super::state::{Both, Change, Renamed, Renamer, SIDES, change_at, on};
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{ImportRef, ItemRef, Kind, Mention, Origin};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Declaration, Likelihood, Occurrence, Sort, Standing};
use crate::prover::tree::searchable;
use crate::prover::words::has_word;

/// One occurrence on both sides, with what resolving made of it.
struct Site<'s> {
    sides: &'s Both<Occurrence>,
    change: Change,
    resolved: Both<Resolved>,
}

impl Site<'_> {
    /// Whether it may be a use that no reference settles.
    fn is_open(&self, side: Side) -> bool {
        let at = on(side, self.sides);
        let is_a_key = at.uses().any(|(used, _)| matches!(used.mention, Mention::Key(_)));
        match on(side, &self.resolved) {
            Resolved::Member => true,
            // A shorthand is a member beside whatever else it is.
            Resolved::Bound => at.is_a_shorthand(),
            Resolved::Outside => false,
            Resolved::Free if at.standing == Standing::Import => true,
            Resolved::Free => {
                at.standing == Standing::Code && (at.local.is_none() || at.is_member || is_a_key)
            }
        }
    }
}

impl Renamer<'_, '_> {
    /// For a file that spells an old or a new name, and that no rename touches.
    pub fn check_bystander(&self, path: &TreePath) {
        for side in SIDES {
            self.world(side).side.adopt_script(path);
        }
        match self.both_sides_of(path).map(Parallel::new) {
            Ok(parallel) => parallel.iter().for_each(|parallel| self.check_file(parallel)),
            Err(why) => {
                let text = self.checker.before.side.bytes(path);
                let text = text.as_deref().map(searchable);
                let is_spelled = |word: &String| text.as_ref().is_none_or(|text| has_word(text, word));
                let concerned =
                    self.renamed.iter().filter(|own| own.reaches(path) && own.change.iter().any(is_spelled));
                for renamed in concerned {
                    let reason = format!("it may use {}, but {why}", renamed.describe(Side::Before));
                    self.doubt(&renamed.change, Spot::file(Side::After, path), reason);
                }
            }
        }
    }

    pub fn check_file(&self, parallel: &Parallel) {
        let is_judged = self.judges_every_name(&parallel.files[0]);
        let meanings = if is_judged { Both::default() } else { self.check_references(parallel) };
        let imports = self.check_imports(parallel);
        self.check_uses_of_removals(parallel, &meanings[0]);
        let is_wanted = |name: &[u8]| {
            let name = name.to_str_lossy();
            self.concerns(&name) || name.split('$').any(|part| self.concerns(part))
        };
        let stays = |[at, _]: &&Both<Occurrence>| !self.is_passed_over(at);
        for sides in parallel.occurrences(is_wanted).iter().filter(stays) {
            let resolved =
                SIDES.map(|side| resolve(on(side, sides), on(side, &meanings), &sides[0], &imports));
            let site = Site { sides, change: change_at(sides), resolved };
            if site.change[0] != site.change[1] {
                self.check_change(&site);
            }
            SIDES.into_iter().for_each(|side| self.check_namesake(side, &site));
        }
    }

    /// For an item whose references are not where they were.
    pub fn refuse_item(&self, parallel: &Parallel, [before, after]: &Both<ItemRef>) {
        let inside = parallel
            .occurrences(|_| false)
            .into_iter()
            .filter(|[old, _]| before.span.contains(&old.span.start));
        inside.for_each(|sides| self.spoil(&change_at(&sides)));
        let reason = format!("after the renames, a name in {} means something else", after.describe());
        self.checker.refuse(self.checker.after.at_item(after), reason);
    }

    /// A name that differs must be a declaration that is renamed, or a use of one.
    fn check_change(&self, site: &Site) {
        let ([old, new], [from, to]) = (site.sides, &site.change);
        let refuse = |why: &str| {
            self.refuse(&site.change, self.at(Side::After, new), format!("`{from}` became `{to}`{why}"));
        };
        let Some(language) = self.language(&old.file).filter(|_| self.making(&site.change).next().is_some())
        else {
            return refuse(", and nothing of that name was renamed");
        };
        let is_bound = site.resolved == [Resolved::Bound; 2];
        if old.standing != new.standing {
            return refuse(", which is read in another way");
        }
        if old.standing == Standing::Comment {
            if let Some(reader) = self.reader_of(Side::After, new).filter(|_| !is_bound) {
                refuse(&format!(" in a comment that {reader} reads"));
            }
            return;
        }
        if let Some(tie) = SIDES.into_iter().find_map(|side| on(side, language).tie_at(on(side, site.sides)))
        {
            return refuse(&format!(", and here the name {tie}"));
        }
        if old.is_leaf && (old.local.is_some() || old.is_in_a_reference || old.is_member) {
            return refuse(", and here the name is also kept as text");
        }
        let is_here = |own: &Renamed| {
            let at = &own.sides[0].at;
            own.sort() != Sort::Local && at.span == old.span && at.file.path == old.file.path
        };
        let is_declared = self.making(&site.change).any(|(_, own)| is_here(own));
        // A shorthand that declares a variable also asks for a member.
        let is_a_member = |(_, own): (usize, &Renamed)| is_here(own) && own.sort() == Sort::Member;
        let is_also_a_key = old.is_a_shorthand() && !self.making(&site.change).any(is_a_member);
        match old.standing {
            _ if is_declared && !is_also_a_key => {}
            Standing::Unparsed => refuse(" in text that has a parse error"),
            _ if SIDES.into_iter().any(|side| site.is_open(side)) && old.standing != Standing::Import => {
                self.check_open_use(site)
            }
            _ if old.local.is_some() => {}
            // A guard is spelled more than once.
            Standing::Import if self.making(&site.change).any(|(_, own)| is_a_guard_of(own, old)) => {}
            Standing::Import if self.judges_every_name(&old.file) && !is_bound => self.check_open_use(site),
            _ if is_bound => self.count_use(site),
            Standing::String => refuse(" in a string"),
            _ => refuse(", which is no use of what was renamed"),
        }
    }

    fn count_use(&self, site: &Site) {
        let path = &site.sides[0].file.path;
        let shared = self.making(&site.change).filter(|(_, own)| own.sort() != Sort::Local);
        let nearest = shared.min_by_key(|(_, own)| own.sides[0].at.file.path != *path);
        nearest.into_iter().for_each(|(_, own)| own.uses.set(own.uses.get() + 1));
    }

    /// A use that changed, and that no reference settles.
    fn check_open_use(&self, site: &Site) {
        let ([old, new], [from, to]) = (site.sides, &site.change);
        let Some([was, is]) = self.language(&old.file) else { return };
        let is_a_bare_name = |at: &Occurrence| {
            at.is_in_a_reference
                && at.uses().all(|(used, place)| place == 0 && !is_settled_by_a_type(used.mention))
                && !is_in_its_own_place(at)
        };
        let candidates = self.making(&site.change).filter(|(_, own)| {
            own.family() == old.file.profile.family && own.reaches(&old.file.path) && !is_a_bare_name(old)
        });
        let mut best = (Likelihood::Never, 0);
        for (index, own) in candidates {
            let likelihood = was.may_mean(old, &own.sides[0]).min(is.may_mean(new, &own.sides[1]));
            if likelihood > best.0 {
                best = (likelihood, index);
            }
            if likelihood == Likelihood::Surely {
                break;
            }
        }
        match best {
            (Likelihood::Never, _) => {
                let reason = format!("`{from}` became `{to}`, which is no use of what was renamed");
                return self.refuse(&site.change, self.at(Side::After, new), reason);
            }
            (Likelihood::Perhaps, index) => self.unsettled.borrow_mut().push((site.sides.clone(), index)),
            (Likelihood::Surely, _) => {}
        }
        self.renamed.get(best.1).into_iter().for_each(|own| own.uses.set(own.uses.get() + 1));
    }

    /// A use whose receiver is unknown may change only if every member of its name does, to one that no rival has.
    pub fn check_unsettled_uses(&self) {
        for ([old, new], index) in self.unsettled.take() {
            let Some((renamed, [was, is])) = self.renamed.get(index).zip(self.language(&old.file)) else {
                continue;
            };
            let [from, to] = &renamed.change;
            let stray_on = |side| Some((side, on(side, &self.strays).borrow().get(&renamed.change)?.clone()));
            // Where types choose the member, a namesake matters only if one value can have both.
            let is_apart =
                || is.is_checked_by_a_build(&renamed.sides[1]) && !is.may_capture(&new, &renamed.sides[1]);
            let stray = stray_on(Side::After).filter(|_| !is_apart()).or_else(|| stray_on(Side::Before));
            let why = match &stray {
                _ if renamed.sort() != Sort::Member => "nothing says that it is that one".to_owned(),
                Some((Side::Before, place)) => format!("it may be another `{from}`, like the one at {place}"),
                Some((Side::After, place)) => format!("`{to}` was already in use, at {place}"),
                None if was.may_be_foreign(&old) => {
                    format!("something outside the repository may have a `{from}`")
                }
                None => continue,
            };
            let reason = format!("this follows the rename of {}, but {why}", renamed.describe(Side::Before));
            let is_fresh = stray.is_some() && stray_on(Side::After).is_none() && !is.may_be_foreign(&new);
            self.spoil(&renamed.change);
            self.doubt_use(renamed, self.at(Side::After, &new), reason, is_fresh);
        }
    }

    fn doubt_use(&self, renamed: &Renamed, spot: Spot, reason: String, may_be_built: bool) {
        let is_checked = |side: Side| {
            let language = self.language(&renamed.sides[0].at.file);
            language
                .is_some_and(|language| on(side, language).is_checked_by_a_build(on(side, &renamed.sides)))
        };
        match may_be_built && SIDES.into_iter().all(is_checked) {
            true => self.checker.doubt_until_built(spot, reason),
            false => self.checker.doubt(spot, reason),
        }
    }

    /// An occurrence that has a renamed declaration's name on one side, and does not change as that does, must
    /// have nothing to do with it.
    fn check_namesake(&self, side: Side, site: &Site) {
        let (at, word) = (on(side, site.sides), on(side, &site.change));
        let is_text = matches!(at.standing, Standing::String | Standing::Comment | Standing::Unparsed);
        let parts = word.split('$').filter(|part| is_text && part != word);
        let namesakes = [&**word].into_iter().chain(parts).flat_map(|word| self.named(side, word));
        let declared = LazyCell::new(|| self.declaration_at(side, at));
        for renamed in
            namesakes.filter(|own| own.change != site.change && own.family() == at.file.profile.family)
        {
            let is_in_reach = renamed.reaches(&site.sides[0].file.path);
            match at.standing {
                Standing::String | Standing::Comment if at.local.is_none() && !site.is_open(side) => {
                    if *on(side, &site.resolved) != Resolved::Bound || at.standing == Standing::Comment {
                        self.check_spelling_in_code(side, at, renamed);
                    }
                }
                _ if !is_in_reach => {}
                Standing::Unparsed => {
                    let reason = format!("this text mentions `{word}`, and it has a parse error");
                    self.doubt(&renamed.change, self.at(side, at), reason);
                }
                _ => match &*declared {
                    Some(other) => {
                        self.check_other_declaration(side, other, renamed);
                        if at.is_a_shorthand() && other.sort != Sort::Member {
                            self.check_other_use(side, site, renamed);
                        }
                    }
                    None if site.is_open(side) => self.check_other_use(side, site, renamed),
                    None if *on(side, &site.resolved) == Resolved::Outside => {
                        self.record_stray(side, at, renamed)
                    }
                    None => {}
                },
            }
        }
    }

    fn declaration_at(&self, side: Side, at: &Occurrence) -> Option<Declaration> {
        let local = at.local.map(|id| &at.file.symbols[id]);
        let local = local.filter(|symbol| symbol.origin == Origin::Local(at.span.start) && !at.is_member);
        let declaration = |kind| Declaration { at: at.clone(), sort: Sort::Local, kind };
        local.map(|symbol| declaration(symbol.kind)).or_else(|| self.declared_at(side, at))
    }

    fn record_stray(&self, side: Side, at: &Occurrence, renamed: &Renamed) {
        let mut strays = on(side, &self.strays).borrow_mut();
        strays.entry(renamed.change.clone()).or_insert_with(|| self.at(side, at).location);
    }

    fn check_other_declaration(&self, side: Side, other: &Declaration, renamed: &Renamed) {
        let Some(language) = self.language(&other.at.file) else { return };
        if other.sort == Sort::Member {
            self.record_stray(side, &other.at, renamed);
        }
        if (other.sort == Sort::Local) == (renamed.sort() == Sort::Local)
            && on(side, language).may_share(other, on(side, &renamed.sides))
        {
            let fate = renamed.fate();
            let reason = match side {
                Side::Before => format!("{fate}, and this {}, which may go with it, was not", other.kind),
                Side::After => {
                    format!("{fate}, which is the name of this {}", other.kind)
                }
            };
            self.refuse(&renamed.change, self.at(side, &other.at), reason);
        }
    }

    fn check_other_use(&self, side: Side, site: &Site, renamed: &Renamed) {
        let (at, declaration) = (on(side, site.sides), on(side, &renamed.sides));
        let Some(language) = self.language(&at.file).map(|language| on(side, language)) else { return };
        let (fate, [_, to], spot) = (renamed.fate(), &renamed.change, self.at(Side::After, &site.sides[1]));
        let likelihood = language.may_mean(at, declaration);
        if likelihood > Likelihood::Never || at.is_member || *on(side, &site.resolved) == Resolved::Member {
            self.record_stray(side, at, renamed);
        }
        let is_left = site.change[0] == site.change[1];
        match (side, likelihood) {
            (_, Likelihood::Never) => {}
            (Side::Before, Likelihood::Surely) => self.as_a_missed_use(&renamed.change, || {
                self.checker.refuse(spot, format!("{fate}, and this use was missed"));
            }),
            (Side::Before, Likelihood::Perhaps) => self.as_a_missed_use(&renamed.change, || {
                let reason = format!("{fate}, and this may be a use that was missed");
                self.doubt_use(renamed, spot, reason, is_left);
            }),
            (Side::After, Likelihood::Perhaps) if is_left && !language.may_capture(at, declaration) => {}
            (Side::After, _) => {
                let reason = format!(
                    "this `{to}` may now mean the {} that was `{}`",
                    declaration.kind, renamed.change[0]
                );
                self.doubt(&renamed.change, spot, reason);
            }
        }
    }
}

/// A word of an import is bound if its statement has imports that resolve. `earlier` is its side before.
fn resolve(at: &Occurrence, meanings: &Meanings, earlier: &Occurrence, settled: &[ImportRef]) -> Resolved {
    match at.standing {
        Standing::Import if settled.iter().any(|import| import.span.contains(&earlier.span.start)) => {
            Resolved::Bound
        }
        _ => resolved_at(at, meanings),
    }
}

/// A key is a member of its literal's type, and the constant in a pattern may be one of what is matched.
fn is_settled_by_a_type(mention: Mention) -> bool {
    matches!(mention, Mention::Key(_) | Mention::Pattern)
}

/// Whether it is how code names the place that it is in, which only its language can tell from another.
fn is_in_its_own_place(at: &Occurrence) -> bool {
    let mut references = at.item().into_iter().flat_map(|item| &item.references);
    references.any(|used| used.mention == Mention::OwnPlace && used.offset == at.span.start)
}

fn is_a_guard_of(renamed: &Renamed, at: &Occurrence) -> bool {
    let Declaration { at: own, sort, kind } = &renamed.sides[0];
    (*sort, *kind) == (Sort::Alias, Kind::Macro) && own.file.path == at.file.path
}

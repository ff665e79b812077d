//! Which uses and other declarations go with a member.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::sketch::{Access, Call, Make, Member, Value};
use super::tree::{ClassRef, Objects, place};
use super::types::Type;
use crate::prover::model::{File, Resolution, Tie};
use crate::prover::paths;
use crate::prover::resolve::{Likelihood, Occurrence};
use crate::prover::words::{has_word, is_among, is_listed, joints, parts_of, words};

/// What holds of a value that may be any of several things.
pub fn agreed(each: impl IntoIterator<Item = Likelihood>) -> Likelihood {
    each.into_iter().all_equal_value().unwrap_or(Likelihood::Perhaps)
}

/// A wrapper often has the names of what it wraps: `self.size = raw.size`.
fn is_forwarded(usage: &Occurrence) -> bool {
    let (word, line) = (usage.word(), usage.line());
    ["self", "this"].iter().any(|own| line.contains_str(format!("{own}.{word} = ")))
        && line.find_iter(&format!(".{word}")).nth(1).is_some()
}

impl Objects<'_> {
    pub fn with_access<T>(&self, usage: &Occurrence, ask: impl FnOnce(&Access) -> T) -> Option<T> {
        self.sketch(&usage.file).accesses.get(&usage.span.start).map(ask)
    }

    /// Whether a value that is asked for `word` gives the member of `class`, or one that goes with it.
    pub fn gives(&self, receiver: &Type, word: &str, class: &ClassRef) -> Likelihood {
        let own = match receiver {
            Type::Class(own) | Type::Instance(own) => own,
            other if other.is_unknown() || *other == Type::AnyClass => return Likelihood::Perhaps,
            // It must be more than it seems, to have such a member.
            Type::Scalar | Type::Collection(_) if !is_among(self.dialect.standard_members, word) => {
                return Likelihood::Perhaps;
            }
            Type::Foreign if self.may_pass_for_foreign(class) => return Likelihood::Perhaps,
            _ => return Likelihood::Never,
        };
        let lineage = self.lineage(own);
        let is_kin = || self.kin(class).classes.contains(own);
        let has_its_own = lineage.declares(word);
        let is_structural = own.make == Make::Interface || class.make == Make::Interface;
        if lineage.classes.contains(class) || (has_its_own && is_kin()) {
            Likelihood::Surely
        } else if has_its_own && !is_structural && !lineage.is_open {
            Likelihood::Never
        } else {
            Likelihood::Perhaps
        }
    }

    pub fn means_member(&self, usage: &Occurrence, class: &ClassRef) -> Option<Likelihood> {
        self.with_access(usage, |access| {
            agreed(
                self.types(&usage.file, &access.receiver)
                    .iter()
                    .map(|it| self.gives(it, &access.word, class)),
            )
        })
    }

    /// A use that the member's objects could not have answered is no use of them.
    pub fn may_capture_member(&self, usage: &Occurrence, class: &ClassRef) -> bool {
        self.with_access(usage, |access| access.is_written || !access.is_required).unwrap_or(true)
            || self.kin(class).declares_one_of(self.dialect.catch_alls)
    }

    /// Whether an object of one may be used as an object of the other. A test's may stand in for any.
    pub fn go_together(&self, one: &ClassRef, other: &ClassRef) -> bool {
        let is_for_tests = |class: &ClassRef| (self.dialect.is_for_tests)(&class.file.path);
        // An import that does not resolve may still lead into the tree.
        let may_extend = |heir: &ClassRef, base: &ClassRef| {
            let lineage = self.lineage(heir);
            heir.make == Make::Interface
                || lineage.is_open
                || lineage.outside.iter().any(|it| it.rsplit('.').next() == Some(&base.word))
        };
        let are_twins = one.word == other.word
            && one.file.path != other.file.path
            && (paths::folder(&one.file.path), paths::stem(&one.file.path))
                == (paths::folder(&other.file.path), paths::stem(&other.file.path));
        are_twins
            || is_for_tests(one) != is_for_tests(other)
            || may_extend(one, other)
            || may_extend(other, one)
            || self.kin(one).classes.contains(other)
            || self.passed_as(one).contains(other)
            || self.passed_as(other).contains(one)
    }

    /// The classes that parameters are declared as, in each function that a call passes an object of `one` to.
    fn passed_as(&self, one: &ClassRef) -> Rc<Vec<ClassRef>> {
        let is_one = |it: &Type| match it {
            Type::Collection(held) => held.contains(&Type::Instance(one.clone())),
            it => *it == Type::Instance(one.clone()),
        };
        let expected_by = |callee: Type| {
            let (file, span) = match &callee {
                Type::Function(own) => (&own.file, &own.span),
                Type::Class(own) => (&own.file, &own.span),
                _ => return Vec::new(),
            };
            let sketch = self.sketch(file);
            let values = sketch.variables.iter().filter(|(at, _)| span.contains(*at)).flat_map(|(_, it)| it);
            let declared = values.filter(|it| it.is_declared()).flat_map(|it| self.types(file, it));
            declared
                .filter_map(|it| if let Type::Instance(class) = it { Some(class) } else { None })
                .collect()
        };
        self.known.passed_as.get(&one.file, one.span.start, || {
            let mut found = Vec::new();
            for file in &self.holders(&one.file, one.span.start).files {
                for call in &self.sketch(file).calls {
                    if call.arguments.iter().any(|(_, value)| self.types(file, value).iter().any(is_one)) {
                        found.extend(self.types(file, &call.callee).into_iter().flat_map(expected_by));
                    }
                }
            }
            found
        })
    }

    /// Where code outside the class takes a method that uses `word`, in a way that may give it another receiver.
    /// `is_detached` is given the text after the method's name.
    pub fn borrowed(
        &self,
        class: &ClassRef,
        word: &str,
        is_detached: impl Fn(&Type, &[u8]) -> bool,
    ) -> Option<Tie> {
        let kin = self.kin(class).classes;
        let uses_it = |owner: &ClassRef, method: &Member| {
            let Value::Function(start) = method.value else { return false };
            method.word != word
                && !method.decorators.iter().any(|it| is_among("classmethod staticmethod", it.word()))
                && self
                    .function(&owner.file, start)
                    .is_some_and(|it| has_word(it.file.text(it.span.clone()), word))
        };
        let taken = |owner: &ClassRef, method: &Member| {
            self.spelling(&method.word).iter().find_map(|file| {
                let takes_it = |(at, access): &(&usize, &Access)| {
                    let rest = file.text_from(**at + access.word.len());
                    let may_be_its =
                        |receiver: &Type| match (self.gives(receiver, &access.word, owner), receiver) {
                            (Likelihood::Surely, _) => true,
                            (Likelihood::Never, _) | (_, Type::Class(_)) => false,
                            _ => self
                                .reach(&class.file, class.span.start)
                                .iter()
                                .any(|(own, span)| own.path == file.path && span.contains(*at)),
                        };
                    access.word == method.word
                        && !kin.iter().any(|it| it.file.path == file.path && it.span.contains(*at))
                        && self
                            .types(file, &access.receiver)
                            .iter()
                            .any(|it| is_detached(it, rest) && may_be_its(it))
                };
                let sketch = self.sketch(file);
                let (at, _) = sketch.accesses.iter().find(takes_it)?;
                Some(Tie::Captured(format!("whatever borrows `{}` at {}", method.word, place(file, *at))))
            })
        };
        kin.iter().find_map(|owner| {
            owner.members.iter().filter(|it| uses_it(owner, it)).find_map(|it| taken(owner, it))
        })
    }

    /// Whether an object of no kin to the class may have a field called `word`.
    pub fn may_have_a_namesake(&self, class: &ClassRef, word: &str) -> bool {
        let kin = self.kin(class).classes;
        let has_one = |file: &Rc<File>| {
            let (sketch, is_it) =
                (self.sketch(file), |at: usize| words(file.text_from(at)).next() == Some(word.as_bytes()));
            let is_a_rival =
                |other: &ClassRef| !kin.contains(other) && other.members.iter().any(|it| it.word == word);
            let is_set_on_another = |access: &Access| {
                let is_of_its_kin = |it: &Type| matches!(it, Type::Instance(own) if kin.contains(own));
                access.word == word
                    && access.is_written
                    && !self.types(file, &access.receiver).iter().all(is_of_its_kin)
            };
            let makes_its_kin = |it: &Type| matches!(it, Type::Class(own) if kin.contains(own));
            let is_given_it = |call: &Call| {
                call.arguments.iter().any(|(name, _)| name.is_some_and(is_it))
                    && !self.types(file, &call.callee).iter().all(makes_its_kin)
            };
            self.classes_in(file).iter().any(is_a_rival)
                || sketch.accesses.values().any(is_set_on_another)
                || sketch.calls.iter().any(is_given_it)
        };
        self.is_common(word)
            || is_listed(self.dialect.library_members, word)
            || self.is_anywhere(&format!("--{}", parts_of(word).join("-")))
            || self.spelling(word).iter().any(has_one)
    }

    /// Whether outside code is likely to have a member of this name: one word is anyone's.
    pub fn is_common(&self, word: &str) -> bool {
        let is_plain = !word.starts_with('_') && joints(word).next().is_none();
        is_among(self.dialect.standard_members, word) || (is_plain && self.has_dependencies())
    }

    pub fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        let is_foreign = |access: &Access| {
            self.is_common(&access.word)
                || (!access.word.starts_with('_') && self.has_dependencies())
                // A parser of options makes a member of each.
                || is_listed(self.dialect.library_members, &access.word)
                || self.is_anywhere(&format!("--{}", parts_of(&access.word).join("-")))
                || is_forwarded(usage)
                || self.types(&usage.file, &access.receiver).iter().any(Type::is_outside)
        };
        self.with_access(usage, is_foreign).unwrap_or(true)
    }

    fn has_dependencies(&self) -> bool {
        *self.known.has_dependencies.get_or_init(|| {
            self.sources().iter().any(|(path, _)| {
                let summary = self.spellers.side.summary(path).unwrap_or_default();
                let is_plain =
                    |source: &str| is_among(self.dialect.plain_modules, source.trim_start_matches("node:"));
                let loads = summary.loads.iter().filter(|load| !is_plain(&load.source));
                let mut found = loads.flat_map(|load| self.resolver.load(path, load));
                found.any(|it| matches!(it.target, Resolution::Dependency(_) | Resolution::Unknown(_)))
            })
        })
    }
}

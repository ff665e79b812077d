//! The part of a walk that meets code outside the repository, or a method that may be such code.

use super::{WHOLE, Walk};
use crate::prover::check::startup::footprint::Contact;
use crate::prover::check::startup::values::members;
use crate::prover::model::{Activity, Conduct, Handling, ItemRef, Kind, Schedule};

impl Walk<'_, '_> {
    /// Calls a method on what may be any of `receivers`, or made from `source`. Returns whether that may
    /// change the receiver, other than by code that was entered.
    pub(super) fn dispatch<'i>(
        &mut self,
        method: &str,
        receivers: impl Iterator<Item = &'i ItemRef>,
        source: Option<&(Conduct, String)>,
    ) -> bool {
        let found = receivers.flat_map(|owner| self.call_members(owner, method)).collect::<Vec<_>>();
        let conduct = (self.facts.method)(method);
        // An abstract method or a field stands for code that is elsewhere.
        let has_no_body = |member: &ItemRef| match self.facts.schedule {
            Schedule::OnFirstUse => !member.has_token("{"),
            Schedule::Unordered => member.is_variable || member.blind_calls.is_empty(),
            _ => false,
        };
        if conduct == Conduct::Unknown && found.iter().all(has_no_body) {
            self.methods.unfound.insert(method.to_owned());
            self.calls_back |= !found.is_empty();
        }
        let unknown = (Conduct::Pure, String::new());
        let (made_by, name) = source.unwrap_or(&unknown);
        // Only a handle on a stream or a log is known to mean that by the name.
        let conduct = match (conduct, made_by) {
            (Conduct::Prints, Conduct::Opens) => conduct,
            (Conduct::Prints, _) => Conduct::Unknown,
            // A path is moved by the word with which a string is copied.
            (_, Conduct::Opens) if method == "replace" && name.ends_with("Path") => Conduct::Unknown,
            _ => conduct,
        };
        match (made_by, conduct) {
            (Conduct::Foreign, _) if found.is_empty() => {
                let package = name.split('.').next().unwrap_or_default();
                self.found.packages.insert(package.to_owned());
                self.found.patched.insert(package.to_owned());
                self.call_outside(name, Conduct::Foreign, true);
                true
            }
            (_, Conduct::Unknown) if !found.is_empty() => false,
            (Conduct::Opens | Conduct::Unknown | Conduct::Registers, Conduct::Unknown)
            | (Conduct::Opens | Conduct::Unknown, Conduct::Mutates) => {
                self.call_outside(name, Conduct::Unknown, true);
                true
            }
            (_, Conduct::Unknown) => {
                (self.calls_back, self.calls_blindly, self.mutates) = (true, true, true);
                self.found.may_need_a_patch = true;
                true
            }
            (_, conduct) => {
                self.call_outside(method, conduct, true);
                conduct == Conduct::Mutates
            }
        }
    }

    /// Returns those that are items of their own.
    pub(super) fn call_members(&mut self, owner: &ItemRef, method: &str) -> Vec<ItemRef> {
        // A class that is one item has its methods inside it.
        if owner.kind == Kind::Class
            && members(owner).next().is_none()
            && self.values.member_words(owner).contains(method)
        {
            self.enter(owner, WHOLE);
        }
        let found = self.values.members_named(owner, method).to_vec();
        found.iter().for_each(|member| self.call(member, 1));
        found
    }

    pub(super) fn use_outside(&mut self, name: &str, conduct: Conduct, handling: Handling, depth: u8) {
        match handling {
            Handling::Mutated => self.found.touch(Contact::Changes, name),
            // A method is of no use to a table without its object.
            Handling::Decorates { .. }
                if conduct == Conduct::Foreign && depth == 0 && self.part.kind != Kind::Method =>
            {
                [Contact::Asks, Contact::Registers]
                    .into_iter()
                    .for_each(|contact| self.found.touch(contact, name));
            }
            Handling::Called | Handling::Decorates { .. } => self.call_outside(name, conduct, false),
            Handling::Extended if conduct == Conduct::Registers => self.found.touch(Contact::Registers, name),
            Handling::Extended => {}
            Handling::Annotates | Handling::Inspected | Handling::Kept | Handling::Handed(_) => {
                match conduct {
                    Conduct::Reads | Conduct::Requires | Conduct::Opens => {
                        self.found.touch(Contact::Reads, name)
                    }
                    Conduct::Foreign | Conduct::Unknown => self.found.touch(Contact::Names, name),
                    _ => {}
                }
                let value = Some((conduct, name.to_owned()));
                if matches!(handling, Handling::Handed(_)) || (handling == Handling::Kept && depth > 0) {
                    self.kept = self.kept.take().max(value.clone());
                }
                self.handle = self.handle.take().max(value);
            }
        }
    }

    pub(super) fn tell(&mut self, name: &str) {
        self.ask(name);
        self.found.touch(Contact::Tells, name);
        self.mutates = true;
    }

    pub(super) fn ask(&mut self, name: &str) {
        self.found.touch(Contact::Asks, name);
        self.calls_back = true;
        self.handle = self.handle.take().max(Some((Conduct::Foreign, name.to_owned())));
    }

    /// A method of a value that the repository holds changes that value, and not the world.
    pub(super) fn call_outside(&mut self, name: &str, conduct: Conduct, has_a_receiver: bool) {
        let is_a_statement = self.step.activity == Activity::Runs;
        match conduct {
            Conduct::Pure | Conduct::Opens => {}
            Conduct::CallsBack => self.calls_back = true,
            Conduct::Mutates => self.mutates_in_sight |= !has_a_receiver,
            Conduct::Reads => self.found.touch(Contact::Reads, name),
            Conduct::Requires => [Contact::Reads, Contact::Checks]
                .into_iter()
                .for_each(|contact| self.found.touch(contact, name)),
            Conduct::Registers => self.found.touch(Contact::Registers, name),
            Conduct::Prints => self.found.touch(Contact::Prints, name),
            Conduct::Foreign if !is_a_statement => self.ask(name),
            Conduct::Foreign => self.tell(name),
            Conduct::Unknown => {
                self.found.touch(Contact::Changes, name);
                (self.calls_back, self.mutates) = (true, true);
            }
        }
        self.handle = self.handle.take().max(Some((conduct, name.to_owned())));
    }
}

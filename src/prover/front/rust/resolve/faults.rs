//! What stops a Rust file from building where it is.

use std::rc::Rc;

use super::found::{Certainty, Found, needs_test, rust_facts};
use super::lookup::visibility_of;
use super::members::shown_types;
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Access, Fact, File, Form, ImportRef, ItemRef, Kind, Name, Namespace, Reference};

impl Program<'_> {
    pub fn faults_in(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        let mut faults = self.doctest_faults(file);
        if self.files_read_as_text().contains_key(&file.path) {
            faults.extend(
                self.side.entry(&file.path).map(|entry| (0, RustFact::ReadAsText(entry.id.to_string()))),
            );
        }
        for site in self.tree().sites_at(&file.path, "", 0) {
            if rust_facts(&self.inherited(site)).any(|fact| matches!(fact, RustFact::Unreached(_))) {
                let contents = self.contents(site);
                faults.extend(
                    contents
                        .declarations
                        .iter()
                        .map(|it| (it.span.start, RustFact::UnreachedModule(it.name.clone()))),
                );
            }
            faults.extend(self.lacks_main(site).then_some((0, RustFact::NoMainFunction)));
        }
        for import in file.all_imports() {
            let homes = self.import_homes(&import);
            if import.form == Form::Named {
                for fault in [Self::overexposure, Self::namesake_left_out, Self::unused_import] {
                    let found = homes.iter().find_map(|home| fault(self, &import, *home));
                    faults.extend(found.map(|it| (import.span.start, it)));
                }
            }
            let first = import.source.trim_start_matches("::").split("::").next().unwrap_or_default();
            let is_doubtful = |home: &SiteId| {
                self.dependency(*home, first).iter().any(|it| it.binding.assumption.is_some())
            };
            if matches!(import.form, Form::Named | Form::Glob) && homes.iter().any(is_doubtful) {
                let assumptions: Vec<Fact> =
                    self.import_meaning(&import).into_iter().filter_map(|it| it.assumption).collect();
                let unmet = rust_facts(&assumptions).find(|fact| matches!(fact, RustFact::DevDependency(_)));
                faults.extend(
                    unmet.map(|fact| (import.span.start, RustFact::DoubtfulImport(Box::new(fact.clone())))),
                );
            }
            let written = import.exposure.as_ref().map_or("", |exposure| &exposure.text);
            faults.extend(
                self.misplaced_limit(&homes, import.access(), written).map(|it| (import.span.start, it)),
            );
        }
        for item in file.all_items() {
            faults.extend(Self::private_in_signature(&item));
            // A test is built only for tests anyway, but the imports around it are not.
            let is_ungated = Self::is_a_test(&item)
                && !needs_test(&item.conditions)
                && !self.homes(&item).iter().all(|home| self.is_test_site(*home));
            faults.extend(is_ungated.then_some((item.span.start, RustFact::UngatedTest)));
            for own in item
                .visibilities
                .iter()
                .filter(|own| own.access < Access::Public && own.access > Access::Private)
            {
                faults.extend(
                    self.misplaced_limit(&self.homes(&item), own.access, &own.text)
                        .map(|it| (own.offset, it)),
                );
            }
        }
        faults
            .into_iter()
            .map(|(offset, fault)| (offset, fault.into()))
            .chain(file.repeated_imports())
            .collect()
    }

    /// A caller that cannot see a type cannot be handed a value of it, even unnamed.
    fn private_in_signature(item: &ItemRef) -> Option<(usize, RustFact)> {
        let is_private = |used: &&Reference| {
            let mut named = item.file.members_named(None, used.first()).map(|id| item.file.item(id));
            // An alias is no type of its own.
            let is_a_type = |it: &ItemRef| it.kind == Kind::Type && !it.has_token("type");
            named.any(|it| it.module == item.module && it.access() == Access::Private && is_a_type(&it))
        };
        let used = shown_types(item).into_iter().map(|(_, used)| used).find(is_private)?;
        Some((
            used.offset,
            RustFact::PrivateInSignature {
                function: item.word().to_owned(),
                of_type: used.first().to_owned(),
            },
        ))
    }

    fn lacks_main(&self, id: SiteId) -> bool {
        let site = self.site(id);
        site.link == Link::Root
            && site.of_crate.target.as_ref().is_some_and(|target| target.needs_main)
            && !self.has_no_main(id)
            && self.lookup(id, &Name::new("main", Namespace::Value), Some(id)).iter().all(|it| {
                // A macro that makes a program says so.
                it.certainty > Certainty::InMacro
                    && !it.binding.item().is_some_and(|call| {
                        call.references
                            .iter()
                            .any(|used| used.last().contains("main") || used.last() == "include")
                    })
            })
    }

    /// A visibility must name a module around its item.
    fn misplaced_limit(&self, homes: &[SiteId], access: Access, written: &str) -> Option<RustFact> {
        let is_misplaced = |home: &SiteId| match access {
            Access::Parent => {
                self.tree().parent_module(*home).is_none() && !self.site(*home).of_crate.is_stray
            }
            _ => written.starts_with("pub(in ") && self.named_limit(*home, written).is_none(),
        };
        homes.iter().any(is_misplaced).then(|| RustFact::OutsideItsLimit(written.to_owned()))
    }

    /// A re-export cannot be seen further than what it names.
    fn overexposure(&self, import: &ImportRef, home: SiteId) -> Option<RustFact> {
        let exposure = import.exposure.as_ref()?;
        let viewer = self.limit(home, exposure.access, &exposure.text);
        let is_narrower = |found: &Found| {
            if let Some(next) =
                found.binding.route.get(1).filter(|next| import.source.ends_with(&format!("::{}", next.name)))
            {
                return self.import_homes(next).iter().all(|site| !self.can_see_import(viewer, next, *site));
            }
            let limit = match (found.binding.item(), found.site) {
                (Some(item), Some(site))
                    if found.binding.rest.is_empty()
                        && !matches!(item.kind, Kind::Macro | Kind::MacroCall) =>
                {
                    item.binds
                        .first()
                        .and_then(|name| visibility_of(item, name))
                        .and_then(|own| self.limit(site, own.access, &own.text))
                }
                (None, Some(module)) => {
                    self.declaration(module).zip(self.site(module).parent).and_then(|(it, parent)| {
                        self.limit(parent, it.access(), it.exposure.as_ref().map_or("", |own| &own.text))
                    })
                }
                _ => None,
            };
            !self.can_see(viewer, limit)
        };
        let imported = self.imported(import, home);
        let mut all = imported.types.iter().chain(&imported.values).peekable();
        let is_a_fault = all.peek().is_some()
            && imported.macros.iter().all(|it| it.binding.item().is_none())
            && all.all(is_narrower);
        is_a_fault
            .then(|| RustFact::Overexposed { exposure: exposure.text.clone(), name: import.name.clone() })
    }
}

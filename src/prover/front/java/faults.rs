//! What stops a Java file from compiling, and that a move can bring about.

use std::rc::Rc;

use super::classes::{has_keyword, is_static, is_static_import, package_of};
use super::imports::split;
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Binding, File, Form, ImportRef, ItemRef, Kind, Mention, Name, Namespace, Reference,
};
use crate::prover::paths::TreePath;

fn forward_use(field: &ItemRef) -> Option<(usize, JavaFact)> {
    if field.is_unparsed {
        return None;
    }
    let depth = u8::from(!is_static(field));
    let is_early = |used: &&Reference| {
        let name = Name::new(used.first(), Namespace::Value);
        (used.depth == depth || (used.depth > depth && field.has_token("->")))
            && used.mention == Mention::Name
            && used.namespace != Namespace::Type
            && (used.namespace != Namespace::Method || used.path.len() > 1)
            && field.file.lookup(field.parent, &name).any(|id| id > field.id)
    };
    field
        .references
        .iter()
        .find(is_early)
        .map(|used| (used.offset, JavaFact::ForwardUse(used.first().to_owned())))
}

impl World<'_> {
    pub fn file_faults(&self, file: &Rc<File>) -> Vec<(usize, JavaFact)> {
        let mut faults = Vec::new();
        for item in file.all_items() {
            match item.kind {
                Kind::Field | Kind::EnumConstant => faults.extend(forward_use(&item)),
                Kind::Type => {
                    faults.extend(self.type_faults(&item).into_iter().map(|fault| (item.span.start, fault)))
                }
                _ => {}
            }
        }
        let named = file.all_imports().filter(|import| import.form == Form::Named);
        faults.extend(named.filter_map(|import| Some((import.span.start, self.import_fault(&import)?))));
        faults
    }

    fn type_faults(&self, class: &ItemRef) -> Vec<JavaFact> {
        let (path, package) = (&class.file.path, package_of(&class.file));
        let is_a_rival = |other: &&TreePath| *other != path && self.project.is_same_unit(other, path);
        let is_second = class.parent.is_none()
            && self.project.packages().declaring(package, class.word()).iter().any(is_a_rival);
        let mut faults = Vec::from_iter(is_second.then(|| JavaFact::SecondType(class.word().to_owned())));
        for base in
            self.supertypes(class).iter().filter_map(Binding::item).filter(|base| has_keyword(base, "sealed"))
        {
            if !base.has_token("permits") && base.file.path != *path {
                faults.push(JavaFact::SealedInFile);
            } else if package_of(&base.file) != package || !self.project.is_same_unit(&base.file.path, path) {
                faults.push(JavaFact::SealedInPackage);
            }
        }
        faults
    }

    fn import_fault(&self, import: &ImportRef) -> Option<JavaFact> {
        let (file, words) = (&import.file, split(&import.source));
        if is_static_import(import) {
            let is_top_level = match self.project.packages().splits(&words).next() {
                Some((at, ..)) => at + 1 == words.len(),
                None => {
                    words.iter().position(|word| word.starts_with(char::is_uppercase))
                        == words.len().checked_sub(1)
                }
            };
            return is_top_level.then_some(JavaFact::StaticImportOfType);
        }
        let is_its_own = import.source == format!("{}.{}", package_of(file), import.name);
        let mut others = file.imports_named(&import.name).map(|id| &file.imports[id]);
        let clashes = others.any(|other| !is_static_import(other) && other.source != import.source)
            || (!is_its_own && file.lookup(None, &Name::new(&import.name, Namespace::Type)).next().is_some());
        clashes.then(|| JavaFact::ClashingImport(import.name.clone()))
    }
}

//! What `go test` gives a package's tests, and what differs for code that only they have.

use bstr::ByteSlice;
use itertools::Itertools;

use super::flow::spelled_members;
use super::names::Names;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{Activity, Binding, ItemRef, Kind, Meaning, Name, Resolution, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{has_sources, is_test};

const DATA: &str = "testdata";

/// Whether the tool chain calls the function by its name.
fn is_run(item: &ItemRef) -> bool {
    // Only a name that a move may export has a visibility.
    item.kind == Kind::Function && !item.visibilities.iter().any(|own| item.binds.contains(&own.name))
}

/// Its strings, with those of one list also joined as the parts of a path.
fn paths_in(item: &ItemRef) -> Vec<String> {
    let (mut paths, mut is_listed) = (Vec::<String>::new(), false);
    for token in item.tokens.iter().filter(|token| token.start < token.end) {
        let text = item.file.text(token.span());
        if token.kind == TokenKind::Text {
            let part = text.trim_with(|c| c == '"' || c == '`').to_str_lossy().into_owned();
            match paths
                .last_mut()
                .filter(|start| is_listed && (start.starts_with(DATA) || start.starts_with("..")))
            {
                Some(start) => start.extend(["/", &part]),
                None => paths.push(part),
            }
        }
        is_listed = token.kind == TokenKind::Text || (is_listed && text == b",");
    }
    paths
}

impl Names<'_> {
    /// Whether it matters that the item is in a test file, beyond who can name it.
    pub fn shows_its_test_file(&self, item: &ItemRef) -> bool {
        match item.binds.first().and_then(|name| name.owner.as_ref()) {
            // It would be in the method set of its type only during tests.
            Some(receiver) => !self.beside(&item.file.path, &Name::any(receiver), &[], false).is_empty(),
            None => is_run(item) || item.activity > Activity::Inert || item.is_unparsed,
        }
    }

    /// `used` is what the item names.
    pub fn test_needs(&self, item: &ItemRef, used: &[ItemRef]) -> Meaning {
        let (place, side) = (paths::folder(&item.file.path), self.packages.side);
        let folder = self.packages.folder(place);
        if !is_test(&item.file.path) {
            let is_tested = |name: &Name| folder.has_a_test_that_spells(side, &name.word);
            let is_exported =
                |name: &&Name| name.owner.is_none() && name.word.starts_with(char::is_uppercase);
            let may_be_a_helper = !self.packages.changed.contains(&item.file.path)
                || item.binds.iter().filter(is_exported).all(is_tested);
            return vec![Binding::within_reach(GoFact::Shipped, !may_be_a_helper)];
        }
        let package = folder.package_of(&item.file.path).trim_end_matches("_test");
        let packages = [package.to_owned(), format!("{package}_test")];
        let main = (packages.iter().filter(|_| is_run(item)))
            .flat_map(|package| self.in_package(place, package, &Name::any("TestMain"), &[], true));
        // A test runs in its package's folder, and so do the helpers that it calls.
        let spelled = [item].into_iter().chain(used.iter().filter(|_| is_run(item))).flat_map(paths_in);
        let data = spelled.filter_map(|path| self.data_at(place, &path)).chain(self.data_named_after(item));
        let climbs = says!(item.bytes(), r#"(?s-u)"(\.\./?)+"|://\.\./|\bGetwd\(.*\bDir\("#);
        let outer =
            climbs.then(|| Binding::within_reach(GoFact::Below(paths::folder(place).to_owned()), true));
        // A run of all packages stops at the edge of a module.
        let manifests = paths::ancestors(&item.file.path).map(|folder| paths::join(folder, "go.mod"));
        let data = data.chain(manifests.filter(|it| is_run(item) && side.has_file(it)).take(1));
        main.chain(data.flat_map(|path| Resolution::place(&path).with(&[])))
            .chain(outer)
            .chain(self.methods_for_tests(item))
            .collect()
    }

    /// A test file may give a method to a type that ships, and only the tests of its folder have that. They may
    /// call it, or hand a value of the type to an interface.
    fn methods_for_tests(&self, item: &ItemRef) -> Meaning {
        let (folder, side) = (self.packages.folder(paths::folder(&item.file.path)), self.packages.side);
        let may_have_one = |path: &&TreePath| {
            is_test(path) && side.bytes(path).is_some_and(|text| text.contains_str("func ("))
        };
        let lent = folder.lent_methods.get_or_init(|| {
            let files = folder.files.iter().filter(may_have_one).filter_map(|path| side.file(path).ok());
            let items = files.flat_map(|file| file.all_items().collect_vec());
            items.filter(|method| method.kind == Kind::Method && self.shows_its_test_file(method)).collect()
        });
        if lent.is_empty() {
            return Meaning::new();
        }
        let (spelled, reached) = (spelled_members(item).collect_vec(), self.flowing_into(item));
        let need = |method: &ItemRef| {
            let owner = method.binds.first()?.owner.as_ref()?;
            let has_a_value = reached.as_ref().is_none_or(|reached| {
                reached.iter().any(|other| other.has_word(owner) && self.share_a_package(other, method))
            });
            let need = Binding::to(Resolution::Definition(method.clone()), &[]);
            (has_a_value || spelled.iter().any(|word| method.has_word(word)))
                .then_some(Binding { may_be_gained: !has_a_value, ..need })
        };
        lent.iter().filter_map(need).collect()
    }

    /// A fuzzer's corpus and a golden file are found by the name of their test.
    pub fn data_named_after(&self, test: &ItemRef) -> Vec<String> {
        let entries = |folder: &str| {
            let tree = self.packages.side.folder(folder).unwrap_or_default();
            tree.entries().map(|(name, _)| paths::join(folder, name)).collect_vec()
        };
        let top = if is_run(test) {
            entries(&paths::join(paths::folder(&test.file.path), DATA))
        } else {
            Vec::new()
        };
        let is_its_own = |path: &String| {
            paths::name(path)
                .strip_prefix(test.word())
                .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        let inner =
            top.iter().filter(|path| !is_its_own(path)).flat_map(|folder| entries(folder)).collect_vec();
        top.into_iter().chain(inner).filter(is_its_own).collect()
    }

    /// As much of a relative path as is there, if that is data.
    fn data_at(&self, folder: &str, path: &str) -> Option<String> {
        let side = self.packages.side;
        if path.starts_with('/')
            || !path.contains(char::is_alphanumeric)
            || path.contains(char::is_whitespace)
        {
            return None;
        }
        let is_there = |part: &str| {
            let place = paths::follow(folder, part).filter(|_| part.contains(char::is_alphanumeric))?;
            (side.entry(&place).is_some() && !place.ends_with(".go") && !has_sources(side, &place))
                .then_some(place)
        };
        let is_plainly_a_path = path.starts_with(DATA) || path.starts_with("./") || path.starts_with("../");
        let parts = [path].into_iter().chain(paths::ancestors(path).filter(|_| is_plainly_a_path));
        parts
            .filter_map(is_there)
            .next()
            .or_else(|| is_there(&paths::join(DATA, path)).filter(|_| path.contains('.')))
    }
}

//! The names that a macro of an unknown library may spell in its body, or define.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::Names;
use super::library::{is_in_the_standard_namespace, only_evaluates};
use super::lookup::Meant;
use super::source::{Place, Source};
use crate::prover::front::c::files::is_plain_c;
use crate::prover::front::c::lexer::is_capitals;
use crate::prover::front::c::library::{
    is_an_unknown_library, is_keyword, is_standard_header, is_the_languages,
};
use crate::prover::front::c::quoting;
use crate::prover::model::{File, Load, Tie};
use crate::prover::paths;
use crate::prover::words::fits_any;

/// Those of compilers and operating systems that are in no standard. Their macros spell only their own names.
const PLATFORM_HEADERS: &str = "ApplicationServices/* CoreFoundation/* CoreServices/* Windows.h byteswap.h cpuid.h endian.h \
    ext/* ifaddrs.h immintrin.h io.h libkern/* malloc.h mswsock.h pthread_np.h shellapi.h shlobj.h shlwapi.h wincrypt.h \
    windef.h windows.h winsock2.h ws2tcpip.h";

/// A build makes it, of settings, embedded data or Qt's forms, so it has no macros that take names.
fn is_generated(header: &str) -> bool {
    let name = paths::name(header);
    name.contains("config")
        || name.matches('.').count() > 1
        || name.ends_with(".moc")
        || fits_any("build.h moc_* ui_*", name)
}

/// Whether a macro may quote or paste.
fn has_an_operator(header: &[u8]) -> bool {
    header.lines().any(|line| line.trim_ascii_start().get(1..).is_some_and(|rest| rest.contains(&b'#')))
}

impl Names<'_, '_> {
    fn has_a_macro_with(&self, path: &str, word: &str) -> bool {
        let text = self.lookup.side.bytes(path);
        text.is_none_or(|text| quoting::definitions(&text).iter().any(|definition| definition.spells(word)))
    }

    /// Whether the tree bundles a header, and its one copy shows all that its macros can spell.
    fn is_in_sight(&self, header: &str) -> bool {
        let (side, [path]) = (self.lookup.side, &self.lookup.includes.bundled_copies(header)[..]) else {
            return false;
        };
        let is_standard = |load: &Load| is_standard_header(load.source.trim_matches(['<', '>']));
        side.bytes(path).is_some_and(|text| !has_an_operator(&text))
            && side.summary(path).is_some_and(|summary| summary.loads.iter().all(is_standard))
    }

    fn unknown_library_of(&self, file: &Rc<File>) -> Option<String> {
        let closure = self.lookup.includes.closure(file);
        let is_unknown = |header: &&String| {
            is_an_unknown_library(header) && !fits_any(PLATFORM_HEADERS, header) && !is_generated(header)
        };
        closure.outside.keys().filter(is_unknown).filter(|header| !self.is_in_sight(header)).min().cloned()
    }

    /// The file, and each that includes it at any remove.
    fn readers_of(&self, file: &Rc<File>) -> Vec<Rc<File>> {
        let (mut found, mut seen, mut next) = (vec![Rc::clone(file)], FxHashSet::default(), 0);
        while let Some(header) = found.get(next).cloned() {
            let includers = self.lookup.includes.includers(&header.path).into_iter();
            let fresh = includers.filter(|(path, _)| seen.insert(path.clone()));
            found.extend(fresh.filter_map(|(path, _)| self.lookup.side.file(&path).ok()));
            next += 1;
        }
        found
    }

    /// What looks like a function may be a macro.
    fn may_be_an_outside_macro(&self, word: &Place) -> bool {
        let text = word.text();
        word.is_a_word()
            && (word.next() == "("
                || is_capitals(text)
                || matches!((word.previous(), word.next()), (";" | "{" | "}", ";")))
            && !(word.follows_a_dot() || word.is_qualified() || word.declared().is_some())
            && !(is_keyword(text) || is_the_languages(text, false) || only_evaluates(text))
            && !((is_in_the_standard_namespace(text) && !is_plain_c(&word.file().path))
                || text.starts_with("BOOST_")
                || text.starts_with('Q'))
            && matches!(self.meant(word, 0), Meant::Outside | Meant::Unbound)
            && self.macros_named(word).is_empty()
    }

    fn outside_macro_in(&self, source: &Rc<Source>) -> Option<Place> {
        let own = source.places().find(|it| self.may_be_an_outside_macro(it));
        own.or_else(|| {
            self.macros_of(source).iter().flat_map(Source::places).find(|it| self.may_be_an_outside_macro(it))
        })
    }

    /// For a name that such a macro has in scope wherever it is expanded.
    pub fn outside_capture(&self, name: &Place, is_local: bool) -> Option<Tie> {
        let readers = self.readers_of(name.file());
        let mut exposed = readers.iter().filter_map(|file| Some((file, self.unknown_library_of(file)?)));
        let bundled = readers.iter().flat_map(|file| self.lookup.includes.closure(file).bundled.clone());
        if let Some(path) = bundled.unique().find(|path| self.has_a_macro_with(path, name.text())) {
            return Some(Tie::Captured(format!("a macro of {path}")));
        }
        if is_capitals(name.text()) {
            return exposed.next().map(|(_, header)| Tie::Captured(format!("a macro of <{header}>")));
        }
        let (word, header) = match is_local {
            true => self.outside_macro_in(&name.source).and_then(|word| Some((word, exposed.next()?.1)))?,
            false => exposed.find_map(|(file, header)| {
                let mut code = file.all_items().filter(|item| item.role.is_code());
                Some((code.find_map(|item| self.outside_macro_in(&self.source_of(&item)))?, header))
            })?,
        };
        Some(Tie::Captured(format!(
            "`{}` at {}, which may be a macro of <{header}>",
            word.text(),
            word.location()
        )))
    }
}

//! The names that a macro of an unknown library may spell in its body, or define.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::Names;
use super::library::{is_in_the_standard_namespace, is_one_word, only_evaluates};
use super::lookup::Meant;
use super::meaning::is_external;
use super::reflection::body_of;
use super::source::{Place, Source};
use crate::prover::front::c::files::{is_header, is_plain_c};
use crate::prover::front::c::lexer::is_capitals;
use crate::prover::front::c::library::{
    is_an_unknown_library, is_keyword, is_standard_header, is_the_languages, may_declare,
};
use crate::prover::front::c::linkage::tested_words;
use crate::prover::front::c::quoting;
use crate::prover::model::{File, Kind, Load, Tie};
use crate::prover::paths;
use crate::prover::words::{fits_any, is_among, parts_of, words};

/// Those of compilers and operating systems that are in no standard. Their macros spell only their own names.
const PLATFORM_HEADERS: &str = "ApplicationServices/* Availability* CoreFoundation/* CoreServices/* TargetConditionals.h \
    Windows.h alloca.h arm_* bitstring.h bsd/* byteswap.h conio.h cpuid.h crt* dbghelp.h direct.h emmintrin.h endian.h \
    execinfo.h ext/* ifaddrs.h immintrin.h intrin.h io.h iphlpapi.h kvm.h libkern/* libproc.h libutil.h machine/* \
    malloc.h mswsock.h netinet6/* netpacket/* paths.h process.h psapi.h pthread_np.h pty.h share.h shellapi.h shlobj.h \
    shlwapi.h tchar.h tlhelp32.h userenv.h util.h wincrypt.h windef.h windows.h winsock2.h winternl.h ws2tcpip.h \
    x86intrin.h xmmintrin.h";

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

/// Whether a name shares a part with a library's word. A letter may follow it there, as `log_tag` has one of `LOGD`.
fn is_named_after(name: &str, word: &str) -> bool {
    let theirs = words(word.as_bytes())
        .filter_map(|it| it.to_str().ok())
        .flat_map(parts_of)
        .filter(|part| part.len() > 1);
    let is_alike =
        |(other, own): (String, String)| other.strip_prefix(&own).is_some_and(|rest| rest.len() < 2);
    theirs.cartesian_product(parts_of(name).collect_vec()).any(is_alike)
}

/// Whether it is the sort of macro that a library asks its user for, whatever the library is called.
fn may_be_a_setting(name: &str) -> bool {
    const ASKED_FOR: &str = "assert category component config debug domain file level log module name prefix subsystem tag trace unit";
    is_capitals(name) && (is_one_word(name) || parts_of(name).any(|part| is_among(ASKED_FOR, &part)))
}

/// Whether it defines an enumerator or a function that any file may use, so that its name is no library's.
fn is_for_all_files(name: &Place) -> bool {
    let is_a_definition =
        name.declared().is_some_and(|own| own.kind == Kind::EnumConstant || body_of(name).is_some());
    is_a_definition && (is_header(&name.file().path) || name.owner().is_some() || is_external(name))
}

/// Whether a macro is defined only where nothing else has done that.
fn is_a_fallback(rules: &Rc<Source>) -> bool {
    rules
        .item
        .as_ref()
        .is_some_and(|item| tested_words(&item.conditions).any(|word| word == rules.at(0).text()))
}

/// Whether a call is handed the name, or as a macro a part to paste it from.
pub fn is_handed(callee: &Place, name: &str) -> bool {
    let close = callee.step(1).partner().filter(|_| callee.next() == "(");
    let is_a_part = |word: &str| is_capitals(callee.text()) && word.len() > 1 && name.contains(word);
    let mut arguments = (callee.at + 1..close.map_or(0, |close| close.at)).map(|at| callee.to(at));
    arguments.any(|it| it.text() == name || is_a_part(it.text()))
}

/// Whether a call looks like a macro that reports, and so may show the name of the function that it is in.
fn may_show_its_function(callee: &Place) -> bool {
    const REPORTS: &str = "assert dbg debug err error fatal info log msg panic trace warn warning";
    let is_a_statement = matches!(callee.previous(), ";" | "{" | "}" | ")" | "else" | ":");
    (is_capitals(callee.text()) || parts_of(callee.text()).any(|part| is_among(REPORTS, &part)))
        && (is_a_statement || callee.source.is_a_macro())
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

    fn unknown_libraries_of(&self, file: &Rc<File>) -> Vec<String> {
        let closure = self.lookup.includes.closure(file);
        let is_unknown = |header: &&String| {
            is_an_unknown_library(header) && !fits_any(PLATFORM_HEADERS, header) && !is_generated(header)
        };
        closure
            .outside
            .keys()
            .filter(is_unknown)
            .filter(|header| !self.is_in_sight(header))
            .cloned()
            .sorted()
            .collect()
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
        (word.next() == "("
            || is_capitals(text)
            || matches!((word.previous(), word.next()), (";" | "{" | "}", ";")))
            && !(word.follows_a_dot() || word.is_qualified() || word.declared().is_some())
            && !(is_keyword(text) || is_the_languages(text, false) || only_evaluates(text))
            && !((is_in_the_standard_namespace(text) && !is_plain_c(&word.file().path))
                || fits_any("BOOST_* TEST TEST_F TEST_P", text)
                || text.starts_with('Q'))
            && matches!(self.meant(word, 0), Meant::Outside | Meant::Unbound)
            && self.macros_named(word).iter().all(is_a_fallback)
            && self.paster_of(text).is_none()
            && !self.places(text).iter().any(is_for_all_files)
    }

    fn outside_macro_in(&self, source: &Rc<Source>, may_spell_it: impl Fn(&Place) -> bool) -> Option<Place> {
        let is_one = |it: &Place| it.is_a_word() && may_spell_it(it) && self.may_be_an_outside_macro(it);
        let own = source.places().find(is_one);
        own.or_else(|| self.macros_of(source).iter().flat_map(Source::places).find(is_one))
    }

    /// For a name that such a macro has in scope wherever it is expanded. A library knows nothing of the tree, so it
    /// is taken to spell a name of several words only if that is handed to it, or is named after it.
    pub fn outside_capture(&self, name: &Place, is_local: bool) -> Option<Tie> {
        let (readers, text) = (self.readers_of(name.file()), name.text());
        let libraries = readers.iter().map(|file| (file, self.unknown_libraries_of(file)));
        let exposed = libraries.filter(|(_, headers)| !headers.is_empty()).collect_vec();
        let bundled = readers.iter().flat_map(|file| self.lookup.includes.closure(file).bundled.clone());
        if let Some(path) = bundled.unique().find(|path| self.has_a_macro_with(path, text)) {
            return Some(Tie::Captured(format!("a macro of {path}")));
        }
        let mut headers = exposed.iter().flat_map(|(_, headers)| headers);
        if let Some(header) = headers.find(|header| may_be_a_setting(text) || may_declare(header, text)) {
            return Some(Tie::Captured(format!("a macro of <{header}>")));
        }
        let (word, header) = exposed.iter().find_map(|(file, headers)| {
            let is_anyones = is_one_word(text) || headers.iter().any(|header| is_named_after(text, header));
            let may_spell_it = |word: &Place| {
                (is_anyones || is_named_after(text, word.text()) || is_handed(word, text))
                    && name.owner().is_none_or(|class| self.is_open_to_a_macro(word, name, &class))
            };
            let in_an_item = |source: Rc<Source>| {
                let is_its_body = source.places().any(|it| it.text() == text && body_of(&it).is_some());
                self.outside_macro_in(&source, |word| {
                    may_spell_it(word) || (is_its_body && may_show_its_function(word))
                })
            };
            let code = file.all_items().filter(|item| item.role.is_code());
            let word = match is_local {
                true => self.outside_macro_in(&name.source, may_spell_it),
                false => code.map(|item| self.source_of(&item)).find_map(in_an_item),
            };
            word.zip(headers.first())
        })?;
        Some(Tie::Captured(format!(
            "`{}` at {}, which may be a macro of <{header}>",
            word.text(),
            word.location()
        )))
    }
}

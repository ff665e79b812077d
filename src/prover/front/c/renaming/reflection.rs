//! The ways in which a program can read the name of a function or a type.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::index::Names;
use super::lookup::Type;
use super::source::{Place, Source};
use crate::prover::model::{Kind, Tie};
use crate::prover::resolve::Likelihood;
use crate::prover::words::is_among;

/// What has the name of the function that it is in, and what also has the names of its types.
const OWN_NAME: &str = "__func__ __FUNCTION__ __FUNCDNAME__";
pub const OWN_SIGNATURE: [&str; 4] =
    ["__PRETTY_FUNCTION__", "__FUNCSIG__", "BOOST_CURRENT_FUNCTION", "Q_FUNC_INFO"];
/// Any name may be read through these.
const REFLECTORS: [&str; 7] =
    ["function_name", "__builtin_FUNCTION", "__builtin_dump_struct", "magic_enum", "nameof", "pfr", "glz"];

/// The brace of the body of the function that is named there.
pub fn body_of(name: &Place) -> Option<Place> {
    let next = |it: &Place| Some(it.partner().filter(|close| close.at > it.at).unwrap_or(it.clone()).step(1));
    let mut later =
        std::iter::successors(Some(name.step(1)).filter(|open| matches!(open.text(), "(" | "<")), next);
    let is_a_head = name.holder().is_none_or(|brace| brace.class().is_some());
    let end = later.find(|it| {
        matches!(it.text(), "" | ";" | "}" | "=")
            || (it.text() == "{" && it.partner().is_some_and(|close| !matches!(close.next(), "," | "{")))
    })?;
    Some(end).filter(|end| is_a_head && end.text() == "{")
}

impl Names<'_, '_> {
    /// A wanted word in the body of a function, or in a macro that the body may expand.
    fn finds_in(&self, body: &Place, is_wanted: impl Fn(&str) -> bool) -> Option<Place> {
        let own = (body.at..body.partner()?.at).map(|at| body.to(at)).collect_vec();
        let macros = self.macros_of(&body.source);
        let (mut pending, mut seen) = (own, FxHashSet::default());
        while let Some(word) = pending.pop() {
            if is_wanted(word.text()) {
                return Some(word);
            } else if word.is_a_word() && seen.insert(word.text().to_owned()) {
                pending.extend(
                    macros.iter().filter(|rules| rules.at(0).text() == word.text()).flat_map(Source::places),
                );
            }
        }
        None
    }

    /// Whether `typeid` there may give the name of the type.
    fn may_name(&self, keyword: &Place, name: &Place) -> bool {
        let Some(close) = keyword.step(1).partner() else { return false };
        let class = name.declared().and_then(|own| own.of_type.body).map(|brace| name.to(brace));
        let operand = close.step(-1);
        let is_plain = keyword.step(1).inside().all(|it| it == operand || it.text() == "*");
        let typed = match self.value_type(&operand, 0).base {
            Type::Unknown => self.named_type(&operand, 0).base,
            known => known,
        };
        let is_compared = [keyword.previous(), close.next()].iter().any(|sign| matches!(*sign, "==" | "!="));
        !is_compared
            && match (typed, class) {
                _ if !is_plain => true,
                (Type::Outside(Some(outer)), class) if outer.next() != "<" => {
                    class.is_some_and(|class| !self.lineage(&class, 0).strangers.is_empty())
                }
                (Type::Outside(None), _) => false,
                _ => true,
            }
    }

    pub fn reflection(&self, name: &Place, kind: Kind) -> Option<Tie> {
        let is_read = |it: &Place| {
            it.declared().is_none()
                && it.binder().is_none()
                && (it.text() != "function_name" || it.follows_a_dot() && it.next() == "(")
        };
        let words = [&REFLECTORS[..], &OWN_SIGNATURE, &["typeid"]].concat();
        let files = self.files_with(&words);
        let all = |words: &[&str]| {
            files
                .iter()
                .cartesian_product(words)
                .flat_map(|(file, word)| self.places_in(file, word))
                .collect_vec()
        };
        let found = match kind {
            Kind::Macro => None,
            _ if let Some(reflector) = all(&REFLECTORS).into_iter().find(is_read) => Some(reflector),
            Kind::Function | Kind::Method => {
                let places = self.places(name.text());
                let mut bodies = places
                    .iter()
                    .filter(|it| {
                        it.declared().map_or(self.likelihood(it, name) > Likelihood::Never, |_| {
                            self.are_tied(it, name)
                        })
                    })
                    .filter_map(body_of);
                bodies.find_map(|body| {
                    self.finds_in(&body, |word| is_among(OWN_NAME, word) || OWN_SIGNATURE.contains(&word))
                })
            }
            Kind::Type | Kind::TypeAlias | Kind::EnumConstant => {
                let is_generic = |it: &Place| {
                    it.source.is_a_macro()
                        || it.source.places().any(|it| it.text() == "template" || it.text() == name.text())
                };
                let shown =
                    all(&OWN_SIGNATURE).into_iter().find(is_generic).filter(|_| kind != Kind::EnumConstant);
                shown.or_else(|| {
                    all(&["typeid"]).into_iter().find(|it| kind == Kind::Type && self.may_name(it, name))
                })
            }
            _ => None,
        }?;
        Some(Tie::Reflected(format!("`{}` at {}", found.text(), found.location())))
    }
}

//! Which code can use a private or protected member.

use bstr::ByteSlice;

use super::captures::is_handed;
use super::index::Names;
use super::source::Place;
use crate::prover::model::{Access, Family, Kind};
use crate::prover::paths;
use crate::prover::words::has_word;

fn access(member: &Place, class: &Place) -> Access {
    let mut labels =
        class.inside().filter(|it| it.at < member.at).filter_map(|it| match (it.text(), it.next()) {
            ("private", ":") => Some(Access::Private),
            ("protected", ":") => Some(Access::Protected),
            // A macro or a conditional may change it.
            ("public" | "signals" | "Q_SIGNALS" | "private" | "protected", _)
                if matches!(it.previous(), ";" | "{" | "}" | ":" | ")") || it.next() == ":" =>
            {
                Some(Access::Public)
            }
            _ => None,
        });
    let is_a_class = class.class().is_some_and(|own| class.to(own.keyword).text() == "class");
    labels.next_back().unwrap_or(if is_a_class { Access::Private } else { Access::Public })
}

/// Whether the class may name the usage's function or class as a friend.
fn is_a_friend(usage: &Place, class: &Place) -> bool {
    let head = || usage.source.places().take_while(|it| it.text() != "{");
    let names_it = |keyword: Place| {
        let words = (keyword.at + 1..).map(|at| keyword.to(at));
        let mut words = words.take_while(|it| !matches!(it.text(), "" | "(" | ";")).filter(Place::is_a_word);
        words.any(|word| {
            let is_a_parameter = word.binder().is_some_and(|own| own.owner().is_none()) && word.next() == ";";
            let is_its_name = matches!(word.next(), "(" | ";" | "<") || word.text() == "operator";
            is_a_parameter
                || (is_its_name
                    && (head().any(|it| it.text() == word.text())
                        || usage
                            .holders()
                            .filter_map(|it| it.class_name())
                            .any(|it| it.text() == word.text())))
        })
    };
    class.inside().any(|it| it.text().contains("FRIEND") || (it.text() == "friend" && names_it(it)))
}

impl Names<'_, '_> {
    fn can_reach(&self, usage: &Place, member: &Place, class: &Place) -> bool {
        let (access, source) = (access(member, class), &usage.source);
        let is_inside = |around: Option<Place>| {
            around.is_none_or(|around| {
                around == *class || (access == Access::Protected && self.are_kin(&around, class))
            })
        };
        // Code that was not read, or whose head is a macro, may be a method.
        let is_unread = !source.scopes.is_balanced
            || source.item.as_ref().is_none_or(|item| matches!(item.kind, Kind::MacroCall | Kind::Text));
        let may_be_its = || {
            access == Access::Protected
                || class.class_name().is_none_or(|name| has_word(&source.file.source, name.text()))
        };
        access == Access::Public
            || source.directive.as_deref().is_some_and(|it| it != "#undef" && !it.starts_with("#if"))
            || (is_unread && may_be_its())
            || is_a_friend(usage, class)
            || self.classes_around(usage, 0).into_iter().any(is_inside)
            || self.places(member.text()).iter().any(|it| it.is_qualified() && it.step(-3).text() == "using")
    }

    /// Whether a member is private to a class that a file of another kind neither names nor is pasted into.
    pub fn is_hidden_from(&self, member: &Place, path: &str, text: &[u8]) -> bool {
        let Some(class) = member.owner().filter(|class| access(member, class) == Access::Private) else {
            return false;
        };
        let may_be_pasted = || {
            let stem = format!("{}.", paths::stem(path));
            let includes_it = |line: &[u8]| line.contains_str("include") && line.contains_str(&stem);
            let class_name = class.class_name();
            let homes = self.spellers.code_with(Family::C, &[class_name.as_ref().map_or("", Place::text)]);
            homes.iter().any(|home| self.lookup.side.bytes(home).is_none_or(|it| it.lines().any(includes_it)))
        };
        class.class_name().is_some_and(|name| !has_word(text, name.text()))
            && !class.inside().any(|it| it.text() == "friend" || it.text().contains("FRIEND"))
            && !may_be_pasted()
    }

    /// A library's macro may also define a method of a class that it is handed, or go through a friend.
    pub fn is_open_to_a_macro(&self, call: &Place, member: &Place, class: &Place) -> bool {
        class.class_name().is_none_or(|name| is_handed(call, name.text()))
            || class.inside().any(|it| it.text() == "friend")
            || self.can_use(call, member, class, &mut Vec::new())
    }

    /// A macro has the access of the code that expands it.
    pub fn can_use(&self, usage: &Place, member: &Place, class: &Place, seen: &mut Vec<Place>) -> bool {
        let name = usage.to(0);
        if !usage.source.is_a_macro() || access(member, class) == Access::Public {
            return self.can_reach(usage, member, class);
        } else if seen.contains(&name) {
            return false;
        }
        seen.push(name.clone());
        self.places(name.text()).iter().any(|call| self.can_use(call, member, class, seen))
    }
}

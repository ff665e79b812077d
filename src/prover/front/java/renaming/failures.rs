//! The code that reads the message which the JVM makes for a null or a failed cast. It has the names of the expression.

use super::state::JavaRenaming;
use crate::prover::front::java::complaints::is_no_data;
use crate::prover::front::java::grammar::{TYPES, field, kind};
use crate::prover::front::trees::Site;
use crate::prover::model::{Kind, Tie};
use crate::prover::words::has_word;

const GENERAL: [&str; 3] = ["Exception", "RuntimeException", "Throwable"];

/// Whether a handler makes text of its exception for more than a log, another exception, a trace or a test's verdict.
fn shows_its_exception(parameter: Site) -> bool {
    let Some((name, handler)) = parameter.field(field::name).zip(parameter.parent()) else { return false };
    let is_shown = |used: &Site| {
        let (lead, rest) =
            (used.file().text(handler.start()..used.start()), used.file().text_from(used.end()));
        let is_text = says!(rest, r"(?-u)^\s*\.\s*(get(Localized)?Message|toString)\b")
            || used.is_in(kind::binary_expression)
            || (used.is_in(kind::argument_list)
                && says!(lead, r"(?-u)\b(print\w*|format\w*|valueOf|append)\([^;]*$"));
        is_text && !is_no_data(lead) && !says!(lead, r"(?-u)(\bassert\w*\(|System\.err\.)[^;]*$")
    };
    handler.spelled(&name.text()).iter().filter(|used| **used != name).any(is_shown)
}

/// Whether the message of a failure at this use of a name has the name.
fn may_fail(used: Site, what: Kind) -> bool {
    match what {
        Kind::Type => {
            used.parent().is_some_and(|it| it.is(kind::cast_expression) || it.is_in(kind::cast_expression))
        }
        _ => {
            used.lineage().take(2).any(|it| [field::object, field::array].contains(&it.role()))
                || (what == Kind::Method
                    && used.parent().is_some_and(|call| call.field(field::object).is_some()))
        }
    }
}

impl JavaRenaming<'_> {
    /// A handler that asks for such a failure may get one from anywhere. A general one gets those of its own `try`, and
    /// only reports a crash further in.
    pub fn failure_that_shows(&self, name: Site, what: Kind) -> Option<Tie> {
        let word = name.text();
        let shown_by = |parameter: Site| Tie::Shown(format!("the handler at {}", parameter.place()));
        let asks = |exception: &str| {
            let parameters =
                self.trees.spelled(exception).into_iter().filter(|it| it.is_in(kind::catch_type));
            parameters
                .filter_map(|it| it.enclosing(&[kind::catch_formal_parameter]))
                .find(|it| shows_its_exception(*it))
        };
        let uses = if name.local().is_some() {
            name.enclosing(&TYPES)?.spelled(&word)
        } else {
            self.trees.spelled(&word)
        };
        let mut failing = uses.into_iter().filter(|used| may_fail(*used, what)).peekable();
        let is_a_cast = what == Kind::Type;
        if let Some(parameter) = (is_a_cast || failing.peek().is_some())
            .then(|| asks(if is_a_cast { "ClassCastException" } else { "NullPointerException" }))
            .flatten()
        {
            return Some(shown_by(parameter));
        }
        let bodies = failing.flat_map(Site::lineage).filter(|it| it.role() == field::body);
        let handlers = bodies.filter_map(Site::parent).flat_map(Site::parts).flat_map(Site::parts);
        let mut general = handlers.filter(|it| {
            it.is(kind::catch_formal_parameter) && GENERAL.iter().any(|class| has_word(it.bytes(), class))
        });
        general.find(|it| shows_its_exception(*it)).map(shown_by)
    }
}

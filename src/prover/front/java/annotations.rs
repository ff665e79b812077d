//! Annotations: which mean the same anywhere, and which reach the code inside a class or a package.

use bstr::ByteSlice;
use itertools::Itertools;

use crate::prover::project::java::lexer::{code, dotted};
use crate::prover::words::is_among;

/// They say something about what they stand on, and nothing looks for it by them.
const INERT: &str = "Beta CanIgnoreReturnValue CheckForNull Contract Deprecated NonNull Nonnull NotNull Nullable \
    SafeVarargs SuppressFBWarnings SuppressWarnings VisibleForTesting";
/// They make a method a test.
const TESTS: &str = "ParameterizedTest RepeatedTest Test TestFactory TestTemplate";
/// They say how one test is run, and name no other member.
const OF_TESTS: &str = "CsvSource Disabled DisabledForJreRange DisabledOnJre DisabledOnOs DisplayName EmptySource \
    EnabledForJreRange EnabledOnJre EnabledOnOs EnumSource Ignore NullAndEmptySource NullSource Tag Timeout \
    ValueSource";

pub struct Annotation {
    /// Without its package.
    pub name: String,
    /// With its arguments.
    pub text: String,
}

pub fn is_inert(name: &str) -> bool {
    is_among(INERT, name)
}

pub fn makes_a_test(name: &str) -> bool {
    is_among(TESTS, name)
}

impl Annotation {
    /// Whether a test that has it runs in the same way in any class that is set up alike.
    pub fn goes_with_a_test(&self) -> bool {
        // TestNG's may name the methods that give it data.
        let names_another = self.name == "Test" && self.text.contains('"');
        (makes_a_test(&self.name) || is_among(OF_TESTS, &self.name)) && !names_another
    }

    /// Whether it changes how a checker or another compiler reads all the code inside it.
    pub fn is_a_default(&self) -> bool {
        ["Null", "null", "Incompatible", "CheckReturnValue", "Generated"]
            .iter()
            .any(|part| self.name.contains(part))
    }
}

/// Those among the modifiers that a declaration starts with.
pub fn annotations(declaration: &[u8]) -> Vec<Annotation> {
    const MODIFIERS: &str = "abstract default final private protected public static strictfp synchronized native \
        transient volatile sealed non -";
    let (mut lexemes, mut found) = (code(declaration), Vec::new());
    while let Some(lexeme) =
        lexemes.next_if(|next| next.is("@") || is_among(MODIFIERS, &next.text.to_str_lossy()))
    {
        let words = if lexeme.is("@") { dotted(&mut lexemes) } else { Vec::new() };
        let Some(name) = words.last().filter(|name| *name != "interface").cloned() else { continue };
        let mut depth = 0;
        let arguments = lexemes.peeking_take_while(|next| {
            let is_inside = depth > 0 || next.is("(");
            depth += isize::from(next.is("(")) - isize::from(next.is(")"));
            is_inside
        });
        let arguments: String = arguments.map(|part| part.text.to_str_lossy()).collect();
        found.push(Annotation { text: format!("@{name}{arguments}"), name });
    }
    found
}

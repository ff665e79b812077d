//! What each statement of an item declares, and which of those each word means.
//!
//! No word is known to be a type, so a statement is a declaration when it would mean nothing as an expression.
//! One that is missed leaves its name to mean whatever is further out, so that both must change together.

mod binding;
mod declarators;
mod statements;
mod table;

pub use table::{Class, Declared, Home, Scopes};

use super::lexer::{Lexeme, code_of};
use table::Reader;

/// `home` is where the first statement stands.
pub fn read(lexemes: &[Lexeme], home: Home) -> Scopes {
    let code = code_of(lexemes);
    let mut reader = Reader::new(&code);
    if reader.scopes.is_balanced {
        reader.statements(home);
    }
    reader.bind(lexemes)
}

/// For the parts of a directive. Only a macro's parameters are declared.
pub fn read_macro(parts: &[Lexeme], is_a_definition: bool) -> Scopes {
    let code = code_of(parts);
    let mut reader = Reader::new(&code);
    if is_a_definition {
        reader.macro_parameters();
    }
    reader.bind(&[])
}

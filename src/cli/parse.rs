//! Reads the command line against the table.

use std::ffi::{OsStr, OsString};

use lexopt::{Arg, Parser};

use super::options::{Flag, Value, WHEN};
use super::table::{self, Command};
use crate::error::{Error, Result};

pub struct Invocation {
    pub command: &'static Command,
    /// Booleans hold `true` or `false`, as in git config.
    given: Vec<(&'static Flag, OsString)>,
}

impl Invocation {
    pub fn parse(args: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let command = &table::MAIN;
        let mut invocation = Self { command, given: Vec::new() };
        let listing = format!("`{} -h` lists the options", command.name());
        invocation.read(&mut Parser::from_args(args)).map_err(|error| error.hint(listing))?;
        Ok(invocation)
    }

    /// The last value given for `flag`.
    pub fn value(&self, flag: &Flag) -> Option<&OsStr> {
        self.given.iter().rfind(|(given, _)| given.name == flag.name).map(|(_, value)| value.as_os_str())
    }

    fn read(&mut self, parser: &mut Parser) -> Result<()> {
        while let Some(arg) = parser.next().map_err(|error| Error::new(error.to_string()))? {
            let mut flags = self.command.flags.iter().copied();
            let (flag, negated) = match arg {
                Arg::Long(name) => match flags.find(|flag| flag.spellings().any(|known| known == name)) {
                    Some(flag) => (flag, flag.name != name),
                    None => return Err(Error::new(format!("unknown option '--{name}'"))),
                },
                Arg::Short(letter) => match flags.find(|flag| flag.short == Some(letter)) {
                    Some(flag) => (flag, false),
                    None => return Err(Error::new(format!("unknown option '-{letter}'"))),
                },
                Arg::Value(word) => {
                    return Err(Error::new(format!("unexpected argument '{}'", word.display())));
                }
            };
            self.given.push((flag, read_value(flag, negated, parser)?));
        }
        Ok(())
    }
}

fn read_value(flag: &Flag, negated: bool, parser: &mut Parser) -> Result<OsString> {
    let value = match flag.value {
        Value::When if negated => "never".into(),
        Value::When => (parser.optional_value())
            .or_else(|| parser.try_raw_args()?.next_if(|next| WHEN.iter().any(|known| next == *known)))
            .unwrap_or_else(|| "always".into()),
        Value::Action | Value::Boolean => (!negated).to_string().into(),
        _ => (parser.value().ok().filter(|value| !value.is_empty()))
            .ok_or_else(|| Error::new(format!("--{} needs a value", flag.name)))?,
    };
    let choices = match flag.value {
        Value::Choice(_, choices) => choices,
        Value::When => WHEN,
        _ => return Ok(value),
    };
    check_choice(&format!("--{}", flag.name), &value, choices).map(OsString::from)
}

pub(super) fn check_choice(source: &str, value: &OsStr, choices: &[&'static str]) -> Result<&'static str> {
    choices.iter().copied().find(|choice| value == *choice).ok_or_else(|| {
        Error::new(format!("{source} must be one of {}, not '{}'", choices.join(", "), value.display()))
    })
}

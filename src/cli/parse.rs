//! Reads the command line against the table.

use std::ffi::{OsStr, OsString};

use lexopt::{Arg, Parser};

use super::options::{Flag, Value, WHEN};
use super::table::{self, COMMANDS, Command};
use crate::error::{Error, Result};

pub struct Invocation {
    pub command: &'static Command,
    /// Booleans hold `true` or `false`, as in git config.
    given: Vec<(&'static Flag, OsString)>,
    pub operands: Vec<OsString>,
    /// What follows `--`, for a command that takes paths.
    pub paths: Vec<OsString>,
}

impl Invocation {
    pub fn parse(args: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let args: Vec<OsString> = args.into_iter().collect();
        let (command, rest) = find_command(&args)?;
        let mut invocation = Self { command, given: Vec::new(), operands: Vec::new(), paths: Vec::new() };
        let listing = format!("`{} -h` lists the options", command.name());
        invocation.read(&mut Parser::from_args(rest)).map_err(|error| error.hint(listing))?;
        Ok(invocation)
    }

    pub fn values(&self, flag: &Flag) -> impl Iterator<Item = &OsStr> {
        let given = self.given.iter().filter(|(given, _)| given.name == flag.name);
        given.map(|(_, value)| value.as_os_str())
    }

    /// The last value given for `flag`.
    pub fn value(&self, flag: &Flag) -> Option<&OsStr> {
        self.values(flag).last()
    }

    /// Returns whether paths came next, and so ended the command line.
    fn read_paths(&mut self, parser: &mut Parser) -> bool {
        let takes_paths = self.command.operands.as_ref().is_some_and(|operands| operands.takes_paths);
        let rest = parser.try_raw_args().filter(|rest| takes_paths && rest.peek() == Some("--".as_ref()));
        rest.map(|rest| self.paths.extend(rest.skip(1))).is_some()
    }

    fn read(&mut self, parser: &mut Parser) -> Result<()> {
        while !self.read_paths(parser)
            && let Some(arg) = parser.next().map_err(|error| Error::new(error.to_string()))?
        {
            let mut flags = self.command.flags();
            let (flag, negated) = match arg {
                Arg::Long(name) => match flags.find(|flag| flag.spellings().any(|known| known == name)) {
                    Some(flag) => (flag, flag.name != name),
                    None => return Err(unknown_option(self.command, name)),
                },
                Arg::Short(letter) => match flags.find(|flag| flag.short == Some(letter)) {
                    Some(flag) => (flag, false),
                    None => return Err(Error::new(format!("unknown option '-{letter}'"))),
                },
                Arg::Value(word) if self.command.operands.is_some() => {
                    self.operands.push(word);
                    continue;
                }
                Arg::Value(word) => {
                    let error = Error::new(format!("unexpected argument '{}'", word.display()));
                    let is_command = table::next_words(&[]).iter().any(|(known, _)| word == *known);
                    return Err(if is_command {
                        error.hint("put the command before the options")
                    } else {
                        error
                    });
                }
            };
            self.given.push((flag, read_value(flag, negated, parser)?));
            let is_a_value =
                |next: &OsStr| flag.value == Value::Revisions && !next.as_encoded_bytes().starts_with(b"-");
            while let Some(more) = parser.try_raw_args().and_then(|mut rest| rest.next_if(is_a_value)) {
                self.given.push((flag, more));
            }
        }
        Ok(())
    }
}

fn find_command(args: &[OsString]) -> Result<(&'static Command, &[OsString])> {
    let mut words: Vec<&'static str> = Vec::new();
    loop {
        let (choices, rest) = (table::next_words(&words), &args[words.len()..]);
        let next = rest.first().map(|arg| arg.to_string_lossy());
        let names = || choices.iter().map(|(word, _)| *word);
        if let Some(word) = names().find(|word| next.as_deref() == Some(word)) {
            words.push(word);
            continue;
        }
        let listing = || format!("the commands here are: {}", names().collect::<Vec<_>>().join(", "));
        return match (COMMANDS.iter().find(|command| command.words == words), next.as_deref()) {
            (_, Some(word)) if !word.starts_with('-') && !choices.is_empty() => {
                let error = Error::new(format!("unknown command '{word}'"));
                Err(match nearest(word, names().map(String::from)) {
                    Some(known) => error.hint(format!("did you mean '{known}'?")),
                    None if word == "help" => {
                        error.hint("for the options, run `git verify-chain [COMMAND] -h`")
                    }
                    None => error.hint(listing()).hint("a branch to verify goes after --branch"),
                })
            }
            (Some(command), _) => Ok((command, rest)),
            (None, Some("-h" | "--help")) => Ok((&table::MAIN, rest)),
            (None, _) => Err(Error::new(format!("'{}' needs a command", words.join(" "))).hint(listing())),
        };
    }
}

fn unknown_option(command: &Command, name: &str) -> Error {
    let error = Error::new(format!("unknown option '--{name}'"));
    match nearest(name, command.flags().flat_map(|flag| flag.spellings())) {
        Some(known) => error.hint(format!("did you mean '--{known}'?")),
        None => error,
    }
}

/// The candidate that `typed` misspells, shortens or lengthens, if there is one.
fn nearest(typed: &str, candidates: impl Iterator<Item = String>) -> Option<String> {
    let typed = typed.to_lowercase();
    let scored = candidates.map(|known| (strsim::damerau_levenshtein(&typed, &known), known));
    let is_close = |(distance, known): &(usize, String)| {
        *distance <= known.len().div_ceil(3)
            || (typed.len() > 2 && known.starts_with(&typed))
            || typed.starts_with(known)
    };
    scored.filter(is_close).min().map(|(_, known)| known)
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
    match flag.value.choices() {
        Some(choices) if !choices.iter().any(|choice| value == *choice) => Err(Error::new(format!(
            "--{} must be one of {}, not '{}'",
            flag.name,
            choices.join(", "),
            value.display()
        ))),
        _ => Ok(value),
    }
}

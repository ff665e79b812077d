//! bash, through git's own completion, which calls `_git_verify_chain`.

use super::{GENERATED, places};
use crate::cli::options::Value;
use crate::cli::table::next_words;

pub fn render() -> String {
    let mut cases = String::new();
    for (words, command) in places() {
        let flags: Vec<_> = command.iter().flat_map(|command| command.flags()).collect();
        cases += &format!("    \"{}\")\n      case \"$option\" in\n", words.join(" "));
        for flag in flags.iter().filter(|flag| flag.value.placeholder().is_some()) {
            let mut patterns = vec![format!("--{}=", flag.name)];
            if flag.value.is_required() {
                patterns.push(format!("--{}", flag.name));
                patterns.extend(flag.short.map(|letter| format!("-{letter}")));
            }
            cases += &format!("        {}) {}; return ;;\n", patterns.join(" | "), complete(flag.value));
        }
        let options: Vec<String> =
            flags.iter().flat_map(|flag| flag.spellings()).map(|name| format!("--{name}")).collect();
        let next: Vec<&str> = next_words(words).into_iter().map(|(word, _)| word).collect();
        let otherwise = match command.and_then(|command| command.operands.as_ref()) {
            Some(operands) => complete(operands.value),
            None if next.is_empty() => ":".to_owned(),
            None => format!("((index < cword)) || __gitcomp \"{}\"", next.join(" ")),
        };
        cases += &format!(
            "      esac\n      case \"$cur\" in\n        -*) __gitcomp_nl $'{}' ;;\n        *) {otherwise} ;;\n      esac\n      ;;\n",
            options.join("\\n")
        );
    }
    let known: Vec<String> =
        places().iter().skip(1).map(|(words, _)| format!("\"{}\"", words.join(" "))).collect();
    let known = known.join(" | ");
    format!(
        r#"{GENERATED}
# shellcheck shell=bash disable=SC2154 # git's completion sets cur, prev, words and cword

__git_verify_chain_paths() {{
  compopt -o filenames 2>/dev/null
  COMPREPLY=()
  local found
  while IFS= read -r found; do COMPREPLY+=("$found"); done < <(compgen "$1" -- "$value")
}}

_git_verify_chain() {{
  local index=$((${{__git_cmd_idx:-1}} + 1)) place="" longer option="$prev" value="$cur"
  while ((index < cword)); do
    longer="${{place:+$place }}${{words[index]}}"
    case "$longer" in
      {known}) place="$longer" index=$((index + 1)) ;;
      *) break ;;
    esac
  done
  case "$cur" in
    --*=*) option="${{cur%%=*}}=" value="${{cur#*=}}" ;;
  esac
  case "$place" in
{cases}  esac
}}
"#
    )
}

fn complete(value: Value) -> String {
    match (value, value.suggestions()) {
        (_, Some(choices)) => format!("__gitcomp \"{}\" \"\" \"$value\"", choices.join(" ")),
        (Value::Revision | Value::Revisions, _) => "__git_complete_refs --cur=\"$value\"".to_owned(),
        (Value::Folder, _) => "__git_verify_chain_paths -d".to_owned(),
        (Value::File, _) => "__git_verify_chain_paths -f".to_owned(),
        (Value::Program, _) => "__git_verify_chain_paths -c".to_owned(),
        _ => ":".to_owned(),
    }
}

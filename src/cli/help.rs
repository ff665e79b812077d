//! The text of `-h`.

use super::table::{COMMANDS, Command};

pub fn render(command: &Command) -> String {
    let mut text = format!("usage: {} {}\n\n{}.\n\n", command.name(), command.arguments(), command.summary);
    for flag in command.flags() {
        text += &format!("    {:<23} {}\n", flag.usage(), flag.summary);
    }
    if command.words.is_empty() {
        text += "\nCommands, each with its own -h:\n\n";
        for other in COMMANDS.iter().filter(|other| !other.words.is_empty()) {
            text += &format!("    {:<23} {}\n", other.words.join(" "), other.summary);
        }
    }
    text
}

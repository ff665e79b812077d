//! The text of `-h`.

use super::table::Command;

pub fn render(command: &Command) -> String {
    let mut text = format!("usage: {}\n\n{}.\n\n", command.synopsis(), command.summary);
    for flag in command.flags {
        text += &format!("    {:<23} {}\n", flag.usage(), flag.summary);
    }
    text
}

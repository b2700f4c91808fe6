//! Decides a `test` or `[`, where its answer is plain.

use crate::shell::machine::Presence;
use crate::shell::value::Value;

/// `None` if only running the test would tell. `presence` says what is at a path, if that is known.
pub fn holds(words: &[Value], presence: &dyn Fn(&Value) -> Option<Presence>) -> Option<bool> {
    match words {
        [negation, operator, operand] if negation.is("!") => {
            Some(!unary(operator, operand, presence)?)
        }
        [operator, operand] => unary(operator, operand, presence),
        [left, operator, right] => {
            let (left, right) = (left.known()?, right.known()?);
            // In `[[`, the right side may be a pattern.
            if right.contains(['*', '?', '[']) {
                return None;
            }
            match operator.known()? {
                "=" | "==" => Some(left == right),
                "!=" => Some(left != right),
                _ => None,
            }
        }
        _ => None,
    }
}

fn unary(
    operator: &Value,
    operand: &Value,
    presence: &dyn Fn(&Value) -> Option<Presence>,
) -> Option<bool> {
    match operator.known()? {
        "-e" => Some(presence(operand)? != Presence::Absent),
        "-f" => Some(presence(operand)? == Presence::File),
        "-d" => Some(presence(operand)? == Presence::Directory),
        _ => None,
    }
}

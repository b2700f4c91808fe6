//! What a key or a new look does to the state. Whatever reaches outside it is returned as an effect.

use std::collections::HashMap;

use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::state::{Mode, Snapshot, State};
use crate::base::text;
use crate::session::{Session, Status, event};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Jump,
    Ring,
    Repaint,
    Suspend,
    Resume,
    Quit,
}

pub fn listing(state: &mut State, snapshot: Snapshot) -> Option<Effect> {
    let rings = has_news(&state.snapshot, &snapshot.sessions);
    state.snapshot = snapshot;
    state.arrange();
    rings.then_some(Effect::Ring)
}

/// Whether a session has begun to wait, or has finished a turn.
fn has_news(before: &Snapshot, after: &[Session]) -> bool {
    let known: HashMap<_, _> = before
        .sessions
        .iter()
        .chain(&before.others)
        .map(|row| (row.key, row))
        .collect();
    after.iter().any(|now| match known.get(&now.key) {
        Some(previous) => event::turn(previous, now).is_some(),
        None => now.status == Status::Waiting,
    })
}

pub fn key(state: &mut State, key: KeyEvent) -> Option<Effect> {
    state.failure = None;
    let code = match (key.modifiers.contains(KeyModifiers::CONTROL), key.code) {
        (true, KeyCode::Char('c')) => return Some(Effect::Quit),
        (true, KeyCode::Char('z')) => return Some(Effect::Suspend),
        (true, KeyCode::Char('l')) => return Some(Effect::Repaint),
        (true, KeyCode::Char('u')) => {
            set_filter(state, String::new());
            return None;
        }
        (true, KeyCode::Char('n')) => KeyCode::Down,
        (true, KeyCode::Char('p')) => KeyCode::Up,
        (true, KeyCode::Char('h')) => KeyCode::Backspace,
        (true, KeyCode::Char('j')) => KeyCode::Enter,
        (true, _) => return None,
        (false, code) => code,
    };
    match state.mode {
        Mode::Browsing => return browse(state, code),
        Mode::Filtering => edit_filter(state, code),
        Mode::Help => state.mode = Mode::Browsing,
        Mode::Reading(line) => state.mode = scroll(line, code, state),
    }
    None
}

fn browse(state: &mut State, code: KeyCode) -> Option<Effect> {
    match code {
        KeyCode::Enter => return Some(Effect::Jump),
        KeyCode::Esc if !state.filter.is_empty() => set_filter(state, String::new()),
        KeyCode::Char('q') | KeyCode::Esc => return Some(Effect::Quit),
        KeyCode::Char('/') => state.mode = Mode::Filtering,
        KeyCode::Char(' ') => state.mode = Mode::Reading(0),
        KeyCode::Char('?') => state.mode = Mode::Help,
        KeyCode::Char('s') => {
            state.order = (state.order + 1) % state.settings.orders.len().max(1);
            state.is_reversed = false;
            state.arrange();
        }
        KeyCode::Char('r') => {
            state.is_reversed = !state.is_reversed;
            state.arrange();
        }
        KeyCode::Char('j') => step(state, KeyCode::Down),
        KeyCode::Char('k') => step(state, KeyCode::Up),
        KeyCode::Char('g') => step(state, KeyCode::Home),
        KeyCode::Char('G') => step(state, KeyCode::End),
        code => step(state, code),
    }
    None
}

/// Any key that doesn't scroll goes back to the table.
fn scroll(line: usize, code: KeyCode, state: &State) -> Mode {
    let line = match code {
        KeyCode::Up | KeyCode::Char('k') => line.saturating_sub(1),
        KeyCode::Down | KeyCode::Char('j') => line + 1,
        KeyCode::PageUp => line.saturating_sub(state.page()),
        KeyCode::PageDown => line + state.page(),
        KeyCode::Home | KeyCode::Char('g') => 0,
        KeyCode::End | KeyCode::Char('G') => usize::MAX,
        _ => return Mode::Browsing,
    };
    Mode::Reading(line.min(state.reply().len().saturating_sub(state.page())))
}

fn edit_filter(state: &mut State, code: KeyCode) {
    let mut filter = state.filter.clone();
    match code {
        KeyCode::Enter => state.mode = Mode::Browsing,
        KeyCode::Backspace if filter.is_empty() => state.mode = Mode::Browsing,
        KeyCode::Backspace => _ = filter.pop(),
        KeyCode::Esc => {
            state.mode = Mode::Browsing;
            filter.clear();
        }
        KeyCode::Char(c) if !text::is_unsafe(c) => filter.push(c),
        code => step(state, code),
    }
    set_filter(state, filter);
}

fn set_filter(state: &mut State, filter: String) {
    state.filter = filter;
    state.arrange();
}

fn step(state: &mut State, code: KeyCode) {
    let (row, page) = (state.cursor(), state.page());
    state.choose(match code {
        KeyCode::Up => row.saturating_sub(1),
        KeyCode::Down => row + 1,
        KeyCode::PageUp => row.saturating_sub(page),
        KeyCode::PageDown => row + page,
        KeyCode::Home => 0,
        KeyCode::End => usize::MAX,
        _ => row,
    });
}

//! Applies a key or a new listing to the state. Any other work is returned as a side effect.

use std::collections::HashMap;

use ratatui_crossterm::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::state::{ViewListing, ViewMode, ViewState};
use crate::base::text;
use crate::session::{Session, Status, event};

/// Work outside the state, which the event loop does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideEffect {
    Jump,
    RingBell,
    Repaint,
    Suspend,
    Resume,
    Quit,
}

pub fn apply_listing(state: &mut ViewState, listing: ViewListing) -> Option<SideEffect> {
    let should_ring = any_needs_attention(&state.listing, &listing.sessions);
    state.listing = listing;
    state.rebuild_rows();
    should_ring.then_some(SideEffect::RingBell)
}

/// Whether a session has begun to wait, or has finished a turn, since the previous listing.
fn any_needs_attention(previous: &ViewListing, sessions: &[Session]) -> bool {
    let previous_by_key: HashMap<_, _> = previous
        .including_filtered_out()
        .map(|session| (session.key, session))
        .collect();
    sessions
        .iter()
        .any(|session| match previous_by_key.get(&session.key) {
            Some(previous) => event::turn_transition(previous, session).is_some(),
            None => session.status == Status::Waiting,
        })
}

pub fn apply_key(state: &mut ViewState, key: KeyEvent) -> Option<SideEffect> {
    state.jump_error = None;
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        apply_control_key(state, key.code)
    } else {
        apply_plain_key(state, key.code)
    }
}

/// Handles a key that is pressed with Ctrl, in any mode.
fn apply_control_key(state: &mut ViewState, code: KeyCode) -> Option<SideEffect> {
    match code {
        KeyCode::Char('c') => Some(SideEffect::Quit),
        KeyCode::Char('z') => Some(SideEffect::Suspend),
        KeyCode::Char('l') => Some(SideEffect::Repaint),
        KeyCode::Char('u') => {
            clear_filter(state);
            None
        }
        KeyCode::Char('n') => apply_plain_key(state, KeyCode::Down),
        KeyCode::Char('p') => apply_plain_key(state, KeyCode::Up),
        KeyCode::Char('h') => apply_plain_key(state, KeyCode::Backspace),
        KeyCode::Char('j') => apply_plain_key(state, KeyCode::Enter),
        _ => None,
    }
}

fn apply_plain_key(state: &mut ViewState, code: KeyCode) -> Option<SideEffect> {
    match state.mode {
        ViewMode::Browsing => return browse(state, code),
        ViewMode::Filtering => edit_filter(state, code),
        ViewMode::Help => state.mode = ViewMode::Browsing,
        ViewMode::Reading { first_line } => scroll_reply(state, first_line, code),
    }
    None
}

fn browse(state: &mut ViewState, code: KeyCode) -> Option<SideEffect> {
    match code {
        KeyCode::Enter => return Some(SideEffect::Jump),
        KeyCode::Esc if !state.filter.is_empty() => clear_filter(state),
        KeyCode::Char('q') | KeyCode::Esc => return Some(SideEffect::Quit),
        KeyCode::Char('/') => state.mode = ViewMode::Filtering,
        KeyCode::Char(' ') => state.mode = ViewMode::Reading { first_line: 0 },
        KeyCode::Char('?') => state.mode = ViewMode::Help,
        KeyCode::Char('s') => {
            state.order_index = (state.order_index + 1) % state.settings.orders.len().max(1);
            state.is_reversed = false;
            state.rebuild_rows();
        }
        KeyCode::Char('r') => {
            state.is_reversed = !state.is_reversed;
            state.rebuild_rows();
        }
        code => move_selection(state, code),
    }
    None
}

/// Scrolls the reply. A key that doesn't scroll goes back to the table.
fn scroll_reply(state: &mut ViewState, first_line: usize, code: KeyCode) {
    let Some(wanted) = position_after_key(first_line, state.page_size(), code) else {
        state.mode = ViewMode::Browsing;
        return;
    };
    let start_of_last_page = state.reply_lines().len().saturating_sub(state.page_size());
    state.mode = ViewMode::Reading {
        first_line: wanted.min(start_of_last_page),
    };
}

fn edit_filter(state: &mut ViewState, code: KeyCode) {
    match code {
        KeyCode::Enter => state.mode = ViewMode::Browsing,
        KeyCode::Backspace if state.filter.is_empty() => state.mode = ViewMode::Browsing,
        KeyCode::Backspace => {
            state.filter.pop();
        }
        KeyCode::Esc => {
            state.mode = ViewMode::Browsing;
            state.filter.clear();
        }
        KeyCode::Char(c) if !text::is_unsafe(c) => state.filter.push(c),
        code => move_selection(state, code),
    }
    state.rebuild_rows();
}

fn clear_filter(state: &mut ViewState) {
    state.filter.clear();
    state.rebuild_rows();
}

fn move_selection(state: &mut ViewState, code: KeyCode) {
    let row = state.selected_row();
    let wanted = position_after_key(row, state.page_size(), code);
    state.select_row(wanted.unwrap_or(row));
}

/// Returns the row or line that a key moves to, which may be beyond the last one. Returns `None`
/// for a key that doesn't move.
fn position_after_key(position: usize, page_size: usize, code: KeyCode) -> Option<usize> {
    match code {
        KeyCode::Up | KeyCode::Char('k') => Some(position.saturating_sub(1)),
        KeyCode::Down | KeyCode::Char('j') => Some(position + 1),
        KeyCode::PageUp => Some(position.saturating_sub(page_size)),
        KeyCode::PageDown => Some(position + page_size),
        KeyCode::Home | KeyCode::Char('g') => Some(0),
        KeyCode::End | KeyCode::Char('G') => Some(usize::MAX),
        _ => None,
    }
}

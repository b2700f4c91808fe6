//! Owns the terminal: takes it over, sends it what has changed, and gives it back.

use std::io::{self, Write};

use ratatui_core::backend::Backend;
use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_crossterm::CrosstermBackend;
use ratatui_crossterm::crossterm::terminal::{
    self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap,
    EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use ratatui_crossterm::crossterm::{cursor, execute, queue, style};

/// No display is larger, and a frame's memory follows its size.
const MAX_SIDE: u16 = 1000;

/// ratatui's own `Terminal` writes on every frame, and panics when it is dropped after a hang-up.
pub struct Screen {
    /// What the terminal shows, if that is known.
    shown: Option<Buffer>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        // The frame has colours only if they are wanted, whatever NO_COLOR says.
        style::force_color_output(true);
        // A release build aborts on a panic, and drops nothing.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
        }));
        let mut screen = Self { shown: None };
        screen.take()?;
        Ok(screen)
    }

    /// Takes the terminal over, whatever state it was left in.
    pub fn take(&mut self) -> io::Result<()> {
        self.forget();
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        // Without wrapping, a character that is wider than expected can't push the rows down.
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            cursor::Hide
        )
    }

    /// Gives the terminal back for as long as `other` runs.
    pub fn lend<T>(&mut self, other: impl FnOnce() -> T) -> io::Result<T> {
        give_back();
        let result = other();
        self.take().map(|()| result)
    }

    pub fn area() -> Rect {
        let (width, height) =
            terminal_size::terminal_size().map_or((80, 24), |(width, height)| (width.0, height.0));
        Rect::new(0, 0, width.min(MAX_SIDE), height.min(MAX_SIDE))
    }

    /// Makes the next frame a whole one.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// Sends the cells that differ, in one write, or nothing.
    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        if self.shown.as_ref() == Some(&frame) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate)?;
        let before = match self.shown.take() {
            Some(before) if before.area == frame.area => before,
            _ => {
                queue!(bytes, Clear(ClearType::All))?;
                Buffer::empty(frame.area)
            }
        };
        CrosstermBackend::new(&mut bytes).draw(before.diff(&frame).into_iter())?;
        queue!(bytes, EndSynchronizedUpdate)?;
        self.shown = Some(frame);
        send(&bytes)
    }

    pub fn ring(&self) -> io::Result<()> {
        send(b"\x07")
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn send(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// After a hang-up there is nothing left to restore, so errors don't matter.
fn give_back() {
    let _ = execute!(
        io::stdout(),
        cursor::Show,
        EnableLineWrap,
        LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}

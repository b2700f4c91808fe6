//! Takes the terminal over, sends it the cells that have changed, and restores it.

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

/// The most cells in either direction. No display is larger, and a frame's memory grows with it.
const MAX_SIDE: u16 = 1000;
/// The size of a terminal that doesn't report one.
const DEFAULT_AREA: Rect = Rect::new(0, 0, 80, 24);
const BELL: &[u8] = b"\x07";

/// The terminal in raw mode, on its alternate screen. The terminal is restored when this is
/// dropped.
///
/// ratatui's own `Terminal` is not used, because it writes on every frame, and panics when it is
/// dropped after a hang-up.
pub struct FullScreen {
    /// The frame that the terminal shows, if that is known.
    shown: Option<Buffer>,
}

impl FullScreen {
    pub fn open() -> io::Result<Self> {
        // A frame has colours only if they are wanted, so crossterm must not apply NO_COLOR itself.
        style::force_color_output(true);
        // A release build aborts on a panic and drops nothing, so the hook restores the terminal.
        let previous_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore_terminal();
            previous_hook(panic);
        }));
        let mut screen = Self { shown: None };
        screen.enter()?;
        Ok(screen)
    }

    /// Takes the terminal over, whatever state it was left in.
    pub fn enter(&mut self) -> io::Result<()> {
        self.invalidate();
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

    /// Restores the terminal for as long as `work` runs.
    pub fn leave_during<T>(&mut self, work: impl FnOnce() -> T) -> io::Result<T> {
        restore_terminal();
        let result = work();
        self.enter()?;
        Ok(result)
    }

    pub fn area() -> Rect {
        match terminal_size::terminal_size() {
            Some((width, height)) => Rect::new(0, 0, width.0.min(MAX_SIDE), height.0.min(MAX_SIDE)),
            None => DEFAULT_AREA,
        }
    }

    /// Forgets what the terminal shows, so that the next frame is sent whole.
    pub fn invalidate(&mut self) {
        self.shown = None;
    }

    /// Sends the cells that have changed, in one write. Nothing is written if none have.
    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        if self.shown.as_ref() == Some(&frame) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate)?;
        let previous = match self.shown.take() {
            Some(previous) if previous.area == frame.area => previous,
            _ => {
                queue!(bytes, Clear(ClearType::All))?;
                Buffer::empty(frame.area)
            }
        };
        CrosstermBackend::new(&mut bytes).draw(previous.diff(&frame).into_iter())?;
        queue!(bytes, EndSynchronizedUpdate)?;
        self.shown = Some(frame);
        write_and_flush(&bytes)
    }

    pub fn ring_bell(&self) -> io::Result<()> {
        write_and_flush(BELL)
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        restore_terminal();
    }
}

fn write_and_flush(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes)?;
    stdout.flush()
}

fn restore_terminal() {
    // After a hang-up there is nothing left to restore, so errors don't matter.
    let _ = execute!(
        io::stdout(),
        cursor::Show,
        EnableLineWrap,
        LeaveAlternateScreen
    );
    let _ = terminal::disable_raw_mode();
}

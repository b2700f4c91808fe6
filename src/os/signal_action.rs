//! What a signal asks of a full-screen program.

#[cfg_attr(windows, allow(dead_code, reason = "Windows has no job control"))]
pub enum SignalAction {
    Quit,
    Suspend,
    Resume,
}

//! Cursor. A running session is known by its process alone, and an ended one by its transcript.
//!
//! This reader has never been tried against the real program.

mod history;
mod messages;
mod spec;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use super::process_only::ProcessOnly;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan};
use crate::transcript::LogFormat;

pub struct Cursor;

impl Agent for Cursor {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&messages::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        ProcessOnly(&SPEC).running(scan, request)
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since).with_resume(spec::resume())
    }
}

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
use crate::discover::{AgentSpec, Findings, Request, Scan};
use crate::transcript::Format;

pub struct Cursor;

impl Agent for Cursor {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&messages::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        ProcessOnly(&SPEC).running(scan, request)
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since).resumed_by(spec::resume())
    }
}

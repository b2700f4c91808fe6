//! Finds Cline's ended sessions by their records.

use jiff::Timestamp;

use super::spec::SPEC;
use super::{record, transcript};
use crate::discover::{Findings, Request, Scan, ended};

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    record::read_recent(scan, since, |path, header| {
        ended::report(&SPEC, request, header, transcript::beside_record(path))
    })
}

//! Finds Cline's ended sessions by their records.

use jiff::Timestamp;

use super::spec::SPEC;
use super::{record, transcript};
use crate::discover::{Findings, ReadRequest, Scan, ended};

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    record::read_recent(scan, since, |path, header| {
        ended::build_report(&SPEC, request, header, transcript::beside_record(path))
    })
}

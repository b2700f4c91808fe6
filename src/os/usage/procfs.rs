//! Parses what Linux's `/proc` says of memory, CPU time and TCP sockets.

use std::time::Duration;

use super::{Pid, Sample};

pub struct TcpSocket {
    pub inode: u64,
    pub port: u16,
    pub other_port: u16,
    pub state: TcpState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TcpState {
    Listening,
    Established,
    Other,
}

/// Parses `/proc/<pid>/stat`, which counts in pages and clock ticks.
pub fn parse_sample(line: &[u8], page_bytes: u64, ticks_per_second: u64) -> Option<Sample> {
    // The name, in field 2, may itself hold ") ".
    let after_name = &line[memchr::memrchr(b')', line)? + 1..];
    let mut fields = std::str::from_utf8(after_name)
        .ok()?
        .split_ascii_whitespace();
    let parent = Pid::parse(fields.nth(1)?);
    // In user and in kernel mode, for itself and for its children.
    let mut ticks: u64 = 0;
    for field in fields.by_ref().skip(9).take(4) {
        ticks = ticks.checked_add(field.parse().ok()?)?;
    }
    let pages: u64 = fields.nth(6)?.parse().ok()?;
    Some(Sample {
        parent,
        resident_bytes: pages.checked_mul(page_bytes)?,
        cpu: Duration::from_millis(ticks.checked_mul(1000)?.checked_div(ticks_per_second)?),
    })
}

/// Whether `/proc/net/sockstat` or `sockstat6` counts none that listens or is connected.
pub fn has_no_tcp_socket(counts: &str) -> bool {
    let is_zero = |line: &str| {
        line.split_ascii_whitespace()
            .skip(1)
            .take(2)
            .eq(["inuse", "0"])
    };
    counts
        .lines()
        .any(|line| line.starts_with("TCP") && is_zero(line))
}

/// Parses a line of `/proc/net/tcp` or `tcp6`.
pub fn parse_tcp_socket(line: &str) -> Option<TcpSocket> {
    let fields: Vec<_> = line.split_ascii_whitespace().collect();
    let [_, address, other_address, state, _, _, _, _, _, inode, ..] = fields[..] else {
        return None;
    };
    let port = |address: &str| u16::from_str_radix(address.split_once(':')?.1, 16).ok();
    let state = match state {
        "0A" => TcpState::Listening,
        "01" => TcpState::Established,
        _ => TcpState::Other,
    };
    Some(TcpSocket {
        inode: inode.parse().ok()?,
        port: port(address)?,
        other_port: port(other_address)?,
        state,
    })
}

/// The inode and port in such a line, if that socket listens.
pub fn parse_listener(line: &str) -> Option<(u64, u16)> {
    let socket = parse_tcp_socket(line)?;
    (socket.state == TcpState::Listening).then_some((socket.inode, socket.port))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_sums_four_times_and_counts_pages() {
        let line = b"7 (a) 1 2) S 3 5 5 0 -1 0 11 12 13 14 100 20 4 1 20 0 1 0 250 999999 30 1 2\n";
        let expected = Sample {
            parent: Pid::new(3),
            resident_bytes: 30 << 14,
            cpu: Duration::from_millis(1250),
        };
        assert_eq!(parse_sample(line, 1 << 14, 100), Some(expected));
        assert_eq!(parse_sample(&line[..50], 1 << 14, 100), None);
    }

    #[test]
    fn only_a_count_of_zero_rules_a_table_out() {
        assert!(has_no_tcp_socket(
            "sockets: used 4\nTCP: inuse 0 orphan 0 tw 2 alloc 1 mem 0\n"
        ));
        assert!(has_no_tcp_socket("TCP6: inuse 0\nUDP6: inuse 3\n"));
        assert!(!has_no_tcp_socket("TCP6: inuse 10\nUDP6: inuse 0\n"));
        assert!(!has_no_tcp_socket(""));
    }

    #[test]
    fn only_a_socket_that_listens_has_a_port() {
        let line = |address: &str, state: &str| {
            format!(
                "  0: {address}:0BB8 {address}:0000 {state} 00000000:00000000 00:00000000 00000000  1000 0 4711 1"
            )
        };
        assert_eq!(parse_listener(&line("0100007F", "0A")), Some((4711, 3000)));
        assert_eq!(
            parse_listener(&line(&"0".repeat(32), "0A")),
            Some((4711, 3000))
        );
        assert_eq!(parse_listener(&line("0100007F", "01")), None);
        assert_eq!(
            parse_listener("  sl  local_address rem_address   st tx_queue"),
            None
        );
    }
}

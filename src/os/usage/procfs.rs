//! Parses what Linux's `/proc` says of TCP sockets.

/// A line of `/proc/net/tcp` or `tcp6`.
pub struct TcpSocket {
    pub inode: u64,
    pub port: u16,
    pub peer_port: u16,
    pub state: TcpState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TcpState {
    Listening,
    Established,
    Other,
}

/// Whether `/proc/net/sockstat` or `sockstat6` counts no TCP socket that listens or is connected.
pub fn has_no_tcp_socket(counts: &str) -> bool {
    counts
        .lines()
        .any(|line| line.starts_with("TCP") && has_none_in_use(line))
}

/// A line of counts starts like `TCP: inuse 0`.
fn has_none_in_use(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace().skip(1);
    words.next() == Some("inuse") && words.next() == Some("0")
}

/// Parses a line of `/proc/net/tcp` or `tcp6`.
pub fn parse_tcp_socket(line: &str) -> Option<TcpSocket> {
    let fields: Vec<_> = line.split_ascii_whitespace().collect();
    let [_, address, peer_address, state, _, _, _, _, _, inode, ..] = fields[..] else {
        return None;
    };
    let state = match state {
        "0A" => TcpState::Listening,
        "01" => TcpState::Established,
        _ => TcpState::Other,
    };
    Some(TcpSocket {
        inode: inode.parse().ok()?,
        port: parse_port(address)?,
        peer_port: parse_port(peer_address)?,
        state,
    })
}

/// An address reads `HOST:PORT`, in hexadecimal.
fn parse_port(address: &str) -> Option<u16> {
    let (_host, port) = address.split_once(':')?;
    u16::from_str_radix(port, 16).ok()
}

/// The inode and the port in a line of `/proc/net/tcp` or `tcp6`, if that socket listens.
pub fn parse_listener(line: &str) -> Option<(u64, u16)> {
    let socket = parse_tcp_socket(line)?;
    match socket.state {
        TcpState::Listening => Some((socket.inode, socket.port)),
        TcpState::Established | TcpState::Other => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
                "  0: {address}:0BB8 {address}:0000 {state} \
                 00000000:00000000 00:00000000 00000000  1000 0 4711 1"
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

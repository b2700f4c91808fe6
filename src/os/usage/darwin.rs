//! Interprets what macOS says of CPU time and sockets. It makes no calls, so that tests reach it anywhere.

use std::time::Duration;

/// A `socket_fdinfo` of `<sys/proc_info.h>`, which the libc crate lacks.
pub type SocketInfo = [u8; SIZE];

/// C: `sizeof(struct socket_fdinfo)`
const SIZE: usize = 792;
/// C: `offsetof(struct socket_fdinfo, psi.soi_kind)`
const KIND: usize = 256;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_lport)`
const LOCAL_PORT: usize = 268;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_state)`
const STATE: usize = 344;
/// C: `SOCKINFO_TCP`
const SOCKINFO_TCP: u32 = 2;
/// C: `TSI_S_LISTEN`
const TSI_S_LISTEN: u32 = 1;

pub fn listening_port(info: &SocketInfo) -> Option<u16> {
    let field = |offset: usize| info[offset..].first_chunk().copied().map(u32::from_ne_bytes);
    let listens = field(KIND)? == SOCKINFO_TCP && field(STATE)? == TSI_S_LISTEN;
    listens.then_some(u16::from_be(field(LOCAL_PORT)? as u16))
}

/// The sum of times in Mach's ticks. Only on Intel is one a nanosecond.
pub fn cpu_time(times: [u64; 4], [numerator, denominator]: [u32; 2]) -> Option<Duration> {
    let ticks: u128 = times.into_iter().map(u128::from).sum();
    let nanoseconds = (ticks * u128::from(numerator)).checked_div(denominator.into())?;
    Some(Duration::from_nanos(nanoseconds.try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tcp_socket_that_listens_has_a_port() {
        let socket = |kind: u32, state: u32| {
            let mut info = [0; 792];
            info[256..260].copy_from_slice(&kind.to_ne_bytes());
            info[268..272].copy_from_slice(&u32::from(3000u16.to_be()).to_ne_bytes());
            info[344..348].copy_from_slice(&state.to_ne_bytes());
            listening_port(&info)
        };
        assert_eq!(socket(2, 1), Some(3000));
        assert_eq!(socket(2, 4), None, "a connection");
        assert_eq!(socket(1, 1), None, "UDP");
    }

    #[test]
    fn ticks_are_scaled_as_on_apple_silicon() {
        assert_eq!(
            cpu_time([24_000_000, 12_000_000, 6_000_000, 6_000_000], [125, 3]),
            Some(Duration::from_secs(2))
        );
        assert_eq!(cpu_time([1; 4], [0, 0]), None);
    }
}

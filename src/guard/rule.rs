//! The rule: a call that would destroy or take a running session's work is stopped. Every other call
//! goes through, after a copy.

use super::harm::Harm;

/// Whose lines a call reaches, as the caller sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Caller,
    /// The lines are only inferred to be the caller's.
    PerhapsCaller,
    /// A running session that has started the caller, or that the caller has started.
    Partner,
    /// Any other running session.
    Peer,
    Ended,
    /// No session is known to have written the lines, so they are most likely the user's.
    Nobody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    /// The call goes on, and the model is told.
    Tell,
    /// The work would be lost for good, since no copy of it could be kept.
    StopUncopied,
    Stop,
}

/// One holder's lines in one file.
#[derive(Clone, Copy, Debug)]
pub struct Stake {
    pub holder: Holder,
    /// Another session runs in the file's tree, and may have written lines unseen.
    pub is_beside_peer: bool,
    pub is_copied: bool,
}

pub fn judge(harm: Harm, stake: Stake) -> Verdict {
    let is_unexplained = matches!(stake.holder, Holder::Nobody | Holder::PerhapsCaller);
    match (harm, stake.holder) {
        (_, Holder::Caller) => Verdict::Pass,
        (Harm::Edit, Holder::Peer) => Verdict::Tell,
        (Harm::Take, Holder::Peer) => Verdict::Stop,
        (Harm::Edit | Harm::Take, _) => Verdict::Pass,
        (_, Holder::Peer | Holder::Partner) => Verdict::Stop,
        (Harm::Stash | Harm::Discard, _) if is_unexplained && stake.is_beside_peer => Verdict::Stop,
        (Harm::Stash, _) => Verdict::Pass,
        _ if !stake.is_copied => Verdict::StopUncopied,
        (_, Holder::PerhapsCaller) => Verdict::Pass,
        _ => Verdict::Tell,
    }
}

#[cfg(test)]
mod tests {
    use super::Holder::*;
    use super::Verdict::*;
    use super::*;

    #[test]
    fn only_a_running_sessions_work_or_work_without_a_copy_stops_a_call() {
        let harms = [
            Harm::Edit,
            Harm::Take,
            Harm::Stash,
            Harm::Replace,
            Harm::Discard,
        ];
        for (holder, setting, expected) in [
            (Caller, "beside uncopied", [Pass; 5]),
            (Peer, "", [Tell, Stop, Stop, Stop, Stop]),
            (Partner, "", [Pass, Pass, Stop, Stop, Stop]),
            (Ended, "", [Pass, Pass, Pass, Tell, Tell]),
            (Ended, "beside", [Pass, Pass, Pass, Tell, Tell]),
            (
                Ended,
                "uncopied",
                [Pass, Pass, Pass, StopUncopied, StopUncopied],
            ),
            (Nobody, "", [Pass, Pass, Pass, Tell, Tell]),
            (Nobody, "beside", [Pass, Pass, Stop, Tell, Stop]),
            (
                Nobody,
                "uncopied",
                [Pass, Pass, Pass, StopUncopied, StopUncopied],
            ),
            (PerhapsCaller, "", [Pass; 5]),
            (PerhapsCaller, "beside", [Pass, Pass, Stop, Pass, Stop]),
            (
                PerhapsCaller,
                "uncopied",
                [Pass, Pass, Pass, StopUncopied, StopUncopied],
            ),
        ] {
            let stake = Stake {
                holder,
                is_beside_peer: setting.contains("beside"),
                is_copied: !setting.contains("uncopied"),
            };
            assert_eq!(harms.map(|harm| judge(harm, stake)), expected, "{stake:?}");
        }
    }
}

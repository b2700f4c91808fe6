//! The user that this program runs as, and the name of the machine.

use std::path::PathBuf;

use nix::unistd::{self, Uid, User};

pub fn user_id() -> u32 {
    Uid::effective().as_raw()
}

/// The home directory in the user's account, for when `HOME` is unset.
pub fn account_home() -> Option<PathBuf> {
    // A static glibc crashes as it loads the system's other account databases.
    if cfg!(target_feature = "crt-static") {
        return home_in(&std::fs::read_to_string("/etc/passwd").ok()?, user_id());
    }
    Some(User::from_uid(Uid::effective()).ok()??.dir)
}

fn home_in(passwd: &str, user: u32) -> Option<PathBuf> {
    passwd
        .lines()
        .find_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
            [_, _, uid, _, _, home, _] if uid.parse() == Ok(user) => Some(home.into()),
            _ => None,
        })
}

pub fn host_name() -> Option<String> {
    crate::base::text::clean(&unistd::gethostname().ok()?.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_found_by_the_user_and_not_the_group() {
        let passwd = "# accounts\nroot:x:0:7:root:/root:/bin/sh\nbuild:x:7:0::/srv/my builds:\n";
        assert_eq!(home_in(passwd, 7), Some("/srv/my builds".into()));
        assert_eq!(home_in(passwd, 8), None);
    }
}

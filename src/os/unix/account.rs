//! The user that this program runs as, and the name of the machine.

use std::fs;
use std::path::PathBuf;

use nix::unistd::{self, Uid, User};

use crate::base::text;

pub const HOME_VARIABLE: &str = "HOME";

/// The number of the user that this program runs as.
pub fn user_id() -> Option<u32> {
    Some(effective_uid())
}

pub fn effective_uid() -> u32 {
    Uid::effective().as_raw()
}

/// The home directory in the user's account, for when `HOME` is unset.
pub fn account_home() -> Option<PathBuf> {
    // A static glibc crashes as it loads the system's other account databases.
    if cfg!(target_feature = "crt-static") {
        let passwd = fs::read_to_string("/etc/passwd").ok()?;
        return find_home_in_passwd(&passwd, effective_uid());
    }
    match User::from_uid(Uid::effective()) {
        Ok(Some(user)) => Some(user.dir),
        Ok(None) | Err(_) => None,
    }
}

fn find_home_in_passwd(passwd: &str, user: u32) -> Option<PathBuf> {
    for line in passwd.lines() {
        let fields: Vec<_> = line.split(':').collect();
        if let [_name, _password, uid, _gid, _comment, home, _shell] = fields[..]
            && uid.parse() == Ok(user)
        {
            return Some(home.into());
        }
    }
    None
}

pub fn host_name() -> Option<String> {
    let name = unistd::gethostname().ok()?;
    text::clean(&name.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_found_by_the_user_and_not_the_group() {
        let passwd = "# accounts\nroot:x:0:7:root:/root:/bin/sh\nbuild:x:7:0::/srv/my builds:\n";
        assert_eq!(
            find_home_in_passwd(passwd, 7),
            Some("/srv/my builds".into())
        );
        assert_eq!(find_home_in_passwd(passwd, 8), None);
    }
}

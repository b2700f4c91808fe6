//! The nix crate as it is on macOS, for running the macOS code on Linux.
//!
//! All is the real crate's, but for the items here, which hide those of the same name.

pub use nix::*;

mod event;
pub mod libc;

pub mod sys {
    pub use nix::sys::*;

    pub mod event {
        pub use crate::event::*;
    }

    // macOS lacks these two. They are empty, so that the code for Linux can't be built by mistake.
    pub mod inotify {}
    pub mod prctl {}

    pub mod resource {
        pub use nix::sys::resource::*;

        pub struct Usage(nix::sys::resource::Usage);

        impl Usage {
            /// macOS counts bytes, where Linux counts kibibytes.
            pub fn max_rss(&self) -> i64 {
                self.0.max_rss() * 1024
            }
        }

        pub fn getrusage(who: UsageWho) -> nix::Result<Usage> {
            nix::sys::resource::getrusage(who).map(Usage)
        }
    }
}

pub mod unistd {
    use std::os::fd::AsFd;
    use std::path::PathBuf;

    pub use nix::unistd::*;

    /// The name that macOS gives a pseudo-terminal. `kernel/terminals.c` lets it be opened.
    pub fn ttyname(terminal: impl AsFd) -> nix::Result<PathBuf> {
        let device = nix::unistd::ttyname(terminal)?;
        let number = device.file_name().unwrap().to_str().unwrap();
        Ok(format!("/dev/ttys{number:0>3}").into())
    }
}

//! kqueue's watches of files, on top of inotify.
//!
//! As on macOS, a directory's watch says nothing of writes to the files in it, and a watch ends
//! when its descriptor is closed.

use std::collections::HashMap;
use std::ffi::c_char;
use std::fs;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use nix::Result;
use nix::errno::Errno;
use nix::libc::timespec;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify, WatchDescriptor};

unsafe extern "C" {
    fn note_call(name: *const c_char);
}

#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
pub enum EventFilter {
    EVFILT_VNODE,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct EvFlags: u16 {
        const EV_ADD = 0x01;
        const EV_CLEAR = 0x20;
    }

    #[derive(Clone, Copy)]
    pub struct FilterFlag: u32 {
        const NOTE_DELETE = 0x01;
        const NOTE_WRITE = 0x02;
        const NOTE_EXTEND = 0x04;
        const NOTE_RENAME = 0x20;
    }
}

#[derive(Clone, Copy)]
pub struct KEvent {
    descriptor: usize,
    flags: EvFlags,
    changes: FilterFlag,
}

impl KEvent {
    pub fn new(
        descriptor: usize,
        _filter: EventFilter,
        flags: EvFlags,
        changes: FilterFlag,
        _data: isize,
        _user_data: isize,
    ) -> Self {
        Self {
            descriptor,
            flags,
            changes,
        }
    }

    fn path(&self) -> String {
        format!("/proc/self/fd/{}", self.descriptor)
    }
}

struct Watch {
    event: KEvent,
    inode: u64,
}

impl Watch {
    /// Whether kqueue would report what inotify has.
    fn reports(&self, mask: AddWatchFlags) -> bool {
        let Ok(file) = fs::metadata(self.event.path()) else {
            return false;
        };
        let is_still_open = file.ino() == self.inode;
        // While a file is open, its removal shows only as a change of its count of links.
        let is_other_attribute = mask.contains(AddWatchFlags::IN_ATTRIB) && file.nlink() > 0;
        is_still_open && !is_other_attribute
    }
}

pub struct Kqueue {
    inotify: Inotify,
    watches: Mutex<HashMap<WatchDescriptor, Watch>>,
}

impl Kqueue {
    pub fn new() -> Result<Self> {
        Ok(Self {
            inotify: Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK)?,
            watches: Mutex::default(),
        })
    }

    /// Adds the watches in `changes`. Then, if there is room for `events`, waits for some.
    pub fn kevent(
        &self,
        changes: &[KEvent],
        events: &mut [KEvent],
        timeout: Option<timespec>,
    ) -> Result<usize> {
        for change in changes {
            self.add(*change)?;
        }
        if events.is_empty() {
            return Ok(0);
        }
        let timeout = timeout.expect("the stand-in can't wait without a timeout");
        let deadline =
            Instant::now() + Duration::new(timeout.tv_sec as u64, timeout.tv_nsec as u32);
        loop {
            let count = self.take_events(events);
            let time_left = deadline.saturating_duration_since(Instant::now());
            if count > 0 || time_left.is_zero() {
                return Ok(count);
            }
            let millis =
                PollTimeout::try_from(time_left.as_millis() + 1).unwrap_or(PollTimeout::MAX);
            poll(
                &mut [PollFd::new(self.inotify.as_fd(), PollFlags::POLLIN)],
                millis,
            )?;
        }
    }

    fn add(&self, event: KEvent) -> Result<()> {
        assert_eq!(event.flags, EvFlags::EV_ADD | EvFlags::EV_CLEAR);
        let file = fs::metadata(event.path()).map_err(|_| Errno::EBADF)?;
        let mask = inotify_mask(event.changes, file.is_dir());
        let id = self.inotify.add_watch(event.path().as_str(), mask)?;
        let inode = file.ino();
        self.watches
            .lock()
            .unwrap()
            .insert(id, Watch { event, inode });
        Ok(())
    }

    fn take_events(&self, events: &mut [KEvent]) -> usize {
        let watches = self.watches.lock().unwrap();
        let mut count = 0;
        while let Ok(batch) = self.inotify.read_events() {
            for change in batch {
                if let Some(watch) = watches.get(&change.wd)
                    && watch.reports(change.mask)
                    && count < events.len()
                {
                    // SAFETY: the name ends with a zero.
                    unsafe { note_call(c"kevent".as_ptr()) };
                    events[count] = watch.event;
                    count += 1;
                }
            }
        }
        count
    }
}

fn inotify_mask(changes: FilterFlag, is_directory: bool) -> AddWatchFlags {
    let mut mask = AddWatchFlags::empty();
    if changes.contains(FilterFlag::NOTE_WRITE) {
        mask |= if is_directory {
            AddWatchFlags::IN_CREATE | AddWatchFlags::IN_DELETE | AddWatchFlags::IN_MOVE
        } else {
            AddWatchFlags::IN_MODIFY
        };
    }
    if changes.contains(FilterFlag::NOTE_DELETE) {
        mask |= AddWatchFlags::IN_ATTRIB;
    }
    if changes.contains(FilterFlag::NOTE_RENAME) {
        mask |= AddWatchFlags::IN_MOVE_SELF;
    }
    mask
}
